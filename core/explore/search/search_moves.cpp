#include "core/explore/search/search_moves.hpp"

#include "core/base/utility.hpp"
#include "core/project/config/hls4ml_differences.hpp"

#include <algorithm>

namespace lutra {
namespace {

using enum Move::Kind;

constexpr int smallestTable = 8;
constexpr int largestTable = 1 << 14;

std::vector<Move::Kind> kindsFor(const Knob& knob) {
    switch (knob.holds) {
    case Knob::Holds::Weights:
        return {DropLowBit, DropHighBit, AddLowBit, AddHighBit, ShiftUp, ShiftDown};
    case Knob::Holds::Values:
        return {DropLowBit, DropHighBit, Truncate, AddLowBit, AddHighBit, ShiftUp, ShiftDown, Round};
    // Their high bits are what keeps them from wrapping on data that the search has not seen.
    case Knob::Holds::Accumulator:
    case Knob::Holds::Table:
        return {DropLowBit, AddLowBit};
    case Knob::Holds::Nothing:
        break;
    }
    return knob.name == knobs::tableSize ? std::vector{HalveTable, DoubleTable} : std::vector<Move::Kind>();
}

std::optional<Setting> movedType(const FixedType& from, Move::Kind kind) {
    FixedType type = from;
    type.width += kind == AddLowBit || kind == AddHighBit ? 1 : kind == DropLowBit || kind == DropHighBit ? -1 : 0;
    type.integer += kind == AddHighBit || kind == ShiftUp ? 1 : kind == DropHighBit || kind == ShiftDown ? -1 : 0;
    type.rounding = kind == Truncate ? Rounding::Trn : kind == Round ? Rounding::Rnd : type.rounding;
    if (type.integer < from.integer && type.overflow == Overflow::Wrap) {
        type.overflow = Overflow::Sat;
    }
    const bool sound = type.width >= leastFitBits && type.width <= maxWidth && std::abs(type.integer) <= maxIntegerBits;
    return sound && type != from ? std::optional<Setting>(type) : std::nullopt;
}

std::optional<Setting> movedSize(int size, Move::Kind kind) {
    const int next = kind == HalveTable ? size / 2 : size * 2;
    return next >= smallestTable && next <= largestTable ? std::optional<Setting>(next) : std::nullopt;
}

} // namespace

std::vector<Dial> dialsOf(const std::vector<EffectiveSetting>& settings, int most) {
    std::vector<Dial> dials;
    std::map<std::string, int> lastOfKnob;
    for (const EffectiveSetting& setting : settings) {
        const auto last = lastOfKnob.find(setting.knob);
        if (last == lastOfKnob.end() || sizeOf(dials[last->second].layers) == ceilDivide(sizeOf(settings), most)) {
            lastOfKnob[setting.knob] = sizeOf(dials);
            dials.push_back({setting.knob});
        }
        dials[lastOfKnob[setting.knob]].layers.push_back(setting.layer);
    }
    return dials;
}

int Headroom::leastIntegerBits(const TypeKey& type, int width) const {
    const auto demand = ranges_->demands.find(type);
    if (std::ranges::all_of(metrics_, &Metric::higherIsBetter) || demand == ranges_->demands.end() ||
        knobOf(type.knob).holds != Knob::Holds::Values) {
        return -maxIntegerBits;
    }
    if (std::ranges::count(metrics_, "max_error", &Metric::id) == 0) {
        return fittedType(demand->second, std::min(width, mostFitBits)).integer;
    }
    // The largest error forgives no clipping: it takes a bit more than the widest fit, unless no value can need it.
    const FixedType widest = fittedType(demand->second, mostFitBits);
    const bool holdsAll = demand->second.lowest >= widest.lowest() && demand->second.highest <= widest.highest();
    return widest.integer + (holdsAll ? 0 : 1);
}

Design withFinestTables(const Evaluator& evaluator, Design design) {
    std::map<std::string, Setting> finest{{knobs::tableSize, largestTable}};
    if (!isHeldToHls4ml(design)) {
        finest.insert({{knobs::tableForm, std::string("covering")}, {knobs::softmaxForm, std::string("precise")}});
    }
    try {
        const std::shared_ptr<const Plan> plan = evaluator.plan(design);
        for (const EffectiveSetting& setting : plan->settings) {
            const Layer& layer = evaluator.model().layers[setting.layer];
            const auto value = finest.find(knobOf(setting.knob).name);
            // These two forms change what is computed, not how finely.
            const bool isMeant = setting.value == Setting("argmax") || setting.value == Setting("skip");
            if (value != finest.end() && !isMeant && !design.isLocked(layer, setting.knob)) {
                design.set(Scope::layer(layer.name), setting.knob, value->second);
            }
        }
    } catch (const Error&) {
        // A design that cannot be built has no tables.
        return design;
    }
    return design;
}

Moves::Moves(const SearchJudge& judge, const Design& design, const Headroom& headroom, int mostDials)
    : evaluator_(judge.searched()), headroom_(headroom) {
    std::vector<EffectiveSetting> settings = evaluator_.plan(design)->settings;
    std::erase_if(settings, [&](const EffectiveSetting& setting) {
        return setting.dormant || setting.origin == Origin::Trained || kindsFor(knobOf(setting.knob)).empty() ||
               std::holds_alternative<ElementTypes>(setting.value) ||
               design.isLocked(evaluator_.model().layers[setting.layer], setting.knob);
    });
    dials_ = dialsOf(settings, mostDials);
    for (int dial = 0; dial < sizeOf(dials_); ++dial) {
        for (const Move::Kind kind : kindsFor(knobOf(dials_[dial].knob))) {
            moves_.push_back({dial, kind});
        }
    }
}

std::optional<Setting> Moves::movedSetting(const EffectiveSetting& setting, Move::Kind kind) const {
    if (const int* size = std::get_if<int>(&setting.value)) {
        return movedSize(*size, kind);
    }
    const auto* from = std::get_if<FixedType>(&setting.value);
    std::optional<Setting> next = from != nullptr ? movedType(*from, kind) : std::nullopt;
    if (next && (kind == DropHighBit || kind == ShiftDown)) {
        const FixedType& type = std::get<FixedType>(*next);
        if (type.integer < headroom_.leastIntegerBits({setting.layer, setting.knob}, type.width)) {
            return std::nullopt;
        }
    }
    return next;
}

std::optional<Design> Moves::applied(Design design, const std::vector<Move>& moves) const {
    std::shared_ptr<const Plan> plan;
    try {
        plan = evaluator_.plan(design);
    } catch (const Error&) {
        return std::nullopt;
    }
    for (const Move& move : moves) {
        const Dial& dial = dials_[move.dial];
        bool hasMoved = false;
        for (const int layer : dial.layers) {
            const EffectiveSetting* setting = plan->findSetting(layer, dial.knob);
            if (const auto next = setting != nullptr ? movedSetting(*setting, move.kind) : std::nullopt) {
                design.set(Scope::layer(evaluator_.model().layers[layer].name), dial.knob, *next);
                hasMoved = true;
            }
        }
        if (!hasMoved) {
            return std::nullopt;
        }
    }
    return design;
}

} // namespace lutra
