#pragma once

#include "core/explore/search/search_judge.hpp"

namespace lutra {

/// One small change of one numeric setting of one layer.
struct Move {
    enum class Kind {
        DropLowBit,
        DropHighBit,
        Truncate,
        HalveTable,
        // The rest take nothing away. They serve to pay for one of the above elsewhere.
        AddLowBit,
        AddHighBit,
        ShiftUp,
        ShiftDown,
        Round,
        DoubleTable,
    };
    int layer = 0;
    std::string knob;
    Kind kind = Kind::DropLowBit;

    bool saves() const { return kind <= Kind::HalveTable; }
};

/// The moves of every type and table size that is neither trained nor pinned.
std::vector<Move> movesOf(const Evaluator& evaluator, const Design& design, const Design& pinned);
/// The design after a move, which starts from the setting's effective value. Nothing if it leads nowhere.
std::optional<Design> moved(const Evaluator& evaluator, Design design, const Move& move);

/// The design with each strategy and a ladder of reuse factors for all layers, as far as those are not pinned.
std::vector<Design> uniformHardware(const Evaluator& evaluator, const Design& design, const SearchGoal& goal);
/// The design with the reuse factors and strategies of the least cost that can be found, layer by layer.
Design tunedHardware(const SearchJudge& judge, const Design& design, const SearchGoal& goal);

} // namespace lutra
