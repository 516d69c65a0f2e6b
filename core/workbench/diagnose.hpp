#pragma once

#include "core/explore/diagnosis/diagnosis.hpp"
#include "core/explore/diagnosis/fit_preview.hpp"
#include "core/workbench/workbench.hpp"

/// The verbs trace and fit. All throw an Error without data, or if the design cannot be built.
namespace lutra {

/// Compares the design with float layer by layer, and says why they differ. It has no ROC curves.
Diagnosis traceDesign(const Workbench& bench, const TraceOptions& options, Notices& notices, const Job& job = {});
/// The same with the curves, if the data has classes.
Diagnosis diagnoseDesign(const Workbench& bench, const TraceOptions& options = {}, const Job& job = {});
/// Writes each layer's outputs for the first samples, or for all, as writeTraceArrays does.
void writeTrace(const Workbench& bench, const std::filesystem::path& path, std::optional<std::size_t> samples = {},
                const Job& job = {});

struct FitRequest {
    FitOptions options;
    /// Settings that keep their present values.
    std::set<TypeKey> declined;
    /// Those of an earlier proposal for the same design and data, which saves measuring them again.
    std::shared_ptr<const Ranges> ranges;
};

/// The design with its types fitted to the data, and what that changes. Locked settings stay, and stay locked.
FitProposal proposeFit(const Workbench& bench, const FitRequest& request, const Job& job = {});
/// The same, with the headline metric and the estimate before and after.
FitProposal proposeAndScoreFit(const Workbench& bench, const FitRequest& request, const Job& job = {});

} // namespace lutra
