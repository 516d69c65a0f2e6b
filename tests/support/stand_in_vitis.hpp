#pragma once

#include "tests/support/files.hpp"

#include <string>

namespace lutra::testing {

/// Writes a shell script that takes the place of a vendor's tool, and returns its path.
inline std::filesystem::path standInProgram(const ScratchFolder& folder, std::string_view name,
                                            const std::string& script) {
    std::filesystem::path path = folder.write(name, "#!/bin/sh\n" + script);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
}

/// Prints its arguments and, as the real tool does, a harmless ERROR. Its report gives 1234 LUTs.
inline const std::string successfulSynthesis = R"(echo "arguments: $*"
echo 'ERROR: [HLS 200-101] this one does not stop the run' >&2
top=$(sed -n 's/^set_top //p' build.tcl)
mkdir -p vitis/solution/syn/report
cat > "vitis/solution/syn/report/${top}_csynth.xml" <<END
<profile>
<ReportVersion><Version>2023.2</Version></ReportVersion>
<UserAssignments><unit>ns</unit><Part>xcvu13p-flga2577-2-e</Part><TopModelName>$top</TopModelName>
<TargetClockPeriod>5.00</TargetClockPeriod></UserAssignments>
<PerformanceEstimates><SummaryOfOverallLatency><Best-caseLatency>9</Best-caseLatency>
<Worst-caseLatency>9</Worst-caseLatency><Interval-min>1</Interval-min><Interval-max>1</Interval-max>
</SummaryOfOverallLatency></PerformanceEstimates>
<AreaEstimates><Resources><BRAM_18K>2</BRAM_18K><DSP>56</DSP><FF>789</FF><LUT>1234</LUT></Resources></AreaEstimates>
</profile>
END
)";

/// The table of a co-simulation whose status is "Pass" or "Fail", with a latency of 33.
inline std::string cosimulationReport(const std::string& status) {
    return R"(Simulation tool : xsim.
+--------+--------+-----------------+-----------------+
|        |        |     Latency     |     Interval    |
+  RTL   + Status +-----------------+-----------------+
|        |        | min | avg | max | min | avg | max |
+--------+--------+-----+-----+-----+-----+-----+-----+
| Verilog|    )" +
           status + R"(|   30|   31|   33|    8|    8|    9|
+--------+--------+-----+-----+-----+-----+-----+-----+
)";
}

inline const std::string failingSynthesis = "echo 'ERROR: [XFORM 203-504] Stop unrolling loop'\nexit 1\n";

/// Ignores the polite signal, and leaves a child whose process id it prints.
inline const std::string hangingSynthesis = "trap '' TERM\nsleep 600 &\necho $!\nwait\n";

} // namespace lutra::testing
