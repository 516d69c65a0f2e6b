#pragma once

#include "core/hardware/hls/code/symbols.hpp"

namespace lutra::hls {

/// A block of code that works on one of `trips` equal slices of its values, each in a flat array.
class SliceCode {
public:
    /// The counter of the slices in generated code.
    static constexpr const char* tripCounter = "trip";

    SliceCode(Symbols& symbols, CodeText& code, const Stage& stage, int trips)
        : symbols_(symbols), code_(code), stage_(stage), trips_(trips) {}

    Symbols& symbols() const { return symbols_; }
    const Program& program() const { return symbols_.program(); }
    CodeText& code() const { return code_; }
    const Stage& stage() const { return stage_; }
    int trips() const { return trips_; }
    bool isInMemory(ValueId value) const { return stage_.memories.contains(value); }
    /// Prints the pragma of the loop over the pixels of the node that computes this value.
    void writeLoopPragma(ValueId output);

    /// The elements of a value in one slice. A constant is never cut.
    int sizeOf(ValueId value) const;
    /// The index in the whole value of the slice's first element.
    std::string offsetOf(ValueId value);
    bool usesTripCounter() const { return usesTripCounter_; }

    /// Says that the value is, or is to be written to, an array that exists.
    void bind(ValueId value, std::string array) { arrays_[value] = std::move(array); }
    /// Says that an array holds the value, and copies it if the value is bound to another.
    void assign(ValueId value, const std::string& array);
    /// The array to write the value to, declared here unless it is bound.
    std::string destination(ValueId value);
    /// The array to read the value from. A constant is loaded into one.
    std::string source(ValueId value);
    /// Declares an array of registers of a value's type.
    void declareRegisters(ValueId typed, std::string_view name, int size);

    /// Opens a loop over the elements of the value's slice: unrolled over registers, and pipelined over a memory.
    void openElementLoop(ValueId value, std::string_view counter, int count);

private:
    void declare(ValueId typed, std::string_view name, int size);

    Symbols& symbols_;
    CodeText& code_;
    const Stage& stage_;
    int trips_;
    bool usesTripCounter_ = false;
    std::map<ValueId, std::string> arrays_;
};

/// The start of an array's declaration, which keeps a large one off the stack in C simulation.
std::string_view declarationStart(int size);

} // namespace lutra::hls
