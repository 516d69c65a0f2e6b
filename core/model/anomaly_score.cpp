#include "core/model/anomaly_score.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/model/model_builder.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr const char* scoreKind = "AnomalyScore";
constexpr const char* noScore = "none";

class ScoreBuilder {
public:
    ScoreBuilder(const Model& model, const AddedScore& score)
        : model_(model), score_(score), builder_(model.name, model.framework) {
        for (const Layer& layer : model.layers) {
            builder_.add(layer);
        }
    }

    Model build() && {
        std::vector<Operand> outputs = score_.form == noScore ? model_.outputs : std::vector{addScore()};
        if (score_.cut) {
            outputs.push_back(addCut(outputs.front()));
        }
        return std::move(builder_).finish(std::move(outputs), model_.inputs);
    }

private:
    Operand add(const char* name, std::string note, Operation operation, std::vector<Operand> operands,
                Activation activation = {}) {
        return builder_.add({.name = name,
                             .kind = scoreKind,
                             .operation = std::move(operation),
                             .operands = std::move(operands),
                             .activation = std::move(activation),
                             .note = std::move(note)});
    }

    std::vector<Operand> candidates() const {
        if (score_.layer.empty()) {
            return model_.outputs;
        }
        const LayerId layer = model_.find(score_.layer);
        if (layer == noLayer) {
            std::vector<std::string> names;
            std::ranges::transform(model_.layers, std::back_inserter(names), &Layer::name);
            fail("the model has no layer '{}' to make the score of{}", score_.layer, didYouMean(score_.layer, names));
        }
        return {{.layer = layer}};
    }

    /// Of the first candidate that has as many values as an input.
    Operand addError(const Activation& activation) {
        const std::vector<Operand> outputs = candidates();
        for (const Operand& output : outputs) {
            const Shape& shape = model_.shapeOf(output);
            for (const LayerId id : model_.inputs) {
                Operand input{.layer = id};
                if (elementCount(model_.shapeOf(input)) != elementCount(shape)) {
                    continue;
                }
                if (model_.shapeOf(input) != shape) {
                    input = add("score_input", "the input, shaped as its reconstruction",
                                layers::Rearrange{.shape = shape}, {input});
                }
                return add("score_error", "the reconstruction less the input",
                           layers::Merge{layers::Merge::Kind::Subtract}, {output, input}, activation);
            }
        }
        fail("the score '{}' compares a reconstruction with the input, but '{}' of shape {} has the size of no input; "
             "for a latent, take the score 'squares'",
             score_.form, model_.layers[outputs.front().layer].name, toString(model_.shapeOf(outputs.front())));
    }

    Operand addSquare(const Operand& value) {
        return add("score_square", "the square of each value", layers::Merge{layers::Merge::Kind::Multiply},
                   {value, value});
    }

    Operand addScore() {
        using enum layers::Reduction::Kind;
        const bool ofLatent = score_.form == "squares";
        const Operand terms = score_.form == "mae" ? addError(Activation::of(Function::Abs))
                                                   : addSquare(ofLatent ? candidates().front() : addError({}));
        const std::vector<int> axes = countingTo(sizeOf(builder_.shapeOf(terms)));
        return add("score", ofLatent ? "the sum of all values" : "the mean of all values",
                   layers::Reduction{ofLatent ? Sum : Mean, axes, true}, {terms});
    }

    Operand addCut(const Operand& score) {
        if (const Shape& shape = builder_.shapeOf(score); elementCount(shape) != 1) {
            fail("a cut needs a single score, and the model's output has the shape {}; set an anomaly score too",
                 toString(shape));
        }
        return add("trigger", fmt::format("1 if the score is above {}", *score_.cut), layers::Identity(), {score},
                   {.name = "cut", .quantiser = StepQuantiser{{{.at = *score_.cut, .inclusive = false}}, {0, 1}}});
    }

    const Model& model_;
    const AddedScore& score_;
    ModelBuilder builder_;
};

bool reaches(const Scope& scope, const Model& model) {
    return std::ranges::any_of(model.layers, [&](const Layer& layer) { return scope.contains(layer); });
}

} // namespace

bool shapesScore(std::string_view knob) {
    return knob == knobs::score || knob == knobs::scoreOf || knob == knobs::cut;
}

std::optional<AddedScore> addedScoreOf(const Design& design) {
    AddedScore score{toString(design.resolve(knobs::score).value)};
    const Setting layer = design.resolve(knobs::scoreOf).value;
    if (const auto* name = std::get_if<std::string>(&layer); name != nullptr && score.form != noScore) {
        score.layer = *name;
    }
    const Setting cut = design.resolve(knobs::cut).value;
    if (const auto* value = std::get_if<double>(&cut)) {
        score.cut = *value;
    }
    return score.form != noScore || score.cut ? std::optional(score) : std::nullopt;
}

Design scoredBy(Design design, const std::string& form, const std::string& layer) {
    for (const char* knob : {knobs::score, knobs::scoreOf, knobs::cut}) {
        design.erase(Scope::model(), knob);
    }
    if (form != noScore) {
        design.set(Scope::model(), knobs::score, form);
    }
    if (!layer.empty()) {
        design.set(Scope::model(), knobs::scoreOf, layer);
    }
    return design;
}

Design scorePartOf(const Design& design) {
    Design part;
    for (const auto& [key, value] : design.entries()) {
        if (shapesScore(key.knob)) {
            part.set(key.scope, key.knob, value);
        }
    }
    return part;
}

std::string scoreNameOf(const Model& model) {
    if (!model.score || model.score->form == noScore) {
        return "";
    }
    return model.score->layer.empty() ? model.score->form : model.score->form + " of " + model.score->layer;
}

bool isScoreLayer(const Layer& layer) {
    return layer.kind == scoreKind;
}

Model withScore(const Model& model, const std::optional<AddedScore>& score) {
    const Model& own = model.unscored ? *model.unscored : model;
    if (model.score == score || !score) {
        return score ? model : own;
    }
    Model built = ScoreBuilder(own, *score).build();
    Model scored = own;
    scored.layers = std::move(built.layers);
    scored.inputs = std::move(built.inputs);
    scored.outputs = std::move(built.outputs);
    scored.score = score;
    scored.unscored = model.unscored ? model.unscored : std::make_shared<const Model>(model);
    return scored;
}

std::shared_ptr<const Model> scoredModel(std::shared_ptr<const Model> model, const Design& design) {
    const std::optional<AddedScore> score = addedScoreOf(design);
    return model->score == score ? std::move(model) : std::make_shared<const Model>(withScore(*model, score));
}

Design carriedOver(Design design, const Model& from, const Model& to) {
    const auto isGone = [&](const Scope& scope) { return reaches(scope, from) && !reaches(scope, to); };
    const Design before = design;
    for (const auto& [key, value] : before.entries()) {
        if (isGone(key.scope)) {
            design.erase(key.scope, key.knob);
        }
    }
    design.unsettle();
    const auto comesBack = [&](const Layer& layer) { return !isScoreLayer(layer) && from.find(layer.name) == noLayer; };
    if (std::ranges::none_of(to.layers, comesBack)) {
        for (const auto& [key, value] : before.settled()) {
            if (!isGone(key.scope)) {
                design.settle(key.scope, key.knob, value);
            }
        }
    }
    return design;
}

} // namespace lutra
