#pragma once

#include "core/hardware/adders/loose_sum.hpp"
#include "core/hardware/adders/sum_network.hpp"

namespace lutra::adders {

/// What a loose sum could gain from one placing of a sum of the network. The figures only rank placings.
class Overlap {
public:
    /// `loose` is left as it was found.
    Overlap(const SumNetwork& network, LooseSum& loose) : network_(network), loose_(loose) {}

    /// The loose sum stands for `sum`. Where that is the placed sum too, the terms are those that it repeats.
    void find(int sum, const AdderTerm& place);

    int saving() const { return saving_; }
    /// Whether to read the placed sum as it is. If not, `terms` become a new sum for both to read.
    bool isReuse() const { return isReuse_; }
    /// As they stand in the placed sum.
    const Terms& terms() const { return terms_; }

private:
    void findTerms(const AdderTerm& place, bool twice);
    int costOfTerms() const;
    int savingOfReuse(int sum, const AdderTerm& place) const;
    int savingOfSplit(int placedSum) const;
    void dropOutliers(int placedSum);

    const SumNetwork& network_;
    LooseSum& loose_;
    Terms terms_;
    int saving_ = 0;
    bool isReuse_ = false;
};

} // namespace lutra::adders
