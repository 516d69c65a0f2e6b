#pragma once

#include "core/read/data/data_set.hpp"

namespace lutra {

/// How well each class is picked out by each of a model's scores.
class ClassFit {
public:
    /// For each class, the index of its score.
    using Places = std::vector<int>;

    /// `outputs` has a score for each class, or a single one for the second of two.
    ClassFit(const Labels& labels, const Array& outputs);

    /// Each class at the score of its own index.
    Places givenPlaces() const;
    /// Those with the highest AUCs. Where nothing speaks against it, a class keeps its place.
    const Places& bestPlaces() const { return best_; }
    /// Whether the scores tell anything of the classes as they are given.
    bool givenBeatsChance() const;
    /// The same for the best places, allowing for their being the luckiest of many.
    bool bestBeatsChance() const;
    bool bestBeatsGiven() const;

private:
    /// The mean over some classes of their gain in AUC, and of that in units of its noise.
    struct Gain {
        double auc = 0;
        double sigmas = 0;
        int classes = 0;
    };

    void findBestPlaces();
    /// Over chance if `baseline` is empty, and else of the classes whose places differ.
    Gain gainOf(const Places& places, const Places& baseline = {}) const;
    bool isMoreThanLuck(const Gain& gain) const;

    /// By class, and then by score.
    std::vector<std::vector<double>> aucs_;
    /// How each class's AUC scatters by chance; 0 if it has none.
    std::vector<double> noise_;
    Places best_;
};

/// The AUC of one score for each class against the rest; 0.5 where there is none.
std::vector<double> aucsOfClasses(const Labels& labels, std::span<const double> scores);

} // namespace lutra
