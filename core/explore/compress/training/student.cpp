#include "core/explore/compress/training/student.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

Design startingDesign(const Design& base) {
    Design kept = base;
    kept.setWeights(std::nullopt);
    for (const auto& [key, value] : base.entries()) {
        const Knob& knob = knobOf(key.knob);
        const bool isType = followsPrecision(knob) || knob.holds == Knob::Holds::Accumulator ||
                            key.knob == knobs::precision || key.knob == knobs::fold;
        if (isType && !base.isLocked(key.scope, key.knob)) {
            kept.erase(key.scope, key.knob);
        }
    }
    // Training sees the functions themselves, from which hls4ml's tables are half a cell off.
    if (kept.find(Scope::model(), knobs::tableForm) == nullptr) {
        kept.set(Scope::model(), knobs::tableForm, std::string("covering"));
    }
    return kept;
}

FixedType typeOfGrid(const ScalarGrid& grid, std::span<const float> values) {
    const int integer = std::ilogb(values[grid.reach]) + (grid.isSigned ? 1 : 0);
    return {integer - std::ilogb(values[grid.step]), integer, grid.isSigned,
            grid.rounds ? Rounding::Rnd : Rounding::Trn, Overflow::Sat};
}

/// A type for each channel, or one for all.
Setting settingOfTypes(const std::vector<FixedType>& types) {
    return types.size() == 1 && types.front() != noBits ? Setting(types.front()) : Setting(ElementTypes(types));
}

/// Makes a port that is not set just hold the types of its channels, so that fewer bits need clamping behind it.
void narrowPort(Design& design, const Layer& layer) {
    const ResolvedSetting result = design.resolve(layer, knobs::result);
    const auto* types = std::get_if<ElementTypes>(&result.value);
    if (std::holds_alternative<layers::Input>(layer.operation) && types != nullptr &&
        !design.sourceOf(layer, knobs::port)) {
        FixedType type = types->container();
        type.overflow = Overflow::Sat;
        design.set(Scope::layer(layer.name), knobs::port, type);
    }
}

} // namespace

/// Answers the unrolling's questions about constants and casts.
class StudentBuilder {
public:
    StudentBuilder(Student& student, bool squashesOutput)
        : student_(student), program_(student.trainable_.program), trained_(trainedTypesOf(program_)),
          plan_(compile(student.trainable_.model, student.base_)), squashesOutput_(squashesOutput) {
        for (int site = 0; site < sizeOf(student.sites_); ++site) {
            for (const ValueId value : student.sites_[site].values) {
                siteOf_[value] = site;
            }
        }
    }

    ScalarNetwork build(const Objective& objective) && {
        ScalarTerms columns;
        for (const Port& port : program_.inputs) {
            std::generate_n(std::back_inserter(columns), program_.sizeOf(port.value),
                            [&] { return builder_.input(sizeOf(columns)); });
        }
        const UnrollingHooks hooks{[&](ValueId value) { return constant(value); },
                                   [&](ValueId value, ScalarTerms& terms) { cast(value, terms); }};
        UnrolledPorts ports = unroll(program_, columns, hooks, builder_);
        builder_.setOutputs(ports.outputs);
        const ScalarTerm loss = objective.distortion(ports.inputs, ports.outputs, sizeOf(columns), builder_);
        return std::move(builder_).finish(loss);
    }

private:
    const Layer& layerOf(ValueId value) const { return student_.trainable_.model.layers[program_.values[value].layer]; }

    std::optional<ElementTypes> lockedTypesOf(ValueId id) const {
        const Value& value = program_.values[id];

        const EffectiveSetting* setting = plan_.findSetting(value.layer, value.knob);
        if (setting == nullptr || setting->automatic || !student_.base_.isLocked(layerOf(id), value.knob)) {
            return std::nullopt;
        }
        const auto* each = std::get_if<ElementTypes>(&setting->value);
        return each != nullptr ? *each : ElementTypes({std::get<FixedType>(setting->value)});
    }

