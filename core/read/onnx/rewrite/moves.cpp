#include "core/read/onnx/rewrite/rewrite.hpp"
#include "core/read/onnx/value.hpp"

#include <algorithm>
#include <utility>

/// Following elements through the layers that only move them.
namespace lutra::onnx {
namespace {

using namespace layers;

constexpr int maxSteps = 256;
constexpr int maxElements = 1 << 20;

bool movesOrJoins(const Layer* layer) {
    return isMove(layer) || as<Concatenate>(layer) != nullptr;
}

/// Whether the moves that end in a layer include a join, and are few and small enough to follow.
bool isWorthFollowing(const Surroundings& model, const Layer& last) {
    bool hasJoin = false;
    long long elements = elementCount(last.outputShapes[0]);
    std::vector<const Layer*> met{&last};
    for (int next = 0; next < sizeOf(met) && next < maxSteps; ++next) {
        hasJoin = hasJoin || as<Concatenate>(met[next]) != nullptr;
        for (const Operand& operand : met[next]->operands) {
            elements += elementCount(model.shapeOf(operand));
            if (movesOrJoins(model.layerOf(operand))) {
                met.push_back(model.layerOf(operand));
            }
        }
    }
    return hasJoin && sizeOf(met) <= maxSteps && elements <= maxElements;
}

/// Numbers the elements of all the tensors that moves and joins start from, one tensor after the other.
class Sources {
public:
    explicit Sources(const Surroundings& model) : model_(model) {}

    /// The number of each element of a move's or a join's output.
    Tensor through(const Layer& layer) {
        const auto* join = as<Concatenate>(&layer);
        if (join == nullptr) {
            return moved(layer, of(layer.operands[0]));
        }

        std::vector<Value> parts;
        for (const Operand& operand : layer.operands) {
            parts.push_back(Value::of(of(operand)));
        }
        return joined(parts, join->axis).numbers();
    }

    /// The tensor that an element comes from, and the number of its first element.
    const std::pair<const int, Operand>& originOf(double number) const {
        return *std::prev(origins_.upper_bound(static_cast<int>(number)));
    }

private:
    Tensor of(const Operand& operand) {
        const Shape& shape = model_.shapeOf(operand);

        const Layer* layer = model_.layerOf(operand);
        if (movesOrJoins(layer)) {
            return through(*layer);
        }
        if (!operand.constant) {
            if (const auto [known, isNew] = firsts_.try_emplace({operand.layer, operand.output}, count_); !isNew) {
                return indicesOf(shape, known->second);
            }
        }
        origins_[count_] = operand;
        return indicesOf(shape, std::exchange(count_, count_ + elementCount(shape)));
    }

    const Surroundings& model_;
    std::map<int, Operand> origins_;
    /// The keys of `origins_`, by layer and output.
    std::map<std::pair<LayerId, int>, int> firsts_;
    int count_ = 0;
};

/// The positions on each axis of `shape` that the indices run through, if they are such a grid.
Reindex gridOf(const Tensor& indices, const Shape& shape, int first) {
    const std::vector<int> from = stridesOf(shape);
    const std::vector<int> to = stridesOf(indices.shape());
    Reindex grid;
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        std::vector<int>& positions = grid.positions.emplace_back();
        for (int at = 0; at < indices.shape()[axis]; ++at) {
            positions.push_back(std::abs(toInteger(indices[at * to[axis]]) - first) / from[axis] % shape[axis]);
        }
        if (positions == countingTo(shape[axis])) {
            positions.clear();
        }
    }
    return grid;
}

} // namespace

Tensor indicesOf(const Shape& shape, int first) {
    const std::vector<int> indices = counting(first, first + elementCount(shape));
    return {shape, {indices.begin(), indices.end()}};
}

bool isMove(const Layer* layer) {
    const auto* reindex = as<Reindex>(layer);
    const auto fills = [](const std::vector<int>& positions) { return std::ranges::count(positions, -1) > 0; };
    return as<Rearrange>(layer) != nullptr || (reindex != nullptr && std::ranges::none_of(reindex->positions, fills));
}

Tensor moved(const Layer& layer, Tensor tensor) {
    if (const auto* reindex = as<Reindex>(&layer)) {
        for (int axis = 0; axis < tensor.rank(); ++axis) {
            tensor = reindex->positions[axis].empty() ? tensor : tensor.taken(axis, reindex->positions[axis]);
        }
    } else if (const std::vector<int>& axes = as<Rearrange>(&layer)->axes; !axes.empty()) {
        tensor = tensor.transposed(axes);
    }
    return tensor.reshaped(layer.outputShapes[0]);
}

std::optional<Layer> bypassJoin(const Surroundings& model, const Layer& layer) {
    if (!movesOrJoins(&layer) || !isWorthFollowing(model, layer)) {
        return std::nullopt;
    }
    Sources sources(model);
    const Tensor indices = sources.through(layer);
    const auto& [first, origin] = sources.originOf(indices[0]);
    if (origin.constant) {
        return std::nullopt;
    }
    const Tensor all = indicesOf(model.shapeOf(origin), first);
    Layer direct{
        .kind = "Reshape", .operands = {origin}, .sourceName = layer.sourceName, .outputShapes = layer.outputShapes};
    if (std::ranges::equal(indices.values(), all.values())) {
        direct.operation = all.shape() == indices.shape() ? Operation(Identity{}) : Rearrange{{}, indices.shape()};
        return direct;
    }
    if (all.rank() != indices.rank()) {
        return std::nullopt;
    }
    direct.kind = "Gather";
    direct.operation = gridOf(indices, all.shape(), first);
    return std::ranges::equal(moved(direct, all).values(), indices.values()) ? std::optional(direct) : std::nullopt;
}

} // namespace lutra::onnx
