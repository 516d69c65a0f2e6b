#include "core/hardware/netlist/gate_cover.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <ranges>

namespace lutra::netlisting {
namespace {

/// The inputs of a reader that has taken in the gate which drives one of them.
std::vector<int> mergedInputs(const std::vector<int>& reader, int net, const std::vector<int>& inputs) {
    std::vector<int> merged;
    std::ranges::set_union(reader, inputs, std::back_inserter(merged));
    std::erase(merged, net);
    return merged;
}

} // namespace

int GateCover::addNet() {
    gateOfNet_.push_back(-1);
    isKept_.push_back(false);
    return sizeOf(gateOfNet_) - 1;
}

void GateCover::addGate(int net, std::vector<int> inputs, LayerId layer) {
    std::ranges::sort(inputs);
    inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
    while (sizeOf(inputs) > lutInputs) {
        const int branch = addNet();
        addGate(branch, {inputs.begin(), inputs.begin() + lutInputs}, layer);
        inputs.erase(inputs.begin(), inputs.begin() + lutInputs);
        inputs.push_back(branch);
    }
    gateOfNet_[net] = sizeOf(gates_);
    gates_.push_back({.net = net, .inputs = std::move(inputs), .layer = layer});
}

void GateCover::addCarryGate(std::vector<int> inputs, LayerId layer) {
    const int net = addNet();
    addGate(net, std::move(inputs), layer);
    gates_.back().drivesCarry = true;
    keep(net);
}

std::map<LayerId, std::int64_t> GateCover::lutsByLayer() {
    link();
    // Gates with one reader go first, since taking one in copies no logic.
    for (const bool takesShared : {false, true}) {
        for (int index = 0; index < sizeOf(gates_); ++index) {
            if (const Gate& gate = gates_[index]; gate.takesLut && (takesShared || gate.readers.size() <= 1)) {
                dissolve(index);
            }
        }
    }
    pair();
    std::map<LayerId, std::int64_t> luts;
    for (const Gate& gate : gates_) {
        luts[gate.layer] += gate.takesLut ? 1 : 0;
    }
    return luts;
}

void GateCover::link() {
    for (int index = sizeOf(gates_) - 1; index >= 0; --index) {
        Gate& gate = gates_[index];
        gate.takesLut = isKept_[gate.net] || !gate.readers.empty();
        for (const int input : gate.inputs) {
            if (gate.takesLut && isGate(input)) {
                gates_[gateOfNet_[input]].readers.push_back(index);
            }
        }
    }
}

void GateCover::dissolve(int index) {
    Gate& gate = gates_[index];
    const auto hasRoom = [&](int reader) {
        return sizeOf(mergedInputs(gates_[reader].inputs, gate.net, gate.inputs)) <= lutInputs;
    };
    if (isKept_[gate.net] || !std::ranges::all_of(gate.readers, hasRoom)) {
        return;
    }
    gate.takesLut = false;
    for (const int input : gate.inputs | std::views::filter([&](int net) { return isGate(net); })) {
        std::vector<int>& readers = gates_[gateOfNet_[input]].readers;
        std::erase(readers, index);
        std::ranges::copy_if(gate.readers, std::back_inserter(readers),
                             [&](int reader) { return !std::ranges::binary_search(gates_[reader].inputs, input); });
    }
    for (const int reader : gate.readers) {
        gates_[reader].inputs = mergedInputs(gates_[reader].inputs, gate.net, gate.inputs);
    }
}

void GateCover::pair() {
    std::vector<int> small;
    std::multimap<int, int> readersOfNet;
    for (int index = 0; index < sizeOf(gates_); ++index) {
        if (const Gate& gate = gates_[index];
            gate.takesLut && gate.inputs.size() > 1 && gate.inputs.size() < lutInputs) {
            small.push_back(index);
            for (const int input : gate.inputs) {
                readersOfNet.emplace(input, index);
            }
        }
    }
    std::ranges::stable_sort(small, std::greater(), [&](int index) { return gates_[index].inputs.size(); });
    std::vector<bool> isPaired(gates_.size());
    for (const int guest : small) {
        auto [host, end] = readersOfNet.equal_range(gates_[guest].inputs[0]);
        for (; host != end && !isPaired[guest] && !gates_[guest].drivesCarry; ++host) {
            if (host->second != guest && !isPaired[host->second] &&
                std::ranges::includes(gates_[host->second].inputs, gates_[guest].inputs)) {
                isPaired[guest] = isPaired[host->second] = true;
                gates_[guest].takesLut = false;
            }
        }
    }
}

} // namespace lutra::netlisting
