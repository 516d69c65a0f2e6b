#pragma once

#include "core/compile/program/plan.hpp"
#include "core/hardware/schedule/parts.hpp"
#include "core/model/model.hpp"

namespace lutra {

/// Latency: weights are constants in the logic. Resource: they are read from a memory, one row a cycle.
enum class Strategy { Latency, Resource };
enum class IoType { Parallel, Stream };
/// Vitis HLS, or its forerunner Vivado HLS.
enum class HlsTool { Vitis, Vivado };

struct Target {
    Part part;
    double clockNs = 5;
    HlsTool tool = HlsTool::Vitis;
    IoType io = IoType::Parallel;
};

/// A part that is in no table keeps its name and has no capacity.
Target targetOf(const Design& design);

/// How a Contract or MatMul is built: one matrix of inputs x outputs multiplies, which serves its positions in turn.
struct ProductSchedule {
    /// The node's output.
    ValueId output = noValue;
    int layer = 0;
    Strategy strategy = Strategy::Latency;
    /// The terms of one sum: window cells x channels / groups, or a MatMul's depth.
    int inputs = 1;
    /// Filters, or a MatMul's columns.
    int outputs = 1;
    /// Output pixels, or a MatMul's batch x rows. Inside a Scan, of one step.
    int positions = 1;
    /// The cycles between positions, at most inputs x outputs. Under Resource it divides `inputs`, or is `inputs`
    /// times a divisor of `outputs`.
    int reuse = 1;
    /// inputs x outputs / reuse, rounded up.
    int multipliers = 1;
    /// It reads a Scan's state, and so follows the knob recurrent_reuse.
    bool recurrent = false;
};

/// The hardware of one layer: the Program's nodes from `firstNode` up to but without `endNode`.
struct Task {
    int layer = 0;
    int firstNode = 0;
    int endNode = 0;
};

/// Stands for the design's ports at either end of a Channel.
inline constexpr int noTask = -1;

/// Carries a value to one task that reads it, or to one output port. Constants need none.
struct Channel {
    ValueId value = noValue;
    /// Indices into Schedule::tasks, or noTask.
    int producer = noTask;
    int consumer = noTask;
    /// If the consumer is noTask, an index into Program::outputs.
    int outputPort = -1;
    /// A word is a pixel: the value's last axis.
    int wordElements = 1;
    int wordBits = 1;
    /// The words of one sample.
    int words = 1;
    /// The words that its FIFO holds under io_stream.
    int depth = 2;
};

/// How a Plan is laid out in hardware. The estimator and the generator read the same one.
struct Schedule {
    Target target;
    /// One for each layer that has nodes, in the Program's order.
    std::vector<Task> tasks;
    /// One for each Contract and MatMul, those inside a Scan included, in the Program's order.
    std::vector<ProductSchedule> products;
    /// By consumer, in the order in which each first reads them; then those of the output ports.
    std::vector<Channel> channels;
    /// Reuse factors and strategy of each layer that has a product.
    std::vector<EffectiveSetting> settings;
    Notices notices;

    /// The schedule of the Contract or MatMul that computes this value.
    const ProductSchedule& productOf(ValueId output) const;
    /// The setting of one layer's knob, or null if the layer has no such knob.
    const EffectiveSetting* findSetting(int layer, std::string_view knob) const;
};

Schedule schedule(const Model& model, const Plan& plan, const Design& design);

/// Ascending: the divisors of `inputs`, and `inputs` times each divisor of `outputs`.
std::vector<int> legalReuseFactors(int inputs, int outputs);

} // namespace lutra
