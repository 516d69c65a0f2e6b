#include "app/cli/loss_option.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace lutra::cli {

MaxLoss parseMaxLoss(std::string_view text) {
    const std::size_t equals = text.find('=');
    const std::optional<double> loss = parseReal(text.substr(equals + 1));
    if (!loss) {
        fail("--max-loss takes METRIC=LOSS, such as auc=0.002, not '{}'", text);
    }
    return {std::string(equals == std::string_view::npos ? "" : trimmed(text.substr(0, equals))), *loss};
}

} // namespace lutra::cli
