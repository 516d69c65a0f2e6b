#pragma once

#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/search/search_judge.hpp"

namespace lutra {

/// One knob of a layer, or of neighbouring layers that the search sets together.
struct Dial {
    std::string knob;
    std::vector<int> layers;
};

/// About `most` dials at most. Only if there are more settings than that do layers share one.
std::vector<Dial> dialsOf(const std::vector<EffectiveSetting>& settings, int most);

/// One small change of one numeric dial.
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
    int dial = 0;
    Kind kind = Kind::DropLowBit;

    bool saves() const { return kind <= Kind::HalveTable; }
};

/// The fewest integer bits that a search may leave to values. An error without bounds, such as an MSE, can come mostly
/// from one clipped row in thousands, which the rows in hand need not include.
class Headroom {
public:
    Headroom(std::vector<const Metric*> metrics, std::shared_ptr<const Ranges> ranges)
        : metrics_(std::move(metrics)), ranges_(std::move(ranges)) {}

    int leastIntegerBits(const TypeKey& type, int width) const;

private:
    std::vector<const Metric*> metrics_;
    std::shared_ptr<const Ranges> ranges_;
};

/// `design` with its tables as fine as a search makes them, unless they are locked or held to hls4ml's forms.
Design withFinestTables(const Evaluator& evaluator, Design design);

/// The moves of every type and table size that is neither trained nor locked.
class Moves {
public:
    Moves(const SearchJudge& judge, const Design& design, const Headroom& headroom, int mostDials);

    const std::vector<Move>& all() const { return moves_; }
    /// The design after moves of different dials, each from the setting's effective value. Nothing if one of them leads
    /// nowhere.
    std::optional<Design> applied(Design design, const std::vector<Move>& moves) const;

private:
    std::optional<Setting> movedSetting(const EffectiveSetting& setting, Move::Kind kind) const;

    const Evaluator& evaluator_;
    Headroom headroom_;
    std::vector<Dial> dials_;
    std::vector<Move> moves_;
};

} // namespace lutra
