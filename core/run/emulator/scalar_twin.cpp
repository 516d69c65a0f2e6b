#include "core/run/emulator/scalar_twin.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace primitives;
using Codes = std::vector<Wide>;

/// The number code * 2^-fraction. Its arithmetic is exact.
struct Number {
    Wide code = 0;
    int fraction = 0;

    Wide codeAt(int finerFraction) const { return shiftLeft(code, finerFraction - fraction); }
    Number operator-() const { return {-code, fraction}; }
    Number operator*(const Number& other) const { return {code * other.code, fraction + other.fraction}; }
    Number operator+(const Number& other) const {
        const int finer = std::max(fraction, other.fraction);
        return {codeAt(finer) + other.codeAt(finer), finer};
    }
    bool operator<(const Number& other) const { return (*this + -other).code < 0; }
};

Wide cast(const Number& number, const FixedType& type) {
    return castCode(number.code, number.fraction, type);
}

Number cast(const Number& number, const ElementTypes& types, int element) {
    const FixedType& type = types[element % types.size()];
    return {cast(number, type), type.fraction()};
}

/// The number that an accumulator of the type holds after summing the terms.
Number accumulate(const std::vector<Number>& terms, const FixedType& type) {
    Wide sum = 0;
    for (const Number& term : terms) {
        sum += alignCode(term.code, term.fraction, type.fraction(), type.rounding);
    }
    return {fitCode(sum, type), type.fraction()};
}

Number combine(Elementwise::Op op, const std::vector<Number>& x) {
    switch (op) {
    case Elementwise::Op::Add:
        return x[0] + x[1];
    case Elementwise::Op::Subtract:
        return x[0] + -x[1];
    case Elementwise::Op::Multiply:
        return x[0] * x[1];
    case Elementwise::Op::Maximum:
        return std::max(x[0], x[1]);
    case Elementwise::Op::Minimum:
        return std::min(x[0], x[1]);
    case Elementwise::Op::IfGreater:
        return x[1] < x[0] ? x[2] : x[3];
    case Elementwise::Op::Cast:
    case Elementwise::Op::Quantise:
        break;
    }
    return x[0];
}

Number reduce(Reduce::Op op, const std::vector<Number>& cells, const FixedType& type) {
    if (op == Reduce::Op::Max || op == Reduce::Op::Min) {
        const auto [least, greatest] = std::minmax_element(cells.begin(), cells.end());
        return {cast(op == Reduce::Op::Max ? *greatest : *least, type), type.fraction()};
    }
    Number sum{0, type.fraction()};
    if (type.overflow == Overflow::Wrap) {
        for (const Number& cell : cells) {
            sum.code = cast(sum + cell, type);
        }
    } else {
        sum = accumulate(cells, type);
    }
    if (op == Reduce::Op::Mean) {
        sum.code /= sizeOf(cells);
    }
    return sum;
}

class Twin {
public:
    Twin(const Plan& plan, SampleCodes& codes) : plan_(plan), program_(plan.program), codes_(codes) {}

    void run(const std::vector<Node>& nodes) {
        for (const Node& node : nodes) {
            if (node.output != noValue) {
                codes_[node.output].clear();
            }
            std::visit([&](const auto& primitive) { compute(primitive, node.output); }, node.primitive);
        }
    }

private:
    Number at(ValueId value, int element) const { return {codes_[value][element], plan_.typeOf(value).fraction()}; }

    /// Casts a number into the next element of a value.
    void append(ValueId out, const Number& number) { codes_[out].push_back(cast(number, plan_.typeOf(out))); }

    /// The terms with which the sum for one output element starts.
    std::vector<Number> biasTerms(ValueId bias, int element) const {
        return bias == noValue ? std::vector<Number>{} : std::vector{at(bias, element % program_.sizeOf(bias))};
    }

    void compute(const Elementwise& node, ValueId out) {
        std::vector<std::vector<int>> sources;
        for (const ValueId operand : node.operands) {
            sources.push_back(broadcastSources(program_.shapeOf(operand), program_.shapeOf(out)));
        }
        std::vector<Number> operands(sources.size());
        for (int element = 0; element < sizeOf(sources[0]); ++element) {
            for (int i = 0; i < sizeOf(operands); ++i) {
                operands[i] = at(node.operands[i], sources[i][element]);
            }
            const Number exact = combine(node.op, operands);
            append(out, node.each ? cast(exact, *node.each, element) : exact);
        }
    }

    void compute(const Contract& node, ValueId out) {
        const std::vector<int> pixels = windowSources(program_.shapeOf(node.input), node.window);
        const int cells = cellCount(node.window);
        const int channels = program_.shapeOf(node.input).back();
        const int filters = program_.shapeOf(node.weights).back();
        const int groupChannels = channels / node.groups;
        const int groupFilters = filters / node.groups;
        const FixedType& type = plan_.typeOf(node.accumulator);
        for (int first = 0, size = program_.sizeOf(out); first < size; first += filters) {
            // All sums of a pixel grow together, so that a large kernel is read in the order in which it lies.
            Codes sums(filters);
            for (int cell = 0; cell < cells; ++cell) {
                const int pixel = pixels[first / filters * cells + cell];
                for (int channel = 0; pixel >= 0 && channel < channels; ++channel) {
                    const int row = cell * groupChannels + channel % groupChannels;
                    const int firstFilter = channel / groupChannels * groupFilters;
                    for (int filter = firstFilter; filter < firstFilter + groupFilters; ++filter) {
                        const Number term =
                            at(node.input, pixel * channels + channel) * at(node.weights, row * filters + filter);
                        sums[filter] += alignCode(term.code, term.fraction, type.fraction(), type.rounding);
                    }
                }
            }
            for (int filter = 0; filter < filters; ++filter) {
                std::vector<Number> terms = biasTerms(node.bias, first + filter);
                terms.push_back({sums[filter], type.fraction()});
                append(out, accumulate(terms, type));
            }
        }
    }

