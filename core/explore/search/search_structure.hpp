#pragma once

#include "core/explore/search/search_moves.hpp"

namespace lutra {

/// Settings that decide which types and tables there are: the folds, and the form of each softmax.
using Structure = std::map<Design::Key, Setting>;

/// The designs that `fit --bits N` makes of one base in one structure.
class UniformFits {
public:
    /// The ranges are measured on the evaluator's rows. It and the judge must outlive this.
    UniformFits(const SearchJudge& judge, const Evaluator& evaluator, Design base, Structure structure, const Job& job);

    Design ofWidth(int bits) const;
    const Headroom& headroom() const { return headroom_; }

private:
    const Model* model_;
    Design base_;
    Structure structure_;
    std::shared_ptr<const Ranges> ranges_;
    Headroom headroom_;
};

/// Changes one fold or softmax of `base` after another, and keeps each change with which a uniform design does this
/// much harm at less cost. `bits` is about the width at which `base` does. Empty if no change pays.
Structure cheapestStructure(const SearchJudge& judge, const Design& base, int bits, double harm, const Job& job);

/// What the user should know of the folds and dropped softmaxes that `design` has and `base` has not.
Notices structureNotices(const Evaluator& evaluator, const Design& base, const Design& design);

} // namespace lutra
