#pragma once

#include "core/explore/compress/training/student.hpp"
#include "core/explore/compress/training/thinning.hpp"

namespace lutra::training {

/// A thinned network, and the design that was finished from a copy of it.
struct Rung {
    Thinning thinning;
    TrainedDesign trained;
    /// What the design's test found, as a share of what is allowed.
    double testedShare = 0;
    double aim = 1;

    /// What the thinning was steered to.
    double distortion() const { return thinning.bargain().distortion; }
};

/// Makes designs for aims. From the rungs so far it knows how much distortion an aim allows, and which network is best
/// thinned further for it.
class Ladder {
public:
    /// The task and the student must outlive the ladder.
    Ladder(const TrainingTask& task, const Student& student, Trainee start);

    /// Thins the best rung that is low enough, or the float model if there is none. Climbs may run side by side.
    Rung climbOn(double aim, std::uint64_t seed, const Job& job) const;
    /// Starts from the float model in any case, and takes its time.
    Rung climbAgain(double aim, std::uint64_t seed, const Job& job) const;
    void add(Rung rung) { rungs_.push_back(std::move(rung)); }

    const std::vector<Rung>& rungs() const { return rungs_; }

    /// The most stints of a climb from the float model, of climbAgain, and of a climb from a rung.
    static const int stintsAtFirst;
    static const int stintsAgain;
    static const int stintsOn;

private:
    double distortionFor(double aim) const;
    const Rung* footingFor(double distortion) const;
    Rung climbAfresh(double aim, std::uint64_t seed, int stints, const Job& job) const;
    /// By what factor the distortion should change, going by what a quickly finished copy loses.
    double sound(const Thinning& thinning, double distortion, double aim, const Job& job) const;
    Rung finished(Thinning thinning, const Job& job) const;

    const TrainingTask& task_;
    const Student& student_;
    Trainee start_;
    std::vector<Rung> rungs_;
};

} // namespace lutra::training
