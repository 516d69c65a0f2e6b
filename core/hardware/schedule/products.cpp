#include "core/hardware/schedule/products.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

constexpr int mostNoticesOfAKind = 6;

void sortUnique(std::vector<int>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

std::optional<ProductSchedule> productIn(const Program& program, const Node& node, Strategy strategy) {
    const std::optional<Factors> factors = factorsOf(program, node);
    if (!factors) {
        return std::nullopt;
    }
    const int outputs = program.shapeOf(factors->right).back();
    const bool hasConstant = hasConstantFactor(program, node);
    return ProductSchedule{.output = node.output,
                           .layer = node.layer,
                           .strategy = strategy == Strategy::Distributed && !hasConstant ? Strategy::Latency : strategy,
                           .inputs = factors->depth,
                           .outputs = outputs,
                           .positions = program.sizeOf(node.output) / outputs};
}

void addProductsOfScan(const Program& program, const primitives::Scan& scan, Strategy strategy,
                       std::vector<ProductSchedule>& products) {
    std::set<ValueId> fromState;
    for (const auto& state : scan.states) {
        fromState.insert(state.current);
    }
    for (const Node& node : scan.body) {
        const std::vector<ValueId> inputs = inputsOf(node);
        const bool recurrent =
            std::any_of(inputs.begin(), inputs.end(), [&](ValueId v) { return fromState.contains(v); });
        if (recurrent) {
            fromState.insert(node.output);
        }
        if (auto product = productIn(program, node, strategy)) {
            product->recurrent = recurrent;
            products.push_back(*product);
        }
    }
}

std::vector<ProductSchedule> productsIn(const Program& program, std::span<const Node> nodes, Strategy strategy) {
    std::vector<ProductSchedule> products;
    for (const Node& node : nodes) {
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            addProductsOfScan(program, *scan, strategy, products);
        } else if (const auto product = productIn(program, node, strategy)) {
            products.push_back(*product);
        }
    }
    return products;
}

/// The most digits into which the Verilog back end can cut the inputs of an adder graph, to feed them one a cycle. It
/// is 1 if the accumulator rounds each term, since a term is then not the sum of its digits' terms.
int mostDigitsOf(const Plan& plan, const Node& node) {
    const Factors factors = *factorsOf(plan.program, node);
    const BoundValue& input = plan.values[plan.program.isConstant(factors.right) ? factors.left : factors.right];
    const bool rounds = plan.typeOf(factors.left).fraction() + plan.typeOf(factors.right).fraction() >
                        plan.typeOf(accumulatorOf(node)).fraction();
    return rounds ? 1 : narrowestType(input.range, 0).width;
}

/// What limits the reuse factors of products.
class ReuseRules {
public:
    ReuseRules(const Plan& plan, const Target& target) : isVerilog_(target.isVerilog()) {
        for (const Node* node : nodesWithBodies(plan.program)) {
            if (isVerilog_ && hasConstantFactor(plan.program, *node)) {
                mostDigits_[node->output] = mostDigitsOf(plan, *node);
            }
        }
    }

    /// Of a product with a constant factor.
    int mostDigits(const ProductSchedule& product) const { return isVerilog_ ? mostDigits_.at(product.output) : 1; }
    bool hasNone(const ProductSchedule& product) const {
        return product.strategy == Strategy::Distributed && mostDigits(product) == 1;
    }

    std::vector<int> legal(const ProductSchedule& product) const {
        if (product.strategy != Strategy::Distributed) {
            return legalReuseFactors(product.inputs, product.outputs);
        }
        std::vector<int> factors;
        for (int digitBits = 1; digitBits <= mostDigits(product); ++digitBits) {
            factors.push_back(ceilDivide(mostDigits(product), digitBits));
        }
        sortUnique(factors);
        return factors;
    }

    int nearest(const ProductSchedule& product, int wanted) const {
        // Under HLS, latency only limits the number of multipliers, so any factor that leaves one will do.
        return product.strategy == Strategy::Latency && !isVerilog_ ? std::min(wanted, product.inputs * product.outputs)
                                                                    : nearestOf(legal(product), wanted);
    }

    /// What decides which factors are legal.
    std::string limitOf(const ProductSchedule& product) const {
        return product.strategy == Strategy::Distributed
                   ? fmt::format("an adder graph with inputs of {} bits", mostDigits(product))
                   : fmt::format("{} x {} weights", product.inputs, product.outputs);
    }

private:
    bool isVerilog_;
    std::map<ValueId, int> mostDigits_;
};

