#include "core/hardware/schedule/products.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

constexpr int mostReuseNotices = 6;

std::vector<int> divisorsOf(int number) {
    std::vector<int> divisors;
    for (int divisor = 1; divisor <= number / divisor; ++divisor) {
        if (number % divisor == 0) {
            divisors.push_back(divisor);
            divisors.push_back(number / divisor);
        }
    }
    return divisors;
}

void sortUnique(std::vector<int>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

std::optional<ProductSchedule> productIn(const Program& program, const Node& node) {
    const std::optional<Factors> factors = factorsOf(program, node);
    if (!factors) {
        return std::nullopt;
    }
    const int outputs = program.shapeOf(factors->right).back();
    return ProductSchedule{.output = node.output,
                           .layer = node.layer,
                           .inputs = factors->depth,
                           .outputs = outputs,
                           .positions = program.sizeOf(node.output) / outputs};
}

void addProductsOfScan(const Program& program, const primitives::Scan& scan, std::vector<ProductSchedule>& products) {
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
        if (auto product = productIn(program, node)) {
            product->recurrent = recurrent;
            products.push_back(*product);
        }
    }
}

std::vector<ProductSchedule> productsIn(const Program& program, std::span<const Node> nodes) {
    std::vector<ProductSchedule> products;
    for (const Node& node : nodes) {
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            addProductsOfScan(program, *scan, products);
        } else if (const auto product = productIn(program, node)) {
            products.push_back(*product);
        }
    }
    return products;
}

int nearestLegalReuse(const ProductSchedule& product, int wanted) {
    // Latency only limits the number of multipliers, so there any factor that leaves one will do.
    if (product.strategy == Strategy::Latency) {
        return std::min(wanted, product.inputs * product.outputs);
    }
    const std::vector<int> legal = legalReuseFactors(product.inputs, product.outputs);
    return *std::min_element(legal.begin(), legal.end(),
                             [&](int a, int b) { return std::abs(a - wanted) < std::abs(b - wanted); });
}

/// Applies one reuse knob to the products that follow it. The largest of them speaks for the layer.
std::optional<EffectiveSetting> applyReuse(const Layer& layer, const Design& design, bool recurrent,
                                           std::vector<ProductSchedule>& products, Notices& moves) {
    EffectiveSetting setting{.knob = recurrent ? knobs::recurrentReuse : knobs::reuse};
    ResolvedSetting resolved = design.resolve(layer, setting.knob);
    setting.origin = resolved.origin;
    setting.automatic = !std::holds_alternative<int>(resolved.value);
    if (setting.automatic) {
        resolved = design.resolve(layer, knobs::reuse);
    }
    const int wanted = std::holds_alternative<int>(resolved.value) ? std::get<int>(resolved.value) : 1;

    const ProductSchedule* largest = nullptr;
    for (ProductSchedule& product : products) {
        if (product.recurrent != recurrent) {
            continue;
        }
        product.reuse = nearestLegalReuse(product, wanted);
        product.multipliers = ceilDivide(product.inputs * product.outputs, product.reuse);
        if (product.reuse != wanted) {
            std::string move =
                fmt::format("{}: {}reuse factor {} is not legal for {} x {} weights; using {}", layer.name,
                            recurrent ? "recurrent " : "", wanted, product.inputs, product.outputs, product.reuse);
            if (std::find(moves.begin(), moves.end(), move) == moves.end()) {
                moves.push_back(std::move(move));
            }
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
    setting.legalValues = legalReuseFactors(largest->inputs, largest->outputs);
    setting.legalValues.push_back(largest->reuse);
    sortUnique(setting.legalValues);
    return setting;
}

void addProductsOfLayer(const Layer& layer, const Design& design, std::vector<ProductSchedule> products,
                        Schedule& schedule) {
    const ResolvedSetting strategy = design.resolve(layer, knobs::strategy);
    for (ProductSchedule& product : products) {
        product.strategy = toString(strategy.value) == "resource" ? Strategy::Resource : Strategy::Latency;
    }
    Notices moves;
    for (const bool recurrent : {false, true}) {
        if (auto setting = applyReuse(layer, design, recurrent, products, moves)) {
            schedule.settings.push_back(std::move(*setting));
        }
    }
    schedule.settings.push_back(
        {.layer = products.front().layer, .knob = knobs::strategy, .value = strategy.value, .origin = strategy.origin});
    schedule.products.insert(schedule.products.end(), products.begin(), products.end());
    schedule.notices.insert(schedule.notices.end(), moves.begin(), moves.end());
}

void summariseMoves(Notices& moves) {
    if (sizeOf(moves) > mostReuseNotices) {
        const int others = sizeOf(moves) - (mostReuseNotices - 1);
        moves.resize(mostReuseNotices - 1);
        moves.push_back(fmt::format("{} more reuse factors moved to the nearest legal one", others));
    }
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
    for (std::span<const Node> nodes = program.nodes; !nodes.empty();) {
        const std::span<const Node> ofLayer = firstLayerOf(nodes);
        if (std::vector<ProductSchedule> products = productsIn(program, ofLayer); !products.empty()) {
            addProductsOfLayer(model.layers[ofLayer.front().layer], design, std::move(products), schedule);
        }
        nodes = nodes.subspan(ofLayer.size());
    }
    summariseMoves(schedule.notices);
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
