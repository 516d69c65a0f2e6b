#pragma once

#include "core/explore/compress/training/student.hpp"
#include "core/explore/compress/training/thinning.hpp"

namespace lutra::training {

/// Makes designs for ever higher aims. Each is finished from a copy of one network, which is thinned further for the
/// next. On the way it learns how much distortion the task's measure allows.
class Ladder {
public:
    /// The task and the student must outlive the ladder.
    Ladder(const TrainingTask& task, const Student& student, Trainee fresh);

    TrainedDesign climbTo(double aim, const Job& job);

    /// The most stints that so many designs take.
    static int mostStints(int designs);

private:
    double shareOf(const Design& design, const Job& job) const;
    double distortionFor(double aim) const;
    void thinAfresh(double aim, const Job& job);
    void thinFurther(double aim, const Job& job);
    /// Corrects the distortion that is wanted by what a quickly finished copy really loses.
    void sound(double aim, const Job& job);

    const TrainingTask& task_;
    const Student& student_;
    Trainee fresh_;
    std::optional<Thinning> thinning_;
    /// The distortion, before finishing, at which a design loses a share of 1.
    double distortionAtLimit_;
    bool hasStartedAgain_ = false;
};

} // namespace lutra::training
