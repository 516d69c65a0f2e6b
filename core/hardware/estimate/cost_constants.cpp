#include "core/hardware/estimate/cost_constants.hpp"

#include <array>

namespace lutra {

std::span<const NamedConstant> namedConstants() {
    static constexpr std::array all{
        NamedConstant{"adder_delay", &CostConstants::adderDelay},
        NamedConstant{"saturating_adder_delay", &CostConstants::saturatingAdderDelay},
        NamedConstant{"select_delay", &CostConstants::selectDelay},
        NamedConstant{"cast_delay", &CostConstants::castDelay},
        NamedConstant{"dsp_delay", &CostConstants::dspDelay},
        NamedConstant{"fabric_multiply_delay", &CostConstants::fabricMultiplyDelay},
        NamedConstant{"memory_delay", &CostConstants::memoryDelay},
        NamedConstant{"series7_logic", &CostConstants::series7Logic},
        NamedConstant{"series7_dsp", &CostConstants::series7Dsp},
        NamedConstant{"chaining_loss", &CostConstants::chainingLoss},
        NamedConstant{"call_cycles", &CostConstants::callCycles},
        NamedConstant{"handover_cycles", &CostConstants::handoverCycles},
        NamedConstant{"loop_cycles", &CostConstants::loopCycles},
        NamedConstant{"window_cycles", &CostConstants::windowCycles},
        NamedConstant{"vitis_window_cycles", &CostConstants::vitisWindowCycles},
        NamedConstant{"step_cycles", &CostConstants::stepCycles},
        NamedConstant{"stream_cycles", &CostConstants::streamCycles},
        NamedConstant{"adder_lut_per_bit", &CostConstants::adderLutPerBit},
        NamedConstant{"adder_lut", &CostConstants::adderLut},
        NamedConstant{"vitis_logic", &CostConstants::vitisLogic},
        NamedConstant{"shift_add_lut_per_bit", &CostConstants::shiftAddLutPerBit},
        NamedConstant{"dsp_lut", &CostConstants::dspLut},
        NamedConstant{"fabric_lut_per_bit_pair", &CostConstants::fabricLutPerBitPair},
        NamedConstant{"sharing_lut_per_bit", &CostConstants::sharingLutPerBit},
        NamedConstant{"saturating_term_lut_per_bit", &CostConstants::saturatingTermLutPerBit},
        NamedConstant{"select_lut_per_bit", &CostConstants::selectLutPerBit},
        NamedConstant{"round_lut", &CostConstants::roundLut},
        NamedConstant{"saturate_lut_per_bit", &CostConstants::saturateLutPerBit},
        NamedConstant{"index_lut", &CostConstants::indexLut},
        NamedConstant{"stored_term_lut_per_bit", &CostConstants::storedTermLutPerBit},
        NamedConstant{"held_input_lut", &CostConstants::heldInputLut},
        NamedConstant{"window_input_lut", &CostConstants::windowInputLut},
        NamedConstant{"held_output_lut", &CostConstants::heldOutputLut},
        NamedConstant{"sum_choice_lut_per_bit", &CostConstants::sumChoiceLutPerBit},
        NamedConstant{"window_lut", &CostConstants::windowLut},
        NamedConstant{"pass_lut_per_bit", &CostConstants::passLutPerBit},
        NamedConstant{"state_lut_per_bit", &CostConstants::stateLutPerBit},
        NamedConstant{"sequence_lut_per_bit", &CostConstants::sequenceLutPerBit},
        NamedConstant{"task_lut", &CostConstants::taskLut},
        NamedConstant{"handshake_lut", &CostConstants::handshakeLut},
        NamedConstant{"fifo_lut", &CostConstants::fifoLut},
        NamedConstant{"vitis_fifo_lut", &CostConstants::vitisFifoLut},
        NamedConstant{"fifo_lut_per_bit", &CostConstants::fifoLutPerBit},
        NamedConstant{"tree_ff_per_bit", &CostConstants::treeFfPerBit},
        NamedConstant{"tree_ff_knee", &CostConstants::treeFfKnee},
        NamedConstant{"tree_ff_exponent", &CostConstants::treeFfExponent},
        NamedConstant{"shared_tree_ff", &CostConstants::sharedTreeFf},
        NamedConstant{"dsp_ff_per_bit", &CostConstants::dspFfPerBit},
        NamedConstant{"stage_ff_per_bit", &CostConstants::stageFfPerBit},
        NamedConstant{"saturating_term_ff_per_bit", &CostConstants::saturatingTermFfPerBit},
        NamedConstant{"stored_term_ff_per_bit", &CostConstants::storedTermFfPerBit},
        NamedConstant{"held_input_ff_per_bit", &CostConstants::heldInputFfPerBit},
        NamedConstant{"held_output_ff_per_bit", &CostConstants::heldOutputFfPerBit},
        NamedConstant{"window_ff_per_bit", &CostConstants::windowFfPerBit},
        NamedConstant{"pass_ff_per_bit", &CostConstants::passFfPerBit},
        NamedConstant{"state_ff_per_bit", &CostConstants::stateFfPerBit},
        NamedConstant{"fifo_ff", &CostConstants::fifoFf},
        NamedConstant{"vitis_fifo_ff", &CostConstants::vitisFifoFf},
        NamedConstant{"fifo_ff_per_bit", &CostConstants::fifoFfPerBit},
        NamedConstant{"vitis_table_copies", &CostConstants::vitisTableCopies},
    };
    static_assert(all.size() * sizeof(double) == sizeof(CostConstants), "every constant needs a name");
    return all;
}

} // namespace lutra
