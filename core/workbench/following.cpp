#include "core/workbench/following.hpp"

#include "core/explore/compress/compression.hpp"

#include <algorithm>

namespace lutra {
namespace {

std::vector<Shape> shapesAround(const Layer& layer, const Model& model) {
    std::vector<Shape> shapes = layer.outputShapes;
    for (const Operand& operand : layer.operands) {
        shapes.push_back(model.shapeOf(operand));
    }
    return shapes;
}

/// Where in `to` a setting belongs.
std::set<Scope> scopesFollowing(const Scope& scope, const Setting& value, const Model& from, const Model& to) {
    const auto isInScope = [&](const Layer& layer) { return scope.contains(layer); };
    if (scope.level == Scope::Level::Model || std::ranges::none_of(from.layers, isInScope)) {
        return {scope};
    }
    std::set<Scope> scopes;
    if (scope.level == Scope::Level::Kind && std::ranges::any_of(to.layers, isInScope)) {
        scopes.insert(scope);
    }
    for (const Layer& old : from.layers) {
        const LayerId id = isInScope(old) ? to.find(old.name) : noLayer;
        if (id == noLayer) {
            continue;
        }
        const Layer& layer = to.layers[id];
        // A type for each element fits only as many elements.
        if (!std::holds_alternative<ElementTypes>(value) || shapesAround(old, from) == shapesAround(layer, to)) {
            scopes.insert(scope.level == Scope::Level::Kind ? Scope::kind(layer.kind) : scope);
        }
    }
    return scopes;
}

} // namespace

FollowedDesign followed(const Design& design, const Model& from, const Model& to) {
    FollowedDesign result{.lostWeights = design.weights() && design.weights()->madeFor() != weightsFingerprint(to)};
    const Design old = result.lostWeights ? withOriginalWeights(design, from) : design;
    result.design.setWeights(old.weights());
    for (const auto& [key, value] : old.entries()) {
        const std::set<Scope> scopes = scopesFollowing(key.scope, value, from, to);
        if (scopes.empty()) {
            result.unplaced.push_back(toString(key));
        }
        for (const Scope& scope : scopes) {
            // What was set for a kind itself beats what comes from another.
            if (scope != key.scope && old.find(scope, key.knob) != nullptr) {
                continue;
            }
            result.design.set(scope, key.knob, value);
            if (old.isLocked(key.scope, key.knob)) {
                result.design.lock(scope, key.knob);
            }
        }
    }
    return result;
}

} // namespace lutra