int wantedReuse(const Layer& layer, const Design& design, bool recurrent) {
    const Setting value = design.resolve(layer, recurrent ? knobs::recurrentReuse : knobs::reuse).value;
    return std::holds_alternative<int>(value) ? std::get<int>(value)
           : recurrent                        ? wantedReuse(layer, design, false)
                                              : 1;
}

/// What the user is to be told of reuse factors.
struct ReuseRemarks {
    Notices moves;
    /// The layers whose adder graphs leave a reuse factor without effect.
    std::vector<std::string> distributed;
};

void addOnce(std::vector<std::string>& texts, std::string text) {
    if (std::ranges::find(texts, text) == texts.end()) {
        texts.push_back(std::move(text));
    }
}

/// Applies one reuse knob to the products that follow it. The largest of them speaks for the layer.
std::optional<EffectiveSetting> applyReuse(const Layer& layer, const Design& design, bool recurrent,
                                           const ReuseRules& rules, std::vector<ProductSchedule>& products,
                                           ReuseRemarks& remarks) {
    EffectiveSetting setting{.knob = recurrent ? knobs::recurrentReuse : knobs::reuse};
    const ResolvedSetting resolved = design.resolve(layer, setting.knob);
    setting.origin = resolved.origin;
    setting.automatic = !std::holds_alternative<int>(resolved.value);
    const int wanted = wantedReuse(layer, design, recurrent);

    const ProductSchedule* largest = nullptr;
    for (ProductSchedule& product : products) {
        if (product.recurrent != recurrent) {
            continue;
        }
        if (rules.hasNone(product)) {
            product.multipliers = 0;
            if (wanted > 1) {
                addOnce(remarks.distributed, layer.name);
            }
            continue;
        }
        product.reuse = rules.nearest(product, wanted);
        product.multipliers =
            product.strategy == Strategy::Distributed ? 0 : ceilDivide(product.inputs * product.outputs, product.reuse);
        if (product.reuse != wanted) {
            addOnce(remarks.moves,
                    fmt::format("{}: {}reuse factor {} is not legal for {}; using {}", layer.name,
                                recurrent ? "recurrent " : "", wanted, rules.limitOf(product), product.reuse));
        }
        if (largest == nullptr || product.inputs * product.outputs > largest->inputs * largest->outputs) {
            largest = &product;
        }
    }
    if (largest == nullptr) {
        return std::nullopt;
    }
    setting.layer = largest->layer;
    setting.value = largest->reuse;
    setting.legalValues = rules.legal(*largest);
    setting.legalValues.push_back(largest->reuse);
    sortUnique(setting.legalValues);
    return setting;
}

Strategy strategyNamed(const Setting& word) {
    if (word == Setting("distributed")) {
        return Strategy::Distributed;
    }
    return word == Setting("resource") ? Strategy::Resource : Strategy::Latency;
}

/// The outputs of the nodes, and of those in their bodies, that multiply each element by a constant.
std::vector<ValueId> scalingsIn(const Program& program, std::span<const Node> nodes) {
    std::vector<ValueId> scalings;
    for (const Node& node : nodes) {
        const auto* elementwise = std::get_if<primitives::Elementwise>(&node.primitive);
        if (elementwise != nullptr && elementwise->op == primitives::Elementwise::Op::Multiply &&
            std::ranges::any_of(elementwise->operands, [&](ValueId value) { return program.isConstant(value); })) {
            scalings.push_back(node.output);
        }
        std::ranges::copy(scalingsIn(program, bodyOf(node)), std::back_inserter(scalings));
    }
    return scalings;
}

