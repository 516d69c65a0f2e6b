#include "app/cli/loss_option.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace lutra::cli {

LossLimits lossLimitsOf(const Arguments& arguments, const std::string& usualMetric) {
    const std::string metric = arguments.text("--metric", usualMetric);
    if (arguments.has("--max-loss")) {
        return parseLossLimits(join(arguments.all("--max-loss"), ","), metric);
    }
    if (!arguments.has("--front")) {
        fail("--max-loss METRIC=LOSS is needed, or --front for designs over a range of losses");
    }
    return {{metric}};
}

} // namespace lutra::cli