    void compute(const MatMul& node, ValueId out) {
        const int rows = program_.shapeOf(node.left)[1];
        const int depth = program_.shapeOf(node.left)[2];
        const int columns = program_.shapeOf(node.right)[2];
        for (int element = 0, size = program_.sizeOf(out); element < size; ++element) {
            const int batch = element / columns / rows;
            std::vector<Number> terms = biasTerms(node.bias, element);
            for (int k = 0; k < depth; ++k) {
                terms.push_back(at(node.left, element / columns * depth + k) *
                                at(node.right, (batch * depth + k) * columns + element % columns));
            }
            append(out, accumulate(terms, plan_.typeOf(node.accumulator)));
        }
    }

    void compute(const Reduce& node, ValueId out) {
        const std::vector<int> pixels = windowSources(program_.shapeOf(node.input), node.window);
        const int cells = cellCount(node.window);
        const int channels = program_.shapeOf(node.input).back();
        for (int element = 0, size = program_.sizeOf(out); element < size; ++element) {
            std::vector<Number> inside;
            for (int cell = 0; cell < cells; ++cell) {
                if (const int pixel = pixels[element / channels * cells + cell]; pixel >= 0) {
                    inside.push_back(at(node.input, pixel * channels + element % channels));
                }
            }
            append(out, reduce(node.op, inside, plan_.typeOf(node.accumulator)));
        }
    }

    void compute(const Table& node, ValueId out) {
        for (const Wide code : codes_[node.input]) {
            append(out, at(node.entries, node.index.at(code, plan_.typeOf(node.input).fraction())));
        }
    }

    void compute(const Move& node, ValueId out) {
        for (const int source : moveSources(node, program_.shapeOf(node.input))) {
            codes_[out].push_back(source < 0 ? 0 : codes_[node.input][source]);
        }
    }

    void compute(const Concat& node, ValueId out) {
        const int outer = elementCount(program_.shapeOf(out), 0, node.axis);
        for (int slice = 0; slice < outer; ++slice) {
            for (const ValueId operand : node.operands) {
                const int length = program_.sizeOf(operand) / outer;
                for (int i = 0; i < length; ++i) {
                    append(out, at(operand, slice * length + i));
                }
            }
        }
    }

    void compute(const Gather& node, ValueId out) {
        const FixedType integer{maxWidth, maxWidth, true, Rounding::TrnZero, Overflow::Sat};
        const int count = program_.shapeOf(node.rows)[0];
        const int width = program_.shapeOf(node.rows)[1];
        for (int element = 0; element < sizeOf(codes_[node.input]); ++element) {
            const auto row = static_cast<int>(std::clamp<Wide>(cast(at(node.input, element), integer), 0, count - 1));
            for (int i = 0; i < width; ++i) {
                append(out, at(node.rows, row * width + i));
            }
        }
    }

    void compute(const Scan& node, ValueId out) {
        for (const Scan::State& state : node.states) {
            codes_[state.last] = state.initial == noValue ? Codes(program_.sizeOf(state.last)) : codes_[state.initial];
        }
        const int steps = program_.shapeOf(node.sequence)[0];
        const int stepSize = program_.sizeOf(node.step);
        for (int step = 0; step < steps; ++step) {
            const auto first =
                codes_[node.sequence].begin() + (node.readsBackwards ? steps - 1 - step : step) * stepSize;
            codes_[node.step].assign(first, first + stepSize);
            for (const Scan::State& state : node.states) {
                codes_[state.current] = codes_[state.last];
            }
            run(node.body);
            for (const Scan::State& state : node.states) {
                codes_[state.last] = codes_[state.next];
            }
            if (node.emitted != noValue) {
                const auto position = node.writesBackwards ? codes_[out].begin() : codes_[out].end();
                codes_[out].insert(position, codes_[node.emitted].begin(), codes_[node.emitted].end());
            }
        }
    }

    const Plan& plan_;
    const Program& program_;
    SampleCodes& codes_;
};

} // namespace

SampleCodes runScalarTwin(const Plan& plan, const std::vector<std::span<const double>>& inputs) {
    const Program& program = plan.program;
    SampleCodes codes(program.values.size());
    for (ValueId value = 0; value < sizeOf(codes); ++value) {
        if (program.isConstant(value)) {
            codes[value] = plan.codesOf(value);
        }
    }
    for (int input = 0; input < sizeOf(inputs); ++input) {
        const Port& port = program.inputs[input];
        codes[port.value].resize(inputs[input].size());
        for (int element = 0; element < sizeOf(inputs[input]); ++element) {
            codes[port.value][port.positionOf(element)] = castReal(inputs[input][element], plan.typeOf(port.value));
        }
    }
    Twin(plan, codes).run(program.nodes);
    return codes;
}

} // namespace lutra
