#pragma once

#include "core/explore/search/search_moves.hpp"

#include <random>
#include <set>

namespace lutra {

/// What is made of a step that a descent is about to take.
struct StepVerdict {
    bool isTaken = true;
    /// The most harm that later steps may come to. Less than none ends the descent.
    double ceiling = HUGE_VAL;
};

/// Takes the move that saves most for the harm that it does, until none is left. Returns the last design.
Trial descend(const SearchJudge& judge, const Moves& moves, Trial from,
              const std::function<StepVerdict(const Trial&)>& judgeStep);

/// Improves a design by several moves at once, such as a bit more for one type and a bit less for two others. It
/// measures each move alone, and tries the combinations that promise most if their effects add up.
class Refiner {
public:
    Refiner(const SearchJudge& judge, const Moves& moves, int seed);

    /// The cheapest design within the ceiling on harm, or the nearest to it, that is found before the judge has tried
    /// `evaluations` designs in all.
    Trial refine(Trial from, double ceiling, int evaluations);

private:
    /// What a move adds.
    struct Effect {
        double cost = 0;
        double harm = 0;
    };
    /// Indices into Moves::all(), ascending.
    using Combination = std::vector<int>;

    void measureMoves(const Trial& from);
    std::vector<Combination> promisingCombinations(const Trial& from, double ceiling);
    Trial tryCombination(const Trial& from, const Combination& combination) const;

    const SearchJudge& judge_;
    const Moves& moves_;
    std::mt19937_64 random_;
    /// One a move. It is measured anew once its own dial has moved.
    std::vector<std::optional<Effect>> effects_;
    /// From the present design.
    std::set<Combination> tried_;
};

} // namespace lutra
