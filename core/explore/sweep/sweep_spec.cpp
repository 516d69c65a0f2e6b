#include "core/explore/sweep/sweep_spec.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/project/config/config_file.hpp"
#include "core/read/containers/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <random>
#include <set>

namespace lutra {
namespace {

bool isModelWide(const SweepAxis& axis, std::string_view knob) {
    return axis.scopes.empty() && axis.knob == knob;
}

void checkAgainstOthers(const SweepAxis& axis, const SweepSpec& spec) {
    const AxisKnob meaning = parseAxisKnob(axis.knob);
    const bool setsAllWidths = axis.scopes.empty() && meaning.knob.empty() && meaning.facet == Facet::Bits;
    for (const SweepAxis& other : spec.axes) {
        if (&other != &axis && other.name() == axis.name()) {
            fail("{} is varied twice; list all its values once", axis.name());
        }
        if (setsAllWidths && isModelWide(other, knobs::precision)) {
            fail("{} and precision both set every width; vary one of them", axis.knob);
        }
    }
    const Design::Key key{Scope::model(), setsAllWidths ? knobs::precision : axis.knob};
    if (axis.scopes.empty() && spec.base.locks().contains(key) && !isLockable(key)) {
        fail("{} is given as {}, so {} cannot be varied; drop one of the two", key.knob,
             toString(*spec.base.find(key.scope, key.knob)), axis.name());
    }
    if (!meaning.facet && !axis.scopes.empty() && knobOf(axis.knob).modelWide) {
        fail("{} is set for the whole model only", axis.knob);
    }
}

} // namespace

std::string SweepSpec::title() const {
    std::vector<std::string> names;
    for (const SweepAxis& axis : axes) {
        names.push_back(axis.name());
    }
    return join(names, " × ") + (samples > 0 ? ", at random" : "");
}

void checkSweep(const SweepSpec& spec) {
    if (spec.axes.empty() || sizeOf(spec.axes) > mostSweepAxes) {
        fail("a sweep varies from 1 to {} settings, not {}", mostSweepAxes, spec.axes.size());
    }
    for (const SweepAxis& axis : spec.axes) {
        if (axis.values.empty()) {
            fail("{} has no values", axis.name());
        }
        checkAgainstOthers(axis, spec);
    }
    if (pointCount(spec) > mostSweepPoints) {
        fail("the sweep has more than {} points; vary less, or draw some of its points at random", mostSweepPoints);
    }
}

std::vector<Design::Key> locksGivingWay(const SweepSpec& spec) {
    std::vector<Design::Key> keys;
    for (const SweepAxis& axis : spec.axes) {
        for (const Scope& scope : axis.scopes.empty() ? std::vector{Scope::model()} : axis.scopes) {
            if (Design::Key key{scope, parseAxisKnob(axis.knob).knob}; spec.base.locks().contains(key)) {
                keys.push_back(std::move(key));
            }
        }
    }
    return keys;
}

std::int64_t pointCount(const SweepSpec& spec) {
    constexpr std::int64_t countless = std::int64_t{1} << 40;
    std::int64_t grid = 1;
    for (const SweepAxis& axis : spec.axes) {
        const std::int64_t size = sizeOf(axis.values);
        grid = size > 0 && grid > countless / size ? countless : grid * size;
    }
    return spec.samples > 0 ? std::min<std::int64_t>(spec.samples, grid) : grid;
}

std::string toText(const SweepSpec& spec) {
    Json axes = Json::array();
    for (const SweepAxis& axis : spec.axes) {
        Json entry{{"knob", axis.knob}, {"values", axis.values}, {"scopes", Json::array()}};
        for (const Scope& scope : axis.scopes) {
            entry["scopes"].push_back({{scope.level == Scope::Level::Kind ? "kind" : "layer", scope.name}});
        }
        axes.push_back(std::move(entry));
    }
    return Json{{"axes", axes},
                {"samples", spec.samples},
                {"seed", spec.samples > 0 ? spec.seed : 1},
                {"base", parseJson(toConfigText(spec.base, ConfigSyntax::Json, WeightsAs::Name))}}
        .dump(-1, ' ', false, Json::error_handler_t::replace);
}

SweepSpec parseSweepSpec(std::string_view text, const Model& model, const std::optional<OwnWeights>& weights) {
    try {
        const Json json = parseJson(text);
        SweepSpec spec{.base = parseConfig(json.at("base").dump(), model, weights).design,
                       .samples = json.at("samples"),
                       .seed = json.at("seed")};
        for (const Json& entry : json.at("axes")) {
            SweepAxis& axis = spec.axes.emplace_back(SweepAxis{.knob = entry.at("knob")});
            axis.values = parseAxisValues(axis.knob, join(entry.at("values"), ","));
            for (const Json& scope : entry.at("scopes")) {
                axis.scopes.push_back(scope.contains("kind") ? Scope::kind(scope.at("kind"))
                                                             : Scope::layer(scope.at("layer")));
            }
        }
        return spec;
    } catch (const Json::exception& error) {
        fail("the sweep's definition is damaged: {}", error.what());
    }
}

SweepPoints::SweepPoints(const SweepSpec& spec) : axes_(spec.axes), count_(pointCount(spec)) {
    checkSweep(spec);
    for (int axis = sizeOf(axes_) - 1; axis >= 0; --axis) {
        order_.push_back(axis);
    }
    const auto isHardware = [&](int axis) { return !parseAxisKnob(axes_[axis].knob).affectsNumbers(); };
    hardwareAxes_ = static_cast<int>(std::stable_partition(order_.begin(), order_.end(), isHardware) - order_.begin());

    // The standard fixes this generator's numbers, but not those of its distributions.
    std::mt19937_64 random(spec.seed);
    std::set<Choice> seen;
    while (spec.samples > 0 && sizeOf(drawn_) < count_) {
        Choice choice;
        for (const SweepAxis& axis : axes_) {
            choice.push_back(static_cast<int>(random() % axis.values.size()));
        }
        if (seen.insert(choice).second) {
            drawn_.push_back(std::move(choice));
        }
    }
}

SweepPoints::Choice SweepPoints::at(std::int64_t index) const {
    if (!drawn_.empty()) {
        return drawn_.at(index);
    }
    Choice choice(axes_.size());
    for (const int axis : order_) {
        choice[axis] = static_cast<int>(index % sizeOf(axes_[axis].values));
        index /= sizeOf(axes_[axis].values);
    }
    return choice;
}

SweepPoints::Choice SweepPoints::numbersAt(std::int64_t index) const {
    Choice choice = at(index);
    for (int i = 0; i < hardwareAxes_; ++i) {
        choice[order_[i]] = 0;
    }
    return choice;
}

Coordinates SweepPoints::coordinatesAt(std::int64_t index) const {
    const Choice choice = at(index);
    Coordinates coordinates;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        coordinates.emplace_back(axes_[axis].name(), axes_[axis].values[choice[axis]]);
    }
    return coordinates;
}

} // namespace lutra
