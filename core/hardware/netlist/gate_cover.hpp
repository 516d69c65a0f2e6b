#pragma once

#include "core/model/model.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace lutra::netlisting {

/// Covers small gates with LUTs, as a synthesis tool that maps for area does. It knows what each gate reads, and not
/// what it computes. Nets are numbers, and those that no gate drives come from ports, registers and carry chains.
class GateCover {
public:
    static constexpr int lutInputs = 6;

    /// The nets below this number are the caller's.
    explicit GateCover(int nets) : gateOfNet_(nets, -1), isKept_(nets) {}

    int addNet();
    /// A gate comes after those that it reads. One with too many inputs must be an AND, and becomes a tree.
    void addGate(int net, std::vector<int> inputs, LayerId layer);
    /// The gate that drives one bit of a carry chain. It keeps a LUT to itself, but may take in a smaller gate.
    void addCarryGate(std::vector<int> inputs, LayerId layer);
    /// Something other than a gate reads the net.
    void keep(int net) { isKept_[net] = true; }
    bool isGate(int net) const { return gateOfNet_[net] >= 0; }

    std::map<LayerId, std::int64_t> lutsByLayer();

private:
    struct Gate {
        int net = 0;
        /// In order.
        std::vector<int> inputs;
        /// Indices of gates.
        std::vector<int> readers;
        LayerId layer = noLayer;
        bool drivesCarry = false;
        bool takesLut = true;
    };

    void link();
    void dissolve(int index);
    /// Two functions share a LUT if one has at most five inputs, and the other reads only some of them.
    void pair();

    std::vector<Gate> gates_;
    std::vector<int> gateOfNet_;
    std::vector<bool> isKept_;
};

} // namespace lutra::netlisting
