#pragma once

#include <span>
#include <string_view>

namespace lutra {

/// The constants of the structural model. The values here are round figures from which a fit starts, and toward which
/// it is drawn where the data say little. Estimates use the fitted ones in resources/estimator.
struct CostConstants {
    // Delays in ns, on UltraScale+.

    /// One level of a tree of 16-bit adders.
    double adderDelay = 0.7;
    /// One addition that saturates.
    double saturatingAdderDelay = 2;
    /// A comparison and the choice that follows it.
    double selectDelay = 0.9;
    /// Rounding, or saturating, a result.
    double castDelay = 0.5;
    /// A 16 x 16 multiply in a DSP block.
    double dspDelay = 2.5;
    /// The same in LUTs.
    double fabricMultiplyDelay = 2.5;
    /// Reading a table.
    double memoryDelay = 2;
    /// How many times slower logic is in 7 series.
    double series7Logic = 2.3;
    /// The same for a DSP block.
    double series7Dsp = 3;
    /// The time lost at the end of a cycle, as a share of an operator that does not fit into it.
    double chainingLoss = 0.4;

    // Cycles.

    /// Lost in one pipeline at the two ends of a function that takes more than a cycle.
    double callCycles = 0.5;
    /// From one stage to the next.
    double handoverCycles = 0.7;
    /// Entering and leaving the loop over the reuse factor.
    double loopCycles = 0.7;
    /// Shifting the window, for each pixel of a convolution that is not pipelined.
    double windowCycles = 4;
    /// The same for a product that is unrolled, which only Vitis HLS fails to pipeline.
    double vitisWindowCycles = 1;
    /// One step of a recurrent layer, beyond its arithmetic.
    double stepCycles = 3;
    /// Starting and ending a stage that loops over a stream.
    double streamCycles = 2;

    // LUTs.

    /// An adder.
    double adderLutPerBit = 1;
    /// Its carry logic.
    double adderLut = 3;
    /// How many times more Vitis HLS counts for adders and comparisons.
    double vitisLogic = 1.1;
    /// A product that is one addition.
    double shiftAddLutPerBit = 1;
    /// The logic around a DSP block.
    double dspLut = 3;
    /// A multiplier in LUTs, for each pair of operand bits.
    double fabricLutPerBitPair = 0.8;
    /// Choosing the operands of a product that shares its multiplier.
    double sharingLutPerBit = 0.4;
    /// A term that is rounded and saturated as it is added.
    double saturatingTermLutPerBit = 10;
    /// A comparison and choice.
    double selectLutPerBit = 1.8;
    /// Rounding a result.
    double roundLut = 25;
    /// Saturating a result.
    double saturateLutPerBit = 3;
    /// Working out and clamping a table's index.
    double indexLut = 130;
    /// Adding the product of one shared multiplier.
    double storedTermLutPerBit = 2;
    /// Holding one input through the loop over the reuse factor.
    double heldInputLut = 40;
    /// Choosing one input from a window's registers.
    double windowInputLut = 8;
    /// Holding one sum through that loop.
    double heldOutputLut = 35;
    /// A multiplier that serves several sums, for each sum that it could be told to pick.
    double sumChoiceLutPerBit = 0.35;
    /// The counters of a sliding window.
    double windowLut = 500;
    /// Choosing the inputs of each position from a tensor in registers.
    double passLutPerBit = 1;
    /// Holding and resetting a recurrent state.
    double stateLutPerBit = 15;
    /// Choosing one step of a sequence in registers.
    double sequenceLutPerBit = 4;
    /// The control of one stage.
    double taskLut = 50;
    /// Reading or writing one FIFO.
    double handshakeLut = 10;
    /// The control of a FIFO in Vivado HLS.
    double fifoLut = 28;
    /// The same in Vitis HLS.
    double vitisFifoLut = 50;
    /// The shift register of a shallow FIFO, or the bypass of a deep one.
    double fifoLutPerBit = 0.7;

    // Flip-flops.

    /// Pipeline registers of one adder of a tree, at a clock so fast that every level has them.
    double treeFfPerBit = 1.5;
    /// The share of a cycle that an adder takes when half of them are needed.
    double treeFfKnee = 0.4;
    /// How steeply they grow around that point.
    double treeFfExponent = 2.5;
    /// The share of them that remains if inputs come less often than every cycle.
    double sharedTreeFf = 0.7;
    /// Each further pipeline stage of a multiplier, for each operand bit.
    double dspFfPerBit = 1;
    /// A result, for each cycle that it takes.
    double stageFfPerBit = 1;
    /// A term that is rounded and saturated as it is added.
    double saturatingTermFfPerBit = 3;
    /// The operands and product of one shared multiplier.
    double storedTermFfPerBit = 1.5;
    /// One input that is held through the loop over the reuse factor.
    double heldInputFfPerBit = 2;
    /// One sum that is held through it.
    double heldOutputFfPerBit = 1.3;
    /// The registers of a sliding window.
    double windowFfPerBit = 1.5;
    /// The results of all positions, held in registers.
    double passFfPerBit = 2;
    /// A recurrent state and the gates that it feeds.
    double stateFfPerBit = 6;
    /// The control of a FIFO in Vivado HLS.
    double fifoFf = 6;
    /// The same in Vitis HLS.
    double vitisFifoFf = 60;
    /// The output register of a FIFO that is in block RAM, or made by Vitis HLS.
    double fifoFfPerBit = 1.5;

    // Block RAM.

    /// How many times more copies of a table Vitis HLS makes than two readers a copy need.
    double vitisTableCopies = 1.3;
};

struct NamedConstant {
    std::string_view name;
    double CostConstants::* member = nullptr;
};

std::span<const NamedConstant> namedConstants();

} // namespace lutra
