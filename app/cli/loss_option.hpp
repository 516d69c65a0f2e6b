#pragma once

#include <string>
#include <string_view>

namespace lutra::cli {

/// One value of --max-loss.
struct MaxLoss {
    /// Empty if none is named.
    std::string metric;
    double loss = 0;
};

/// Reads [METRIC=]LOSS. Throws an Error.
MaxLoss parseMaxLoss(std::string_view text);

} // namespace lutra::cli
