#pragma once

#include "core/run/metrics/metrics.hpp"

namespace lutra {

/// Gathers one metric's scores of several classes, and keeps the influences of only their mean and their worst.
class ClassSummary {
public:
    /// `listed` is the size of Score::perClass.
    explicit ClassSummary(std::size_t listed);

    /// A score without a value is left out.
    void add(std::size_t index, const Score& score);
    Score mean() const;
    Score worst() const;

private:
    Score withClasses(double value, std::shared_ptr<const Influence> influence) const;

    std::vector<double> perClass_;
    std::vector<SignalCuts> cuts_;
    int count_ = 0;
    double sum_ = 0;
    std::shared_ptr<Influence> meanInfluence_;
    double worst_;
    std::shared_ptr<const Influence> worstInfluence_;
};

} // namespace lutra
