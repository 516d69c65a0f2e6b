#pragma once

#include "core/base/job.hpp"
#include "core/model/design/design.hpp"
#include "core/model/model.hpp"
#include "core/read/data/data_set.hpp"

#include <cstdint>

namespace lutra {

/// What a retrained design must keep of the float model's output `DataSet::output`.
enum class Preserved {
    /// The chances of the classes along `DataSet::classAxis`.
    Classes,
    Values,
    /// An anomaly score: the output if it is one value, and else how far it lies from the first input of its size.
    AnomalyScore
};

struct TrainingTask {
    /// Gives the target, the hardware settings and the locks.
    Design base;
    /// The rows to learn from, each by its event weight.
    DataSet rows;
    /// If the rows have class labels or targets that teach something, those are learnt too.
    bool learnsTruth = true;
    Preserved preserved = Preserved::Values;
    /// Trains for the rows with the highest scores: about this share of them.
    std::optional<double> tail;
    /// A forecast of how much a design loses, as a share of what is allowed, so that 1 is just at the limit. It steers
    /// the first designs. It is called from any thread, and must give the same answer for the same design.
    std::function<double(const Design&, const Job&)> lossShare;
    /// The shares to aim at, in about ascending order. Each gives one design, which usually lands within a fifth of it.
    /// Where the work allows, the third and the fourth are tried several times.
    std::vector<double> aims;
    /// Ever lower shares, which are aimed at after those for as long as no design has kept the limit.
    std::vector<double> retreats;
    int seed = 1;
    /// Multiplies the work.
    double effort = 1;
};

/// A design with weights of its own and a type for each channel.
struct TrainedDesign {
    Design design;
    /// The training's own loss, on many made rows. It orders the designs of one call with little noise.
    double distortion = 0;
    /// The LUTs that the training expects, up to the logits. It serves to compare designs, and is no estimate.
    double price = 0;
};

/// About what train() will do, known before it starts.
struct TrainingForecast {
    double multiplyAdds = 0;
    /// On one core of a usual processor.
    double seconds = 0;
};

TrainingForecast forecastTraining(const Model& model, const TrainingTask& task);

/// Fine-tunes copies of the model against its float outputs, for the fewest LUTs at each aim. `test` gets each result
/// on the calling thread, and returns its true share of the allowed loss, which sets how far later ones are thinned.
/// The same task gives the same designs in the same order on any number of threads. Throws an Error if the model has
/// nothing to train, and Cancelled if the job is stopped.
void train(const Model& model, const TrainingTask& task, const Job& job,
           const std::function<double(const TrainedDesign&)>& test);

} // namespace lutra
