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
    /// The values, and how far they lie from the first input of their size: an autoencoder's anomaly score.
    Reconstruction
};

struct TrainingTask {
    /// Gives the target, the hardware settings and the locks.
    Design base;
    /// The rows to learn from. If they have class labels or targets that teach something, those are learnt too.
    DataSet rows;
    Preserved preserved = Preserved::Values;
    /// Trains for the rows with the highest scores: about this share of them.
    std::optional<double> tail;
    /// How much a design loses, as a share of what is allowed, so that 1 is just at the limit. It is called a few
    /// times a design, from any thread, and must give the same answer for the same design.
    std::function<double(const Design&, const Job&)> lossShare;
    /// The shares to aim at, ascending. Each gives one design, which usually lands within a fifth of it.
    std::vector<double> aims{0.3, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95, 1.1};
    int seed = 1;
    /// Multiplies the work.
    double effort = 1;
};

/// A design with weights of its own and a type for each channel.
struct TrainedDesign {
    Design design;
    double lossShare = 0;
    /// The training's own loss, on many made rows. It orders the designs of one call with little noise.
    double distortion = 0;
    /// The LUTs that the training expects, up to the logits. It serves to compare designs, and is no estimate.
    double price = 0;
};

/// The most that train() will do, known before it starts.
struct TrainingForecast {
    double multiplyAdds = 0;
    /// On one core of a usual processor.
    double seconds = 0;
};

TrainingForecast forecastTraining(const Model& model, const TrainingTask& task);

/// Fine-tunes copies of the model against its float outputs, for the fewest LUTs at each aim. `onDesign` gets each
/// result on the calling thread. The same task gives the same designs in the same order on any number of threads.
/// Throws an Error if the model has nothing to train, and Cancelled if the job is stopped.
void train(const Model& model, const TrainingTask& task, const Job& job,
           const std::function<void(const TrainedDesign&)>& onDesign);

} // namespace lutra