    ScalarTerms constant(ValueId value) {
        const std::optional<ElementTypes> locked = lockedTypesOf(value);
        const ParameterTraits traits{ParameterRole::Weight, locked ? builder_.lockedType(locked->container()) : -1};
        ScalarTerms terms;
        for (const auto& [element, factor] : student_.trainable_.sources[value]) {
            if (element < 0) {
                terms.push_back(builder_.number((*program_.values[value].constant)[sizeOf(terms)]));
                continue;
            }
            Student::ElementParameter& own = student_.parameters_[element];
            if (own.parameter < 0) {
                own = {builder_.parameter(static_cast<float>(student_.trainable_.elements[element] * factor), traits),
                       factor};
            }
            terms.push_back({oneOp, own.parameter});
        }
        return terms;
    }

    /// -1 for a type without bits.
    int gridLike(const FixedType& type, ScalarGrid grid, bool isLearnt) {
        if (type == noBits) {
            return -1;
        }
        const auto parameter = [&](double value, ParameterRole role) {
            return builder_.parameter(static_cast<float>(value), {isLearnt ? role : ParameterRole::Fixed});
        };
        // With many bits the half step is no matter, and rounding down is cheaper.
        constexpr int mostRoundedBits = 5;
        grid.step = parameter(type.step(), ParameterRole::Step);
        grid.reach = parameter(type.highest() + type.step(), ParameterRole::Reach);
        grid.isSigned = type.isSigned;
        grid.rounds = type.rounding != Rounding::Trn && type.rounding != Rounding::TrnZero &&
                      (!isLearnt || type.width <= mostRoundedBits);
        return builder_.grid(grid);
    }

    std::vector<int> learntGrids(const TypeSite& site, const ElementTypes* trained, bool isRectified) {
        constexpr float lutsPerLogitBit = 2;
        const bool saturates = site.treatment == TypeSite::Treatment::Learnt;
        const bool isInput = std::holds_alternative<layers::Input>(layerOf(site.values.front()).operation);
        const ScalarGrid grid{.saturates = saturates,
                              .port = isInput ? site.layer : -1,
                              .lutsPerBit = !saturates && squashesOutput_ ? lutsPerLogitBit : 0};
        const FixedType lossless{80, 40, !isRectified};
        std::vector<int> grids;
        for (int channel = 0; channel < site.channels; ++channel) {
            grids.push_back(
                gridLike(trained != nullptr ? (*trained)[channel % trained->size()] : lossless, grid, true));
        }
        return grids;
    }

    /// A trained quantiser that directly follows a learnt one shares its grids, and so casts nothing.
    bool sharesGrids(int site, const ElementTypes& trained, const ScalarTerms& terms) {
        const int channels = student_.sites_[site].channels;
        std::vector<int> grids;
        for (const ScalarTerm& term : terms) {
            grids.push_back(builder_.learntGridOf(term));
            if (grids.back() < 0 || grids.back() != grids[(grids.size() - 1) % channels]) {
                return false;
            }
        }
        // Others may read the first one, and would notice if it became much narrower.
        constexpr int leastWidth = 6;
        if (std::ranges::any_of(trained.types(), [](const FixedType& type) { return type.width < leastWidth; })) {
            return false;
        }
        grids.resize(channels);
        for (int channel = 0; channel < channels; ++channel) {
            builder_.narrow(grids[channel], trained[channel % trained.size()]);
        }
        student_.grids_[site] = grids;
        return true;
    }

    std::vector<int> gridsOf(ValueId value, const ScalarTerms& terms) {
        const auto found = trained_.find(value);
        const ElementTypes* trained = found != trained_.end() ? &found->second : nullptr;
        if (const auto site = siteOf_.find(value); site != siteOf_.end() && student_.sites_[site->second].isLearnt()) {
            std::vector<int>& grids = student_.grids_[site->second];
            const TypeSite& own = student_.sites_[site->second];
            if (grids.empty() && trained != nullptr &&
                std::holds_alternative<layers::Identity>(layerOf(value).operation) &&
                sharesGrids(site->second, *trained, terms)) {
                return {};
            }
            return grids.empty() ? grids = learntGrids(own, trained, builder_.isRectified(terms.front())) : grids;
        }
        const std::optional<ElementTypes> locked = lockedTypesOf(value);
        std::vector<int> grids;
        if (const ElementTypes* fixed = locked ? &*locked : trained) {
            for (const FixedType& type : fixed->types()) {
                grids.push_back(gridLike(type, {}, false));
            }
        }
        return grids;
    }

