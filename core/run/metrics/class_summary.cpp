#include "core/run/metrics/class_summary.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

ClassSummary::ClassSummary(std::size_t listed) : perClass_(listed, std::nan("")), worst_(std::nan("")) {}

void ClassSummary::add(std::size_t index, const Score& score) {
    if (std::isnan(score.value)) {
        return;
    }
    if (!perClass_.empty()) {
        perClass_[index] = score.value;
    }
    cuts_.insert(cuts_.end(), score.cuts.begin(), score.cuts.end());
    sum_ += score.value;
    if (++count_ == 1 || score.value < worst_) {
        worst_ = score.value;
        worstInfluence_ = score.influence;
    }
    if (score.influence && count_ == 1) {
        meanInfluence_ = std::make_shared<Influence>(*score.influence);
    } else if (score.influence) {
        std::ranges::transform(*meanInfluence_, *score.influence, meanInfluence_->begin(),
                               [share = 1.0 / count_](double mean, double part) {
                                   return static_cast<float>(mean + share * (part - mean));
                               });
    }
}

Score ClassSummary::mean() const {
    return withClasses(count_ > 0 ? sum_ / count_ : std::nan(""), meanInfluence_);
}

Score ClassSummary::worst() const {
    return withClasses(worst_, worstInfluence_);
}

Score ClassSummary::withClasses(double value, std::shared_ptr<const Influence> influence) const {
    return {value, perClass_, std::move(influence), cuts_};
}

} // namespace lutra
