#include "core/hardware/machine/feeds.hpp"

#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra::folding {

using netlisting::OperandView;

namespace {

/// The loops over the passes, each with the places that it goes on by. There are none unless every pass has its
/// positions in the same pattern.
std::optional<std::vector<OperandView::Axis>> loopsOver(const OperandView& view, int passes, int parallel) {
    std::vector<OperandView::Axis> loops;
    for (const auto& [positions, stride] : view.axes()) {
        if (parallel % positions == 0) {
            parallel /= positions;
        } else if (const int count = std::min(passes, positions / parallel); passes > 1) {
            if (positions % parallel != 0 && count < passes) {
                return std::nullopt;
            }
            loops.push_back({count, stride * parallel});
            passes /= count;
            parallel = 1;
        }
    }
    return loops;
}

/// The operand lies in the register once, and slides under the taps.
Repetition::Feed slidingFeed(const OperandView& view, const std::vector<OperandView::Axis>& loops, int parallel) {
    Repetition::Feed feed;
    for (int tap = 0; tap < parallel * view.width(); ++tap) {
        feed.taps.push_back(view.placeOf(tap / view.width(), tap % view.width()));
    }
    int travelled = 0;
    for (const auto& [count, stride] : loops) {
        feed.moves.push_back(stride - travelled);
        travelled += (count - 1) * stride;
    }
    for (int place = 0, last = travelled + std::ranges::max(feed.taps); place <= last; ++place) {
        feed.places.push_back(view.elementAt(place));
    }
    return feed;
}

/// The register holds what each pass reads, one after another.
Repetition::Feed listingFeed(const OperandView& view, int passes, int parallel) {
    Repetition::Feed feed{.taps = countingTo(parallel * view.width()), .moves = {parallel * view.width()}};
    for (int place = 0; place < passes * sizeOf(feed.taps); ++place) {
        feed.places.push_back(view.elementOf(place / view.width(), place % view.width()));
    }
    return feed;
}

} // namespace

Repetition repetitionOfProduct(const Program& program, const Node& node, const ProductFold& fold, int parallel,
                               bool isGathered, int pieces) {
    Repetition loop;
    for (const int side : variableSidesOf(program, node)) {
        const OperandView view(program, node, side);
        const auto loops = loopsOver(view, fold.passes, parallel);
        Repetition::Feed& feed = loop.feeds.emplace_back(isGathered ? stillFeed(parallel * view.width() / pieces, 0)
                                                         : loops    ? slidingFeed(view, *loops, parallel)
                                                                    : listingFeed(view, fold.passes, parallel));
        // Both sides have the same loops.
        loop.counts.clear();
        for (const OperandView::Axis& axis : loops.value_or(std::vector<OperandView::Axis>{{fold.passes}})) {
            loop.counts.push_back(axis.positions);
        }
        if (fold.rounds > 1) {
            loop.counts = {fold.rounds};
            feed.moves = {0};
        }
    }
    return loop;
}

Repetition::Harvest harvestOf(const Program& program, ValueId value, const netlisting::Slicing& inner, int passes) {
    const int lanes = inner.lanesOf(program.sizeOf(value));
    Repetition::Harvest harvest{passes, std::vector<int>(std::size_t{1} * passes * lanes)};
    for (int place = 0; place < passes * lanes; ++place) {
        harvest.places[inner.elementOf(program.sizeOf(value), place / lanes, place % lanes)] = place;
    }
    return harvest;
}

Repetition::Feed slicingFeed(int passes, int lanes, bool isBackward) {
    return {inOrderOfSteps(passes, lanes, isBackward), countingTo(lanes), {lanes}};
}

Repetition::Feed stillFeed(int lanes, int levels) {
    return {countingTo(lanes), countingTo(lanes), std::vector<int>(levels)};
}

std::vector<int> inOrderOfSteps(int steps, int size, bool isBackward) {
    std::vector<int> elements = countingTo(steps * size);
    for (int& element : elements) {
        element = isBackward ? (steps - 1 - element / size) * size + element % size : element;
    }
    return elements;
}

} // namespace lutra::folding