    void cast(ValueId value, ScalarTerms& terms) {
        const std::vector<int> grids = gridsOf(value, terms);
        for (std::size_t i = 0; !grids.empty() && i < terms.size(); ++i) {
            const int grid = grids[i % grids.size()];
            terms[i] = grid < 0 ? builder_.number(0) : builder_.quantised(grid, terms[i]);
        }
    }

    Student& student_;
    const Program& program_;
    std::map<ValueId, ElementTypes> trained_;
    Plan plan_;
    bool squashesOutput_;
    std::map<ValueId, int> siteOf_;
    ScalarBuilder builder_;
};

Student::Student(const Model& model, const Model& stripped, const Design& base, const Objective& objective)
    : model_(model), base_(startingDesign(base)), trainable_(stripped, base_), sites_(findTypeSites(trainable_, base_)),
      grids_(sites_.size()), parameters_(trainable_.elements.size()) {
    for (TypeSite& site : sites_) {
        // An anomaly score compares with the input as it is at the port, which has one type.
        if (objective.reconstructed() && site.layer == model.inputs[*objective.reconstructed()]) {
            site.channels = 1;
        }
    }
    network_ = StudentBuilder(*this, objective.comparesClasses()).build(objective);
}

OwnWeights Student::weightsOf(const ScalarNetwork& trained, const std::vector<bool>& isLive) const {
    OwnWeights::Tensors tensors;
    for (const TrainableModel::Slot& slot : trainable_.slots) {
        const std::span<const ElementParameter> own = std::span(parameters_).subspan(slot.first, slot.values.size());
        std::vector<double> values;
        double largest = 0;
        for (const auto& [parameter, factor] : own) {
            values.push_back(parameter >= 0 && isLive[parameter] ? trained.values[parameter] : 0);
            largest = std::max(largest, std::abs(values.back()));
        }
        constexpr int bits = 24;
        constexpr double least = 0x1p-24;
        const double step = std::ldexp(1, std::ilogb(std::max(largest, least)) + 1 - bits);
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = std::round(values[i] / step) * step / own[i].factor;
        }
        tensors.emplace(slot.place, Tensor(slot.values.shape(), std::move(values)));
    }
    for (const LayerId id : trainable_.folded) {
        tensors.emplace(OwnWeights::Place{model_.layers[id].name, "scale"}, Tensor::scalar(1));
        tensors.emplace(OwnWeights::Place{model_.layers[id].name, "bias"}, Tensor::scalar(0));
    }
    return {model_, std::move(tensors)};
}

Design Student::designOf(const ScalarNetwork& trained) const {
    const std::vector<bool> isLive = parametersIn(livePart(trained.graph, trained.values));
    const auto typesOf = [&](int site) {
        std::vector<FixedType> types;
        for (const int grid : grids_[site]) {
            const bool lives = grid >= 0 && isLive[trained.graph.grids[grid].step];
            types.push_back(lives ? typeOfGrid(trained.graph.grids[grid], trained.values) : noBits);
        }
        return types;
    };
    Design design = base_;
    design.setWeights(weightsOf(trained, isLive));
    const auto set = [&](const TypeSite& site, Setting setting) {
        design.set(Scope::layer(model_.layers[site.layer].name), site.knob, std::move(setting));
    };
    for (int site = 0; site < sizeOf(sites_); ++site) {
        if (sites_[site].treatment == TypeSite::Treatment::Learnt) {
            set(sites_[site], settingOfTypes(typesOf(site)));
            narrowPort(design, model_.layers[sites_[site].layer]);
        } else if (sites_[site].treatment != TypeSite::Treatment::Kept) {
            set(sites_[site], Automatic());
        }
    }
    // Outputs get the integer bits with which they are proven never to overflow.
    const Plan plan = compile(model_, design);
    for (int site = 0; site < sizeOf(sites_); ++site) {
        if (sites_[site].treatment == TypeSite::Treatment::LearntStep) {
            const auto whole = std::get<FixedType>(plan.findSetting(sites_[site].layer, sites_[site].knob)->value);
            std::vector<FixedType> types = typesOf(site);
            for (FixedType& type : types) {
                const int fraction = std::min(type.fraction(), whole.fraction());
                const int integer = std::max(whole.integer, 1 - fraction);
                type = {integer + fraction, integer, whole.isSigned};
            }
            set(sites_[site], settingOfTypes(types));
        }
    }
    return design;
}

} // namespace lutra::training
