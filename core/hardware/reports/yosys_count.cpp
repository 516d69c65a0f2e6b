#include "core/base/error.hpp"
#include "core/hardware/reports/formats.hpp"
#include "core/hardware/reports/text_tables.hpp"

namespace lutra::reports {

Report parseYosysCount(std::string_view text) {
    Report report{.stage = ReportStage::Yosys,
                  .tool = "yosys",
                  .version = std::string(fieldIn(text, "version")),
                  .top = std::string(fieldIn(text, "top"))};
    for (const Figure figure : resourceFigures) {
        report.total.figures[figure] = leadingCount(fieldIn(text, nameOf(figure)));
    }
    // The cells come last, so no number before them has lost a digit.
    for (const Figure figure : resourceFigures) {
        if (!report.total.figures[figure] || fieldIn(text, "cells").empty()) {
            fail("the count by Yosys is incomplete; it may be cut short");
        }
    }
    return report;
}

} // namespace lutra::reports
