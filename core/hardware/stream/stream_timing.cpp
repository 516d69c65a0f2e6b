#include "core/hardware/stream/stream_timing.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/stream/step_times.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lutra::streaming {
namespace {

constexpr int endlessDepth = 1 << 28;
constexpr int mostTimedSamples = 1024;

/// The network must not deadlock.
std::int64_t shortestPeriodOf(const StreamNetwork& network, StepTimes& table) {
    std::int64_t tooShort = 0;
    for (const StreamUnit& unit : network.units) {
        tooShort = std::max(tooShort, busyCyclesOf(network, unit) - 1);
    }
    std::int64_t enough = tooShort + 1;
    for (std::int64_t stride = 1; !table.sustains(enough); stride *= 4) {
        tooShort = std::exchange(enough, enough + stride);
    }
    while (enough - tooShort > 1) {
        const std::int64_t middle = (tooShort + enough) / 2;
        (table.sustains(middle) ? enough : tooShort) = middle;
    }
    return enough;
}

struct FifoSearch {
    StreamChannel* fifo = nullptr;
    /// A depth that is known not to do. Its own is known to.
    int tooShallow = 0;
};

/// The widest come first, to get what slack there is.
std::vector<FifoSearch> searchesOf(StreamNetwork& network) {
    std::vector<FifoSearch> searches;
    for (StreamChannel& channel : network.channels) {
        if (channel.hasFifo()) {
            searches.push_back({&channel});
        }
    }
    std::ranges::stable_sort(searches, std::greater(), [](const FifoSearch& search) { return search.fifo->bits(); });
    return searches;
}

std::int64_t lastCycleOf(const StreamNetwork& network, const StepTimes& table, int unit, int sample) {
    const auto* starter = std::get_if<Starter>(&network.units[unit].kind);
    return table.cycleOf(unit, std::int64_t{network.units[unit].steps} * (sample + 1) - 1) +
           (starter != nullptr ? starter->latency : 0);
}

std::int64_t resultCycleOf(const StreamNetwork& network, const StepTimes& table, int sample) {
    std::int64_t last = 0;
    for (int unit = 0; unit < sizeOf(network.units); ++unit) {
        if (std::holds_alternative<Outlet>(network.units[unit].kind)) {
            last = std::max(last, lastCycleOf(network, table, unit, sample));
        }
    }
    return last;
}

std::vector<std::int64_t> lagsOf(const StreamNetwork& network, const StepTimes& table) {
    std::vector<std::int64_t> lags;
    for (int unit = 0; unit < sizeOf(network.units); ++unit) {
        std::int64_t fed = 0;
        for (const int input : network.units[unit].inputs) {
            fed = std::max(fed, lastCycleOf(network, table, network.channels[input].from, 0));
        }
        lags.push_back(lastCycleOf(network, table, unit, 0) - fed);
    }
    return lags;
}

} // namespace

void shrinkFifos(StreamNetwork& network, const Job& job) {
    std::vector<FifoSearch> searches = searchesOf(network);
    for (const FifoSearch& search : searches) {
        search.fifo->depth = endlessDepth;
    }
    StepTimes table(network);
    const std::int64_t period = shortestPeriodOf(network, table);
    table.sustains(period);
    for (const FifoSearch& search : searches) {
        const std::int64_t samples =
            table.longestStayIn(static_cast<int>(search.fifo - network.channels.data())) / period + 1;
        search.fifo->depth = static_cast<int>(std::min<std::int64_t>(samples * search.fifo->words, endlessDepth));
    }
    const auto takes = [&](StreamChannel& fifo, int depth) {
        job.throwIfStopped();
        const int before = std::exchange(fifo.depth, depth);
        fifo.depth = table.sustains(period) ? depth : before;
        return fifo.depth == depth;
    };
    // All shrink by turns, for one that used up all the slack would leave the others deep.
    for (bool isOpen = true; std::exchange(isOpen, false);) {
        for (auto& [fifo, tooShallow] : searches) {
            if (fifo->depth - tooShallow > 1) {
                const int middle = static_cast<int>(std::sqrt((tooShallow + 1.0) * fifo->depth));
                tooShallow = takes(*fifo, middle) ? tooShallow : middle;
                isOpen = true;
            }
        }
    }
    // A FIFO of one word is a cycle quicker, which may let others shrink after all.
    for (bool hasShrunk = true; std::exchange(hasShrunk, false);) {
        for (const FifoSearch& search : searches) {
            while (search.fifo->depth > 1 && takes(*search.fifo, search.fifo->depth - 1)) {
                hasShrunk = true;
            }
        }
    }
}

std::optional<StreamTiming> timingOf(const StreamNetwork& network) {
    StepTimes table(network);
    if (!table.run(1)) {
        return std::nullopt;
    }
    StreamTiming timing{.latency = resultCycleOf(network, table, 0), .lags = lagsOf(network, table)};
    const std::int64_t period = shortestPeriodOf(network, table);
    for (;; timing.samples *= 2) {
        table.run(timing.samples);
        const int half = timing.samples / 2;
        const std::int64_t cycles =
            resultCycleOf(network, table, timing.samples - 1) - resultCycleOf(network, table, half - 1);
        timing.interval = ceilDivide<std::int64_t>(cycles, half);
        if (timing.interval == period || timing.samples == mostTimedSamples) {
            return timing;
        }
    }
}

} // namespace lutra::streaming
