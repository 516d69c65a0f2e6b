#include "core/model/design/knob.hpp"

namespace lutra {
namespace {

Knob type(const char* name, const char* label, Knob::Holds holds, const char* help, Setting fallback = Automatic()) {
    return {.name = name, .label = label, .help = help, .holds = holds, .fallback = std::move(fallback)};
}

Knob whole(const char* name, const char* label, const char* key, Knob::Affects affects, const Setting& fallback,
           int least, int most, const char* help) {
    return {.name = name,
            .label = label,
            .help = help,
            .form = Knob::Form::Integer,
            .affects = affects,
            .fallback = fallback,
            .least = static_cast<double>(least),
            .most = static_cast<double>(most),
            .allowsAuto = std::holds_alternative<Automatic>(fallback),
            .configKey = key};
}

/// The first word is the default.
Knob choice(const char* name, const char* label, const char* key, Knob::Affects affects, std::vector<std::string> words,
            const char* help) {
    const bool automatic = words.front() == "auto";
    const Setting fallback = automatic ? Setting(Automatic()) : Setting(words.front());
    std::erase(words, "auto");
    return {.name = name,
            .label = label,
            .help = help,
            .form = Knob::Form::Choice,
            .affects = affects,
            .fallback = fallback,
            .choices = std::move(words),
            .allowsAuto = automatic,
            .configKey = key};
}

Knob modelWide(Knob knob) {
    knob.modelWide = true;
    return knob;
}

Knob underVerilog(const char* fallback, Knob knob) {
    knob.verilogFallback = std::string(fallback);
    return knob;
}

Knob orAll(Knob knob) {
    knob.choices = {"all"};
    return knob;
}

std::vector<Knob> declareKnobs() {
    using enum Knob::Holds;
    using enum Knob::Affects;
    const FixedType values{.width = 16, .integer = 6, .overflow = Overflow::Sat};
    constexpr int mostReuse = 1 << 27;
    return {
        type(knobs::precision, "Precision", Nothing,
             "One type for all weights and values that have none of their own. Trained quantisers, accumulators and "
             "tables are left alone."),
        type(knobs::weight, "Weights", Weights, "The kernel's type. Auto is 16 bits, with integer bits to fit."),
        type("recurrent_weight", "Recurrent weights", Weights, "The type of the kernel that multiplies the state."),
        type(knobs::bias, "Bias", Weights, "The type of the constant that is added."),
        type("recurrent_bias", "Recurrent bias", Weights, "The type of the bias of the state's product."),
        type("scale", "Scale", Weights, "The type of the factor of a normalisation or of a quantiser."),
        type("embeddings", "Embeddings", Weights, "The type of the stored rows."),
        type("param", "Parameter", Weights, "The type of an activation's slope, alpha or threshold."),
        type("constant", "Constant", Weights, "The type of a constant operand."),
        type(knobs::accum, "Accumulator", Accumulator,
             "The type in which terms are summed. Auto is wide enough never to overflow or drop a bit."),
        type(knobs::port, "Port", Nothing,
             "The format in which an input arrives. If it is set, the input's result is a cast behind the port, and "
             "precision, fits, sweeps and searches change only that."),
        type("input", "Input", Values, "A cast of the layer's input, applied only if it is set here.", values),
        type("state", "Cell state", Values, "The type in which an LSTM keeps its cell state between steps.", values),
        type(knobs::result, "Result", Values, "The type of the values that are passed on. Auto loses no bits.", values),
        type(knobs::table, "Table", Table, "The type of a lookup table's entries."),
        type("exp_table", "Exponential table", Table, "The type of the entries of a softmax's exponential table."),
        type("inv_table", "Reciprocal table", Table, "The type of the entries of a softmax's reciprocal table."),
        type("inv_inp", "Sum", Table, "The type in which a softmax's sum indexes the reciprocal table."),
        type("maximum", "Largest grown type", Nothing,
             "Caps the width and the integer bits of types that are set to grow."),
        whole(knobs::tableSize, "Table size", "TableSize", Numbers, Automatic(), 2, 1 << 20,
              "The number of entries of each lookup table. More are finer, and take more memory."),
        choice(knobs::tableForm, "Table form", "TableForm", Numbers, {"auto", "hls4ml", "covering", "exact"},
               "hls4ml: that tool's fixed ranges and truncated index. Covering: the nearest entry, over all values "
               "that can arrive. Exact: a tanh or sigmoid gives its quantiser the trained step. Auto is exact where "
               "that applies, and else hls4ml's form wherever that is enough."),
        whole("table_range", "Variance range", "TableRangePower2", Numbers, 0, 0, 30,
              "In hls4ml's form of LayerNormalization, the table covers variances up to 2 to the minus this power."),
        choice(knobs::softmaxForm, "Softmax form", "Implementation", Numbers,
               {"auto", "stable", "latency", "argmax", "precise", "skip"},
               "Stable subtracts the maximum first; latency does not; argmax gives 1 at the maximum; precise is stable "
               "with tables fitted to the values; skip passes the logits on. Auto is stable where that is accurate, "
               "and else precise."),
        choice(knobs::fold, "Fold", "Fold", Numbers, {"no", "yes", "next"},
               "Merges this normalisation into the weights of the layer before it, or of the next, whose types then "
               "apply."),
        modelWide(choice(knobs::match, "Same bits as", "Match", Numbers, {"none", "hls4ml"},
                         "With hls4ml, automatic tables take that tool's forms, and a fit, a sweep or a search offers "
                         "only designs that it reproduces bit for bit.")),
        modelWide(choice(knobs::score, "Anomaly score", "AnomalyScore", Numbers, {"none", "mse", "mae", "squares"},
                         "Builds the score into the firmware, as its output: the mean squared or absolute difference "
                         "from the input, or the sum of squares, as of a latent.")),
        modelWide({.name = knobs::scoreOf,
                   .label = "Scored layer",
                   .help = "The layer whose results the anomaly score is made of. Auto is the model's output.",
                   .form = Knob::Form::Text,
                   .fallback = Automatic(),
                   .configKey = "ScoredLayer"}),
        modelWide({.name = knobs::cut,
                   .label = "Cut",
                   .help = "Adds an output of one bit, which is set if the score is above this.",
                   .form = Knob::Form::Real,
                   .fallback = std::string("none"),
                   .least = -1e18,
                   .most = 1e18,
                   .choices = {"none"},
                   .allowsAuto = false,
                   .configKey = "Cut"}),
        whole(knobs::reuse, "Reuse factor", "ReuseFactor", Hardware, 1, 1, mostReuse,
              "How often each multiplier is used. Higher saves multipliers and takes more cycles; the bits are the "
              "same."),
        whole(knobs::recurrentReuse, "Recurrent reuse factor", "RecurrentReuseFactor", Hardware, Automatic(), 1,
              mostReuse, "The reuse factor of the state's product. Auto follows the reuse factor."),
        underVerilog(
            "distributed",
            choice(knobs::strategy, "Strategy", "Strategy", Hardware, {"latency", "resource", "distributed"},
                   "Latency unrolls a layer with its weights built in. Resource loops over weights held in memory. "
                   "Distributed unrolls it into shared shifts and adds, with no DSP. The bits are the same.")),
        underVerilog(
            "all",
            orAll(whole(
                knobs::parallel, "Parallel positions", "ParallelizationFactor", Hardware, 1, 1, mostReuse,
                "The pixels or particles that a layer computes at once, each on a copy of its multipliers or adders. "
                "More take fewer cycles; the bits are the same."))),
        whole(knobs::fifoDepth, "FIFO depth", "FifoDepth", Hardware, Automatic(), 2, mostReuse,
              "The words of the FIFOs that a streamed layer reads. Auto is deep enough to rule out a deadlock."),
        modelWide(choice(knobs::ioType, "I/O type", "IOType", Hardware, {"parallel", "stream"},
                         "Parallel passes whole tensors on wires. Stream passes one pixel at a time through FIFOs, "
                         "which suits convolutions.")),
        modelWide({.name = knobs::part,
                   .label = "Part",
                   .help = "The FPGA that the design must fit.",
                   .form = Knob::Form::Text,
                   .affects = Hardware,
                   .fallback = std::string("xcvu13p-flga2577-2-e"),
                   .allowsAuto = false,
                   .configKey = "Part"}),
        modelWide({.name = knobs::clock,
                   .label = "Clock period",
                   .help = "The clock period in nanoseconds.",
                   .form = Knob::Form::Real,
                   .affects = Hardware,
                   .fallback = 5.0,
                   .least = 0.5,
                   .most = 1000,
                   .allowsAuto = false,
                   .configKey = "ClockPeriod"}),
        modelWide(choice(knobs::backend, "Back end", "Backend", Hardware, {"vitis", "vivado", "verilog"},
                         "What builds the hardware: Vitis HLS or the older Vivado HLS, whose report is estimated, or "
                         "Lutra's own Verilog, which is counted.")),
        modelWide(whole(knobs::cycles, "Pipeline cycles", "Cycles", Hardware, Automatic(), 0, 10000,
                        "The latency of the Verilog pipeline; with 0 it has no registers. Auto takes as few as the "
                        "clock allows.")),
    };
}

} // namespace

std::string_view knobMeantBy(std::string_view typed) {
    return typed == "backend" ? knobs::backend : typed;
}

const std::vector<Knob>& allKnobs() {
    static const std::vector<Knob> all = declareKnobs();
    return all;
}

} // namespace lutra
