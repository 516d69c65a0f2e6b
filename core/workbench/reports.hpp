#pragma once

#include "core/hardware/export/report_layers.hpp"
#include "core/project/store/records.hpp"
#include "core/workbench/workbench.hpp"

/// The reports of the vendor's tools and of Yosys. All of these may touch the project's file.
namespace lutra {

/// A report beside the uncorrected estimate of the design that it was made from.
struct ListedReport {
    /// 0 if it is not stored.
    RowId id = 0;
    Design design;
    Comparison total;
    std::vector<ComparedLayer> layers;
    /// As Report::status.
    std::string status;
    /// False for a stored report that is only listed: Yosys's, a failed co-simulation, or one whose design
    /// cannot be built.
    bool corrects = true;
};

struct ImportedReport {
    std::filesystem::path file;
    ListedReport report;
    Notices notices;
};

/// What the user vouches for, where a report cannot show it.
struct ReportClaims {
    /// The design was built under this top function, as by hls4ml or inside a wrapper.
    std::string top;
    /// The report is of the bench's design, unless it was made from an export that it lies in.
    bool isOfDesign = false;
};

/// A report that is refused, but would be taken with these claims.
class DoubtfulReport : public Error {
public:
    DoubtfulReport(const std::string& message, ReportClaims needed) : Error(message), needed_(std::move(needed)) {}
    const ReportClaims& needed() const { return needed_; }

private:
    ReportClaims needed_;
};

/// A co-simulation that did not pass measures nothing.
class FailedCosimulation : public Error {
public:
    FailedCosimulation(const std::filesystem::path& file, std::string status);
    const std::string& status() const { return status_; }

private:
    std::string status_;
};

/// Finds the design that a report belongs to, and stores both if the bench has a project. That is the design of the
/// export in which the file lies, or else the bench's, in either case with the report's part and clock.
/// Throws an Error for a report of another model, a DoubtfulReport or a FailedCosimulation, and then stores nothing.
ImportedReport importReport(const Workbench& bench, const std::filesystem::path& file, const ReportClaims& claims = {});
/// For the report of a synthesis that has just run on the bench's design. A read-only project only gets a notice.
ImportedReport takeOwnReport(const Workbench& bench, const std::filesystem::path& file);

/// The project's reports, the oldest first.
std::vector<ListedReport> listReports(const Workbench& bench, const Job& job = {});
/// Those that correct estimates, for Workbench::setComparisons.
std::vector<Comparison> reportComparisons(const Workbench& bench, const Job& job = {});
/// Throws an Error, and removes none, if the project lacks one of them.
void removeReports(const Workbench& bench, const std::vector<RowId>& reports);

} // namespace lutra