void addProductsOfLayer(const Layer& layer, const Program& program, std::span<const Node> nodes, const Design& design,
                        const ReuseRules& rules, Schedule& schedule, ReuseRemarks& remarks) {
    ResolvedSetting resolved = design.resolve(layer, knobs::strategy);
    // Adder graphs are the default only for as long as they can be folded as far as the reuse factor asks.
    for (const ProductSchedule& product : productsIn(program, nodes, strategyNamed(resolved.value))) {
        if (resolved.origin == Origin::Default && product.strategy == Strategy::Distributed &&
            wantedReuse(layer, design, product.recurrent) > rules.mostDigits(product)) {
            resolved.value = "resource";
        }
    }
    const Strategy strategy = strategyNamed(resolved.value);
    std::vector<ProductSchedule> products = productsIn(program, nodes, strategy);
    for (const bool recurrent : {false, true}) {
        if (auto setting = applyReuse(layer, design, recurrent, rules, products, remarks)) {
            schedule.settings.push_back(std::move(*setting));
        }
    }
    const std::vector<ValueId> scalings = scalingsIn(program, nodes);
    if (strategy == Strategy::Distributed) {
        schedule.distributedScalings.insert(scalings.begin(), scalings.end());
    }
    // The other two strategies scale alike, so the knob shows only where it follows or departs from this one.
    const bool steersScalings =
        !scalings.empty() && (strategy == Strategy::Distributed ||
                              strategyNamed(design.resolve(knobs::strategy).value) == Strategy::Distributed);
    if (!products.empty() || steersScalings) {
        schedule.settings.push_back({.layer = nodes.front().layer,
                                     .knob = knobs::strategy,
                                     .value = resolved.value,
                                     .origin = resolved.origin});
    }
    schedule.products.insert(schedule.products.end(), products.begin(), products.end());
}

void placeMatrix(const Node& node, int weightBits, ProductSchedule& product) {
    if (!product.isRolled()) {
        return;
    }
    // The code of an unsigned weight takes one bit more.
    const int mostLanes = maxWordBits / (weightBits + 1);
    product.bankLanes = ceilDivide(product.multipliers, ceilDivide(product.multipliers, mostLanes));
    product.banks = ceilDivide(product.multipliers, product.bankLanes);
    if (std::holds_alternative<primitives::Contract>(node.primitive)) {
        product.storage = memoryStorageOf(1.0 * product.multipliers * weightBits, product.reuse);
    }
}

} // namespace

std::vector<int> divisorsOf(int number) {
    std::vector<int> divisors;
    for (int divisor = 1; divisor <= number / divisor; ++divisor) {
        if (number % divisor == 0) {
            divisors.push_back(divisor);
            divisors.push_back(number / divisor);
        }
    }
    sortUnique(divisors);
    return divisors;
}

int nearestOf(const std::vector<int>& legal, int wanted) {
    return std::ranges::min(legal, {}, [&](int value) { return std::abs(value - wanted); });
}

void addFirstNotices(Notices added, std::string_view what, Notices& notices) {
    if (sizeOf(added) > mostNoticesOfAKind) {
        const int others = sizeOf(added) - (mostNoticesOfAKind - 1);
        added.resize(mostNoticesOfAKind - 1);
        added.push_back(fmt::format("{} more {}", others, what));
    }
    notices.insert(notices.end(), added.begin(), added.end());
}

std::vector<int> legalReuseFactors(int inputs, int outputs) {
    std::vector<int> factors = divisorsOf(inputs);
    for (const int divisor : divisorsOf(outputs)) {
        factors.push_back(inputs * divisor);
    }
    sortUnique(factors);
    return factors;
}

void addProducts(const Model& model, const Plan& plan, const Design& design, Schedule& schedule) {
    const Program& program = plan.program;
    const ReuseRules rules(plan, schedule.target);
    ReuseRemarks remarks;
    for (std::span<const Node> nodes = program.nodes; !nodes.empty();) {
        const std::span<const Node> ofLayer = firstLayerOf(nodes);
        addProductsOfLayer(model.layers[ofLayer.front().layer], program, ofLayer, design, rules, schedule, remarks);
        nodes = nodes.subspan(ofLayer.size());
    }
    addFirstNotices(std::move(remarks.moves), "reuse factors moved to the nearest legal one", schedule.notices);
    if (!remarks.distributed.empty()) {
        const char* cause = schedule.target.isVerilog()
                                ? "An adder graph cannot be folded if its accumulator rounds each term or its inputs "
                                  "have one bit"
                                : "The distributed strategy has no multipliers to reuse";
        schedule.notices.push_back(
            fmt::format("{}, so the reuse factor has no effect on {}", cause, firstFewOf(remarks.distributed)));
    }
    std::ranges::stable_sort(schedule.products, {}, &ProductSchedule::layer);
    schedule.productIndices.assign(program.values.size(), -1);
    for (int index = 0; index < sizeOf(schedule.products); ++index) {
        schedule.productIndices[schedule.products[index].output] = index;
    }
    for (const Node* node : nodesWithBodies(program)) {
        if (const std::optional<Factors> factors = factorsOf(program, *node)) {
            placeMatrix(*node, plan.typeOf(factors->right).width,
                        schedule.products[schedule.productIndices[node->output]]);
        }
    }
}

} // namespace lutra
