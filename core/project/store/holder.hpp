#pragma once

#include <string>
#include <string_view>

namespace lutra {

/// "PID@HOST@RANDOM": names something that this process holds, to programs on any machine.
std::string holderName();

enum class Holder { Running, Ended, OnAnotherMachine };
/// What became of the process in a holderName(). Any other text is of none that runs.
Holder holderOf(std::string_view name);
/// "process 12 on login3".
std::string describeHolder(std::string_view name);

} // namespace lutra
