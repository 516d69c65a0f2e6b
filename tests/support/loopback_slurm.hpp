#pragma once

#include "core/base/error.hpp"
#include "core/hardware/export/process.hpp"
#include "tests/support/child_process.hpp"
#include "tests/support/files.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <list>
#include <netdb.h>
#include <random>
#include <sys/prctl.h>

namespace lutra::testing {

/// A Slurm of one node that listens on loopback only, with a key and ports of its own. While it lives, SLURM_CONF
/// points every Slurm command of this process at it.
class LoopbackSlurm {
public:
    /// Why it cannot run here; empty if it can.
    static std::string obstacle() {
        for (const char* program : {"/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "sbatch"}) {
            if (!findProgram(program)) {
                return fmt::format("{} is missing; install slurmctld, slurmd, slurm-client and munge", program);
            }
        }
        if (geteuid() != 0) {
            return "Slurm's daemons need root";
        }
        // The daemons listen on the address of this name.
        const hostent* host = gethostbyname(hostName().c_str());
        return host != nullptr && host->h_addr_list[0][0] == 127 ? "" : "this machine's name is not a loopback address";
    }

    /// Arrays hold three tasks at most, so that tests meet the limit.
    LoopbackSlurm() {
        const std::string here = folder_.path().string();
        std::random_device entropy;
        const auto key = folder_.write("munge.key", fmt::format("{:016}{:016}{:016}", entropy(), entropy(), entropy()));
        std::filesystem::permissions(key, std::filesystem::perms::owner_read);
        std::filesystem::create_directory(folder_ / "state");
        std::filesystem::create_directory(folder_ / "spool");
        const auto configuration =
            folder_.write("slurm.conf", fmt::format(R"(ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket={here}/munge.socket
SlurmUser=root
StateSaveLocation={here}/state
SlurmdSpoolDir={here}/spool
SlurmctldPidFile={here}/slurmctld.pid
SlurmdPidFile={here}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MaxArraySize=3
NodeName={host} NodeAddr=127.0.0.1 CPUs=6 RealMemory=40000
PartitionName=test Nodes=ALL Default=YES State=UP
)",
                                                    fmt::arg("host", hostName().substr(0, hostName().find('.'))),
                                                    fmt::arg("here", here), fmt::arg("controller", freePort()),
                                                    fmt::arg("node", freePort())));
        setenv("SLURM_CONF", configuration.c_str(), 1);
        start({"/usr/sbin/munged", "--foreground", "--force", "--key-file=" + key.string(),
               "--socket=" + here + "/munge.socket", "--pid-file=" + here + "/munge.pid",
               "--seed-file=" + here + "/munge.seed"});
        await([&] { return std::filesystem::exists(folder_ / "munge.socket"); });
        start({"/usr/sbin/slurmctld", "-D"});
        start({"/usr/sbin/slurmd", "-D"});
        await([] { return outputOf({"sinfo", "--noheader", "--format=%T"}) == "idle"; });
    }

    ~LoopbackSlurm() {
        outputOf({"scancel", "--partition=test"});
        for (int waited = 0; waited < 100 && !outputOf({"squeue", "--noheader"}).empty(); ++waited) {
            usleep(100000);
        }
        for (ChildProcess& daemon : daemons_) {
            daemon.end(SIGTERM);
        }
        unsetenv("SLURM_CONF");
    }

    static std::string outputOf(const std::vector<std::string>& command) {
        std::string output;
        runProcess(command, "/", [&](std::string_view line) { output += line; });
        return output;
    }

    static void await(const std::function<bool()>& condition) {
        for (int waited = 0; !condition(); ++waited) {
            if (waited == 900) {
                fail("Slurm did not get there within three minutes");
            }
            usleep(200000);
        }
    }

private:
    static std::string hostName() {
        char name[256] = {};
        gethostname(name, sizeof name - 1);
        return name;
    }

    static int freePort() {
        const int probe = socket(AF_INET, SOCK_STREAM, 0);
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        const bool found = bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                           getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
        close(probe);
        if (!found) {
            fail("there is no free port on loopback");
        }
        return ntohs(address.sin_port);
    }

    void start(std::vector<std::string> command) {
        std::vector<char*> words;
        for (std::string& word : command) {
            words.push_back(word.data());
        }
        words.push_back(nullptr);
        const std::string log = folder_ / "daemons.log";
        daemons_.emplace_front([&] {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
            dup2(file, STDOUT_FILENO);
            dup2(file, STDERR_FILENO);
            execv(words[0], words.data());
        });
    }

    ScratchFolder folder_;
    /// The last to start is the first to end.
    std::list<ChildProcess> daemons_;
};

} // namespace lutra::testing
