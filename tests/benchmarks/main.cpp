// Times one piece of work inside the process, and prints the times as JSON. run.py drives it.
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/project/config/config_file.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/data/data_source.hpp"
#include "core/read/model_source.hpp"
#include "core/run/block/simd.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/benchmarks/measurements.hpp"

#include <chrono>
#include <ctime>

namespace lutra::benchmarks {
namespace {

constexpr const char* usage = "usage: lutra-benchmark model=FILE input=FILE [labels=FILE] [config=FILE] [threads=1] "
                              "[target=SIMD] [measure=NAME] [repeat=5] [memory=yes] [output=FILE] [hls4ml=FILE]";

class Arguments {
public:
    explicit Arguments(std::span<char*> words) {
        for (const std::string_view word : words) {
            const std::size_t equals = word.find('=');
            if (equals == std::string_view::npos) {
                fail("{}", usage);
            }
            values_.emplace(word.substr(0, equals), word.substr(equals + 1));
        }
    }

    bool has(const std::string& key) const { return values_.contains(key); }
    const std::string& text(const std::string& key) const {
        if (!has(key)) {
            fail("{}= is missing\n{}", key, usage);
        }
        return values_.at(key);
    }
    int integer(const std::string& key, int fallback) const { return has(key) ? std::stoi(text(key)) : fallback; }

private:
    std::map<std::string, std::string> values_;
};

Subject loadSubject(const Arguments& arguments) {
    const auto model = std::make_shared<const Model>(importModel(readModelSource(arguments.text("model"))));
    DataSource source{.inputs = {{arguments.text("input")}}};
    if (arguments.has("labels")) {
        source.labels = {arguments.text("labels")};
    }
    return {.model = model,
            .design = arguments.has("config") ? readConfig(arguments.text("config"), *model).design : Design(),
            .data = loadDataSet(source, *model),
            .job = {.threads = arguments.integer("threads", 1)}};
}

struct Times {
    std::vector<std::string> wall;
    std::vector<std::string> cpu;
};

Times measure(const std::string& name, const Subject& subject, int repetitions) {
    if (!measurements().contains(name)) {
        fail("there is no measurement '{}'; see tests/benchmarks/measurements.cpp", name);
    }
    const Work work = measurements().at(name)(subject);
    Times times;
    for (int repetition = 0; repetition < repetitions; ++repetition) {
        const auto wallStart = std::chrono::steady_clock::now();
        const std::clock_t cpuStart = std::clock();
        work(repetition);
        const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - wallStart;
        times.cpu.push_back(fmt::format("{}", static_cast<double>(std::clock() - cpuStart) / CLOCKS_PER_SEC));
        times.wall.push_back(fmt::format("{}", wall.count()));
    }
    return times;
}

void run(const Arguments& arguments) {
    const std::string target = arguments.has("target") ? arguments.text("target") : simdTargets().front();
    const ScopedSimdTarget scope(target);
    const Subject subject = loadSubject(arguments);
    if (arguments.has("hls4ml")) {
        writeFileAtomically(arguments.text("hls4ml"), toHls4mlConfig(*subject.model, subject.design).text);
    }
    if (arguments.has("output")) {
        writeNpy(arguments.text("output"),
                 emulate(compile(*subject.model, subject.design), subject.data.inputs).front());
    }
    const Times times = arguments.has("measure")
                            ? measure(arguments.text("measure"), subject, arguments.integer("repeat", 5))
                            : Times();
    fmt::print(R"({{"target": "{}", "samples": {}, "multiplies": {}, "working_bytes": {}, "wall": [{}], "cpu": [{}]}})"
               "\n",
               target, subject.data.samples(), multipliesOf(subject),
               arguments.has("memory") ? workingBytesOf(subject) : 0, join(times.wall, ", "), join(times.cpu, ", "));
}

} // namespace
} // namespace lutra::benchmarks

int main(int argc, char** argv) {
    try {
        lutra::benchmarks::run(lutra::benchmarks::Arguments({argv + 1, argv + argc}));
        return 0;
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        std::fputc('\n', stderr);
        return 1;
    }
}
