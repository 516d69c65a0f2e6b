#include "core/project/store/holder.hpp"

#include "core/base/text.hpp"
#include "core/project/store/state_folder.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <unistd.h>

namespace lutra {
namespace {

std::string hostName() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

} // namespace

std::string holderName() {
    return fmt::format("{}@{}@{}", getpid(), hostName(), randomName());
}

Holder holderOf(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, '@');
    const long long process = parts.size() == 3 ? parseInteger(parts[0]).value_or(0) : 0;
    if (process <= 0) {
        return Holder::Ended;
    }
    if (parts[1] != hostName()) {
        return Holder::OnAnotherMachine;
    }
    return kill(static_cast<pid_t>(process), 0) == 0 || errno == EPERM ? Holder::Running : Holder::Ended;
}

std::string describeHolder(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, '@');
    return fmt::format("process {} on {}", parts.at(0), parts.at(1));
}

} // namespace lutra
