#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/reductions.hpp"
#include "core/compile/lower/tables.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cfloat>

namespace lutra::lowering {
namespace {

/// Holds the exponential of a gap, and the reciprocal of a sum of them: both reach 1.
constexpr FixedType unitEntries{15, 1, false, Rounding::Rnd, Overflow::Sat};

class Softmax {
public:
    Softmax(const LayerContext& context, ValueId input, const std::vector<int>& axes)
        : context_(context), builder_(context.builder()), x_(input), axes_(axes), type_(builder_.typeOf(input)),
          classes_(extentOf(builder_.shapeOf(input), axes)) {}

    ValueId lower(const Typing& result) const {
        const std::string form = builder_.isExact()
                                     ? "precise"
                                     : context_.choice(knobs::softmaxForm, suitsStableForm() ? "stable" : "precise");
        if (form == "skip") {
            return builder_.apply(Op::Cast, {x_}, context_.resultLike(x_));
        }
        if (form == "argmax") {
            return firstMaximum(result);
        }
        const ValueId exponentials =
            form == "precise" ? preciseExponentials(gaps()) : leadingBitExponentials(form == "stable");
        const ValueId sum = sumOf(exponentials);
        const bool byLeadingBits = form == "stable" || (form == "latency" && context_.isSet("inv_inp"));
        const ValueId inverse =
            byLeadingBits ? leadingBitReciprocal(sum) : preciseReciprocal(sum, form == "precise" ? 1 : DBL_MIN);
        return builder_.apply(Op::Multiply, {exponentials, inverse}, result);
    }

    ValueId lowerLogarithm(const Typing& result) const {
        const ValueId gap = gaps();
        const TableRequest request = tableRequest(context_, TableFunction::Log, sumOf(preciseExponentials(gap)), {});
        const ValueId below = builder_.apply(Op::Add, {gap, logarithmicTable(context_, request, 1, classes_)});
        return builder_.apply(Op::Subtract, {context_.number(0), below}, result);
    }

private:
    /// hls4ml's form indexes its tables by the leading bits of whole types, which resolves only modest ranges.
    /// Where it does, it is preferred, because such a design gives the same bits in hls4ml.
    bool suitsStableForm() const {
        constexpr int mostClasses = 15;
        return context_.isSet("inv_inp") ||
               (type_.isSigned && type_.integer >= 4 && type_.integer <= 9 && type_.width >= type_.integer + 3 &&
                type_.width >= 10 && classes_ <= mostClasses);
    }

    Typing exponentialType() const { return context_.typing("exp_table", "exponential table"); }
    Typing reciprocalType() const { return context_.typing("inv_table", "reciprocal table"); }

    /// As hls4ml limits it. The automatic size resolves a sixteenth of a gap.
    int leadingBitsSize() const {
        const int size = context_.integer(knobs::tableSize, 1 << std::clamp(type_.integer + 3, 10, 12));
        return 1 << std::min({ceilLog2(size), type_.width, reciprocalType().type().value_or(unitEntries).width});
    }

    /// An explicit accumulator holds each exponential as well as their sum.
    Typing termType() const {
        const Typing accumulator = context_.accumulator();
        return accumulator.isExplicit() ? accumulator.as("exponential") : Typing{.role = "exponential"};
    }

    ValueId gaps(const Typing& typing = {.role = "gap"}) const {
        return builder_.apply(Op::Subtract, {reduceAxes(builder_, ReduceOp::Max, x_, axes_), x_}, typing);
    }

    ValueId sumOf(ValueId exponentials) const {
        return reduceAxes(builder_, ReduceOp::Sum, exponentials, axes_, context_.accumulator(), {.role = "sum"});
    }

    ValueId preciseExponentials(ValueId gap) const {
        constexpr double negligibleGap = 16;
        const int size = context_.integer(knobs::tableSize, defaultTableSize);
        return coveringTable(context_, {TableFunction::NegativeExp, gap, size, exponentialType(), termType()}, 0,
                             negligibleGap);
    }

    ValueId preciseReciprocal(ValueId sum, double least) const {
        const int size = context_.integer(knobs::tableSize, defaultTableSize);
        return logarithmicTable(
            context_, {TableFunction::Reciprocal, sum, size, reciprocalType(), {.role = "reciprocal"}}, least, DBL_MAX);
    }

    ValueId leadingBitExponentials(bool stable) const {
        const int size = leadingBitsSize();
        if (!stable) {
            constexpr FixedType wideEntries{32, 20, false, Rounding::Rnd, Overflow::Sat};
            return leadingBitsTable(context_,
                                    {TableFunction::Exp, x_, size, exponentialType().orElse(wideEntries), termType()});
        }
        // hls4ml lets the gap wrap, which makes the least likely class the most likely.
        const int signBits = type_.isSigned && type_.width > 1 ? 1 : 0;
        const FixedType gapType{type_.width - signBits, type_.integer - signBits, false, Rounding::Trn, Overflow::Sat};
        return leadingBitsTable(context_, {TableFunction::NegativeExp, gaps(Typing::given("gap", gapType)), size,
                                           exponentialType().orElse(unitEntries), termType()});
    }

    ValueId leadingBitReciprocal(ValueId sum) const {
        const int integer = bitLength(classes_);
        const FixedType sumType{integer + unitEntries.fraction(), integer, false, Rounding::Trn, Overflow::Sat};
        const ValueId index = builder_.apply(Op::Cast, {sum}, context_.typing("inv_inp", "sum").orElse(sumType));
        return leadingBitsTable(context_, {TableFunction::Reciprocal,
                                           index,
                                           leadingBitsSize(),
                                           reciprocalType().orElse(unitEntries),
                                           {.role = "reciprocal"}});
    }

    ValueId firstMaximum(const Typing& result) const {
        Shape shape(builder_.shapeOf(x_).size(), 1);
        for (const int axis : axes_) {
            shape[axis] = builder_.shapeOf(x_)[axis];
        }
        const std::vector<int> counting = countingTo(classes_);
        const ValueId positions = context_.fixedNumbers({shape, {counting.begin(), counting.end()}}, 32);
        const ValueId largest = reduceAxes(builder_, ReduceOp::Max, x_, axes_);
        const ValueId candidates =
            builder_.apply(Op::IfGreater, {largest, x_, context_.number(classes_, 32), positions});
        const ValueId first = reduceAxes(builder_, ReduceOp::Min, candidates, axes_);
        return builder_.apply(Op::IfGreater, {candidates, first, context_.number(0), context_.number(1)}, result);
    }

    const LayerContext& context_;
    ProgramBuilder& builder_;
    ValueId x_;
    const std::vector<int>& axes_;
    FixedType type_;
    int classes_;
};

} // namespace

ValueId applySoftmax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result) {
    return Softmax(context, input, axes).lower(result);
}

ValueId applyLogSoftmax(const LayerContext& context, ValueId input, const std::vector<int>& axes,
                        const Typing& result) {
    return Softmax(context, input, axes).lowerLogarithm(result);
}

} // namespace lutra::lowering
