#pragma once

#include "core/explore/evaluation/evaluator.hpp"
#include "core/project/store/project.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/support/files.hpp"

#include <cstdlib>

namespace lutra::testing {

/// The dense digits example, with its data in a scratch folder that also serves as the user's state folder.
struct DigitsProject {
    static std::filesystem::path example(std::string_view file) {
        return sourceFolder() / "resources" / "examples" / "digits-dense" / file;
    }

    DigitsProject() {
        setenv("XDG_STATE_HOME", (scratch / "state").c_str(), 1);
        std::filesystem::create_directories(folder / "data");
        for (const char* file : {"x.npy", "y.npy"}) {
            std::filesystem::copy_file(example(file), folder / "data" / file);
        }
        state.data =
            DataSource{.inputs = {{folder / "data" / "x.npy"}}, .labels = ArraySource{folder / "data" / "y.npy"}};
        evaluator = std::make_shared<const Evaluator>(model, loadDataSet(*state.data, *model));
        state.dataHash = evaluator->data()->hash();
    }

    std::shared_ptr<Project> create(std::string_view name = "digits.lutra") const {
        return Project::create(folder / name, source, model, state);
    }

    ScratchFolder scratch;
    std::filesystem::path folder = std::filesystem::canonical(scratch.path()) / "work";
    std::filesystem::path path = folder / "digits.lutra";
    ModelSource source = readModelSource(example("model.keras"));
    std::shared_ptr<const Model> model = std::make_shared<const Model>(importModel(source));
    ProjectState state;
    std::shared_ptr<const Evaluator> evaluator;
};

/// The least that parseReport takes for a C synthesis report.
inline constexpr const char* smallReport = R"(<profile>
<ReportVersion><Version>2023.2</Version></ReportVersion>
<UserAssignments><Part>xcvu13p-flga2577-2-e</Part><TargetClockPeriod>5.00</TargetClockPeriod></UserAssignments>
<PerformanceEstimates><SummaryOfOverallLatency><Worst-caseLatency>21</Worst-caseLatency></SummaryOfOverallLatency>
</PerformanceEstimates>
<AreaEstimates><Resources><BRAM_18K>3</BRAM_18K><DSP>40</DSP><FF>560</FF><LUT>950</LUT></Resources></AreaEstimates>
</profile>)";

} // namespace lutra::testing
