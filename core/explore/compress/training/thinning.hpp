#pragma once

#include "core/explore/compress/training/trainee.hpp"

namespace lutra::training {

/// What a network is being made for.
struct Bargain {
    /// The distortion that it should have.
    double distortion = 0;
    /// The distortion that one LUT less is worth.
    double perLut = 0;
};

/// Prunes weights and channels, and learns the width of each channel. It steers the price of a LUT so that the
/// distortion follows what is wanted.
class Thinning {
public:
    explicit Thinning(Trainee trainee) : trainee_(std::move(trainee)) {}

    /// `progress` runs from 0 to 1 over the stints toward one goal.
    void stint(double wanted, double progress, const Job& job);
    void reseed(std::uint64_t seed) { trainee_.reseed(seed); }

    const Trainee& trainee() const { return trainee_; }
    const Bargain& bargain() const { return bargain_; }

private:
    Trainee trainee_;
    Bargain bargain_;
    /// The share of the distortion that is given for each share of the LUTs. It is near 1 for most networks.
    double exchange_ = 1.2;
};

/// A stint in which each weight is drawn to zero by what its LUTs are worth. With a sharpness of 0 all are drawn about
/// alike, so that the network can rearrange itself; with 1 only small ones are.
Stint pruningStint(const Outlook& outlook, float rate, const Bargain& bargain, double sharpness);

} // namespace lutra::training
