#pragma once

#include "core/explore/search/search.hpp"

#include <mutex>

namespace lutra {

/// The value of one of searchObjectives().
double objectiveOf(const Outcome& outcome, std::string_view objective);

/// A design as the search sees it, on the searched rows. One that cannot be built has infinite figures.
struct Trial {
    Design design;
    /// The logarithm of the objectives, plus a steep penalty for each figure above the budget.
    double cost = 0;
    /// The loss plus an allowance for noise: what must stay within the goal's limit.
    double risk = 0;
    /// How much the design disturbs the metric. Unlike the loss, it does not fall by luck, and it adds up over layers.
    double harm = 0;
};

/// Splits the rows into those to search on and those to hold out, and measures designs on them.
class SearchJudge {
public:
    SearchJudge(const Evaluator& evaluator, const SearchGoal& goal, const Job& job);

    const Evaluator& searched() const { return *searched_; }
    const std::string& metric() const { return metric_; }
    std::size_t heldOutRows() const { return heldOut_ ? heldOut_->data()->samples() : 0; }
    /// The number of numerically different designs that have been tried.
    int evaluations() const;

    /// Estimates only; nothing is emulated. Any thread may call these two.
    double costOf(const Design& design) const;
    Trial tryDesign(const Design& design) const;
    /// Runs `make` for each index, on all threads.
    std::vector<Trial> tryAll(std::size_t count, const std::function<Trial(std::size_t)>& make) const;

    double lossOnAllRows(const Design& design) const;
    Pick confirm(const Design& design) const;
    double costOf(const Outcome& outcome) const;
    std::vector<Figure> overBudget(const Outcome& outcome) const;

private:
    Loss lossOn(const Evaluator& rows, const Design& design) const;
    Loss searchedLoss(const Design& design) const;

    const Evaluator& all_;
    const SearchGoal& goal_;
    Job job_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    std::string metric_;
    Target target_;
    std::unique_ptr<Evaluator> searched_;
    /// Null if there are too few rows to spare any.
    std::unique_ptr<Evaluator> heldOut_;

    mutable std::mutex mutex_;
    /// By numeric hash.
    mutable std::map<Hash, Loss> losses_;
};

} // namespace lutra
