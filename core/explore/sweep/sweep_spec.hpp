#pragma once

#include "core/explore/sweep/sweep_axis.hpp"
#include "core/project/store/records.hpp"

namespace lutra {

inline constexpr std::int64_t mostSweepPoints = 2000000;
inline constexpr int mostSweepAxes = 60;

/// All that decides a sweep's points.
struct SweepSpec {
    /// The design that every point starts from. Its locked settings hold at every point, unless an axis names one.
    Design base;
    std::vector<SweepAxis> axes;
    /// How many different points to draw at random from the grid; 0 means the whole grid.
    int samples = 0;
    int seed = 1;

    /// "bits × reuse".
    std::string title() const;
    bool operator==(const SweepSpec&) const = default;
};

/// Throws an Error if the sweep is too large, or if two axes, or an axis and a flag, set the same knob.
void checkSweep(const SweepSpec& spec);
/// The locks of the base that an axis names, by knob and scope. That is the user's later word, so they give way.
std::vector<Design::Key> locksGivingWay(const SweepSpec& spec);
std::int64_t pointCount(const SweepSpec& spec);

/// JSON, from which parseSweepSpec gives the same sweep back. It only names the weights of its base.
std::string toText(const SweepSpec& spec);
SweepSpec parseSweepSpec(std::string_view text, const Model& model, const std::optional<OwnWeights>& weights = {});

/// The points of a sweep, the same on every machine. In a grid, points that share their numbers are neighbours.
class SweepPoints {
public:
    /// For each axis, an index into its values.
    using Choice = std::vector<int>;

    /// Throws what checkSweep throws.
    explicit SweepPoints(const SweepSpec& spec);

    std::int64_t count() const { return count_; }
    Choice at(std::int64_t index) const;
    /// The same with the axes that affect only hardware at 0: points that share it share their outputs.
    Choice numbersAt(std::int64_t index) const;
    Coordinates coordinatesAt(std::int64_t index) const;

private:
    std::vector<SweepAxis> axes_;
    /// The axes, the fastest first.
    std::vector<int> order_;
    int hardwareAxes_ = 0;
    std::int64_t count_ = 0;
    /// Empty for a whole grid.
    std::vector<Choice> drawn_;
};

} // namespace lutra
