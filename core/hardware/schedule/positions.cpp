#include "core/hardware/schedule/positions.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"
#include "core/hardware/schedule/operations.hpp"
#include "core/hardware/schedule/products.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// A product, and the positions that it has in one step of its stage.
struct ProductInStep {
    ProductSchedule* product = nullptr;
    int positions = 1;
    /// Its positions have different graphs, so none can take turns.
    bool needsAll = false;
};

std::map<LayerId, std::vector<ProductInStep>> productsByLayer(const Program& program, Schedule& schedule) {
    std::map<LayerId, std::vector<ProductInStep>> layers;
    const auto add = [&](const Node& node, int trips) {
        if (factorsOf(program, node)) {
            ProductSchedule& product = schedule.products[schedule.productIndices[node.output]];
            const bool needsAll = product.strategy == Strategy::Distributed && !hasOneMatrix(program, node);
            layers[node.layer].push_back({&product, product.positions / trips, needsAll});
        }
    };
    for (const Stage& stage : schedule.stages) {
        for (const Node& node : stage.nodesIn(program)) {
            add(node, stage.trips);
            for (const Node& inner : bodyOf(node)) {
                add(inner, 1);
            }
        }
    }
    return layers;
}

} // namespace

void addParallelPositions(const Model& model, const Plan& plan, const Design& design, Schedule& schedule) {
    Notices moves;
    std::vector<std::string> streamed;
    const bool isTooLarge = schedule.target.isVerilog() && !isSmallEnoughToUnroll(plan);
    for (const auto& [id, products] : productsByLayer(plan.program, schedule)) {
        const Layer& layer = model.layers[id];
        ResolvedSetting resolved = design.resolve(layer, knobs::parallel);
        if (resolved.origin == Origin::Default && isTooLarge) {
            resolved.value = 1;
        }
        const int* wanted = std::get_if<int>(&resolved.value);
        for (const auto& [product, positions, needsAll] : products) {
            product->parallel = wanted == nullptr || needsAll ? positions : nearestOf(divisorsOf(positions), *wanted);
        }
        const ProductInStep& most = *std::ranges::max_element(products, {}, &ProductInStep::positions);
        if (most.positions == 1) {
            if (most.product->positions > 1 && resolved.value != Setting(1) && resolved.origin != Origin::Default) {
                streamed.push_back(layer.name);
            }
            continue;
        }
        if (wanted != nullptr && most.product->parallel != std::min(*wanted, most.positions)) {
            moves.push_back(most.needsAll
                                ? fmt::format("{}: each of its {} positions has adders of its own, so all are parallel",
                                              layer.name, most.positions)
                                : fmt::format("{}: {} parallel positions do not divide its {}; using {}", layer.name,
                                              *wanted, most.positions, most.product->parallel));
        }
        schedule.settings.push_back(
            {.layer = id,
             .knob = knobs::parallel,
             .value = most.product->parallel,
             .origin = resolved.origin,
             .legalValues = most.needsAll ? std::vector{most.positions} : divisorsOf(most.positions)});
    }
    addFirstNotices(std::move(moves), "numbers of parallel positions moved", schedule.notices);
    if (!streamed.empty()) {
        schedule.notices.push_back(
            fmt::format("Under io_stream, pixels arrive one at a time, so parallel positions have no effect on {}",
                        firstFewOf(streamed)));
    }
}

} // namespace lutra
