#pragma once

#include "core/model/design/design.hpp"
#include "core/model/model.hpp"

/// A design's anomaly score and its cut are ordinary layers behind the model's. So the float reference, the emulator,
/// the estimate and the exports all have them, and none of these knows of them.
namespace lutra {

/// Whether the knob is one of those that say which layers are added.
bool shapesScore(std::string_view knob);
/// What the design asks for, if anything.
std::optional<AddedScore> addedScoreOf(const Design& design);
/// The design with another score, and so without its cut. `form` is a word of the knob `score`, and `layer` may be
/// empty.
Design scoredBy(Design design, const std::string& form, const std::string& layer);
/// A design with nothing but this one's score and cut.
Design scorePartOf(const Design& design);
/// Tells scores apart that rank samples otherwise. It is empty for a mere cut.
std::string scoreNameOf(const Model& model);
bool isScoreLayer(const Layer& layer);

/// The author's model with this score in place of any that it has. The outputs are then the score and, with a cut, one
/// bit; layers that these do not need are dropped. Throws an Error if the model does not allow the score.
Model withScore(const Model& model, const std::optional<AddedScore>& score);
/// The model that the design builds: `model` itself if that has the right score.
std::shared_ptr<const Model> scoredModel(std::shared_ptr<const Model> model, const Design& design);

/// A design for `from`, without its settings of layers that `to` lacks. Its default types are left to be settled again
/// if some of the author's layers come back.
Design carriedOver(Design design, const Model& from, const Model& to);

} // namespace lutra
