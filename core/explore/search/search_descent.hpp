#pragma once

#include "core/explore/search/search_moves.hpp"

namespace lutra {

/// Walks from a design to ever cheaper ones whose risk stays within a limit.
class Descent {
public:
    /// `onStep` gets each design that the walk is about to move to, and may refuse it.
    Descent(const SearchJudge& judge, std::vector<Move> moves, double riskLimit,
            std::function<bool(const Trial&)> onStep);

    /// Takes the move that saves most for the harm that it does, until none is left that keeps within the limit.
    Trial descend(Trial from) const;
    /// Gives a bit to one type where that pays for taking one from another. Nothing if no such trade is found.
    std::optional<Trial> trade(const Trial& from) const;

private:
    Trial tryMove(const Trial& from, const Move& move) const;
    bool improves(const Trial& trial, const Trial& on) const;

    const SearchJudge& judge_;
    std::vector<Move> moves_;
    double riskLimit_;
    std::function<bool(const Trial&)> onStep_;
};

} // namespace lutra
