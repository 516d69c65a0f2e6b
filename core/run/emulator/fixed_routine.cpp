#include "core/run/emulator/fixed_routine.hpp"

#include "core/base/utility.hpp"

#include <stdexcept>

namespace lutra {
namespace {

class FixedBuilder final : public RoutineBuilder {
public:
    FixedBuilder(const Plan& plan, RoutineOptions options, std::vector<SurveySlot>* tallies)
        : RoutineBuilder(plan.program, std::move(options)), plan_(plan), tallies_(tallies) {}

private:
    int laneBytesOf(ValueId value) const override { return bytesOf(storageLane(plan_.typeOf(value))); }
    bool canFuse(const Node& node, ValueId operand) const override { return onlyCasts(plan_, node, operand); }
    Step fillConstant(ValueId constant, const Slot& slot) override { return fillRows(slot, plan_.codesOf(constant)); }

    Step readInput(int input) override {
        StepWriter writer(*this, plan_, program().inputs[input].value, {}, nullptr);
        writeInputSteps(writer, input);
        return writer.finish();
    }

    Step compute(Group group) override {
        StepWriter writer(*this, plan_, group.front()->output, group.subspan(1), tallies_);
        std::visit(Overloaded{[&](const Arithmetic auto& node) { writeSteps(writer, node); },
                              [](const OneOf<primitives::Move, primitives::Scan> auto&) {
                                  throw std::logic_error("a copy has no arithmetic");
                              }},
                   group.front()->primitive);
        return writer.finish();
    }

    Step convertOutput(ValueId value, Slot& reals) override {
        const Slot codes = slotOf(value);
        reals = reserve(codes.rows, sizeof(double));
        return [toReals = laneKernels(laneOf(codes), codes.lanes).toReals, step = plan_.typeOf(value).step(), codes,
                reals](Workspace& workspace) {
            toReals(workspace.at(codes), codes.rows, step, workspace.at<double>(reals));
        };
    }

    const Plan& plan_;
    std::vector<SurveySlot>* tallies_;
};

} // namespace

Routine makeFixedRoutine(const Plan& plan, RoutineOptions options, std::vector<SurveySlot>* tallies) {
    return FixedBuilder(plan, std::move(options), tallies).build();
}

} // namespace lutra
