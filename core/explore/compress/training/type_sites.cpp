#include "core/explore/compress/training/type_sites.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/model_traits.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace lutra::training {
namespace {

using namespace primitives;
using Treatment = TypeSite::Treatment;

/// What the readers of a value ask of its type. A later need beats an earlier one.
enum class WidthNeed { None, Output, Costly, Index };

bool typesValues(const Value& value) {
    return !value.constant && !value.knob.empty() && knobOf(value.knob).holds == Knob::Holds::Values;
}

/// Costly if the node's hardware grows much with the width of what it reads.
WidthNeed needOf(const Program& program, const Node& node) {
    return std::visit(
        Overloaded{[&](const Elementwise& elementwise) {
                       const auto isConstant = [&](ValueId operand) { return program.isConstant(operand); };
                       const bool multiplies = elementwise.op == Elementwise::Op::Multiply &&
                                               std::ranges::none_of(elementwise.operands, isConstant);
                       return multiplies ? WidthNeed::Costly : WidthNeed::None;
                   },
                   [](const OneOf<Contract, MatMul, Reduce, Table, Scan> auto&) { return WidthNeed::Costly; },
                   [](const Gather&) { return WidthNeed::Index; },
                   [](const OneOf<Move, Concat> auto&) { return WidthNeed::None; }},
        node.primitive);
}

/// Whether each result is one of the operands' elements, and so is as narrow as they are.
bool picksAnOperand(const Node& node) {
    return std::visit(
        Overloaded{[](const Elementwise& elementwise) { return elementwise.op == Elementwise::Op::Cast; },
                   [](const Reduce& reduce) { return reduce.op == Reduce::Op::Max || reduce.op == Reduce::Op::Min; },
                   [](const OneOf<Move, Concat, Scan> auto&) { return true; },
                   [](const OneOf<Contract, MatMul, Table, Gather> auto&) { return false; }},
        node.primitive);
}

/// Each need stops at the nearest value before it that has a knob and computes something.
std::vector<WidthNeed> widthNeedsOf(const TrainableModel& trainable) {
    const Program& program = trainable.program;
    std::vector<WidthNeed> needs(program.values.size());
    for (const Port& port : program.outputs) {
        needs[port.value] = WidthNeed::Output;
    }
    const std::vector<const Node*> nodes = nodesWithBodies(program);
    for (const Node* node : std::views::reverse(nodes)) {
        WidthNeed passed = needOf(program, *node);
        if (const auto* scan = std::get_if<Scan>(&node->primitive)) {
            for (const Scan::State& state : scan->states) {
                needs[state.next] = WidthNeed::Costly;
            }
        } else if (const Value& output = program.values[node->output];
                   !typesValues(output) || picksAnOperand(*node) ||
                   (trainable.folded.contains(node->layer) && output.knob == knobs::result)) {
            passed = std::max(passed, std::exchange(needs[node->output], WidthNeed::None));
        }
        for (const ValueId input : inputsOf(*node)) {
            needs[input] = std::max(needs[input], passed);
        }
    }
    return needs;
}

/// The length of the values' last axis, if that is the axis along which a list of types would run, and else 1.
int channelsOf(const TrainableModel& trainable, const TypeSite& site) {
    const Program& program = trainable.program;
    const Shape& shape = program.shapeOf(site.values.front());
    const int channels = shape.empty() ? 1 : shape.back();
    const auto hasChannels = [&](const Shape& other) { return !other.empty() && other.back() == channels; };
    bool fits = std::ranges::all_of(site.values, [&](ValueId value) { return hasChannels(program.shapeOf(value)); });
    const bool typesOutput = site.knob == knobs::result || site.knob == "activation.result";
    if (typesOutput && !std::holds_alternative<layers::Recurrent>(trainable.model.layers[site.layer].operation)) {
        const Port& port = program.layerOutputs[site.layer].front();
        const bool isTransposed = !port.order.empty() && std::ranges::is_permutation(port.shape, shape);
        fits = fits && (isTransposed || (port.order.empty() && hasChannels(port.shape)));
    }
    return fits ? channels : 1;
}

bool hasStaircase(const Layer& layer, std::string_view knob) {
    const auto isStaircase = [](const std::optional<Quantiser>& quantiser) {
        return quantiser && std::holds_alternative<StepQuantiser>(*quantiser);
    };
    const bool standsAlone = std::holds_alternative<layers::Identity>(layer.operation);
    return isStaircase(layer.activation.quantiser) && knob == (standsAlone ? knobs::result : "activation.result");
}

class SiteJudge {
public:
    SiteJudge(const TrainableModel& trainable, const Design& base)
        : model_(trainable.model), base_(base), traits_(model_), needs_(widthNeedsOf(trainable)),
          trained_(trainedTypesOf(trainable.program)) {}

    Treatment treatmentOf(const TypeSite& site) const {
        const Layer& layer = model_.layers[site.layer];
        WidthNeed need = WidthNeed::None;
        for (const ValueId value : site.values) {
            need = std::max(need, needs_[value]);
        }
        if (need == WidthNeed::Index || base_.isLocked(layer, site.knob) || hasStaircase(layer, site.knob)) {
            return Treatment::Kept;
        }
        if (const auto* input = std::get_if<layers::Input>(&layer.operation)) {
            return input->integral || traits_.dictatedType(site.layer) ? Treatment::Kept : Treatment::Learnt;
        }
        for (const ValueId value : site.values) {
            if (const auto types = trained_.find(value); types != trained_.end()) {
                const int count = types->second.size();
                return count == 1 || count == site.channels ? Treatment::Learnt : Treatment::Kept;
            }
        }
        constexpr std::array treatments{Treatment::Lossless, Treatment::LearntStep, Treatment::Learnt};
        return treatments.at(static_cast<std::size_t>(need));
    }

private:
    const Model& model_;
    const Design& base_;
    ModelTraits traits_;
    std::vector<WidthNeed> needs_;
    std::map<ValueId, ElementTypes> trained_;
};

} // namespace

std::map<ValueId, ElementTypes> trainedTypesOf(const Program& program) {
    std::map<ValueId, ElementTypes> types;
    for (const Node* node : nodesWithBodies(program)) {
        const auto* cast = std::get_if<Elementwise>(&node->primitive);
        if (cast != nullptr && cast->op == Elementwise::Op::Quantise) {
            types.emplace(node->output, cast->each.value_or(ElementTypes({cast->grid})));
        }
    }
    return types;
}

std::vector<TypeSite> findTypeSites(const TrainableModel& trainable, const Design& base) {
    std::map<std::pair<LayerId, std::string>, std::vector<ValueId>> typed;
    for (ValueId id = 0; id < sizeOf(trainable.program.values); ++id) {
        if (const Value& value = trainable.program.values[id]; typesValues(value)) {
            typed[{value.layer, value.knob}].push_back(id);
        }
    }
    const SiteJudge judge(trainable, base);
    std::vector<TypeSite> sites;
    for (const auto& [key, values] : typed) {
        TypeSite& site = sites.emplace_back(TypeSite{.layer = key.first, .knob = key.second, .values = values});
        site.channels = channelsOf(trainable, site);
        site.treatment = judge.treatmentOf(site);
    }
    return sites;
}

} // namespace lutra::training
