#include "core/compile/program/element_reads.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"

#include <stdexcept>

namespace lutra {

using namespace primitives;

ElementReads::ElementReads(const Program& program, const Node& node, bool onePixel) : program_(program), node_(node) {
    const auto broadcast = [&](const Elementwise& p) {
        for (const ValueId operand : p.operands) {
            sources_.push_back(broadcastSources(program.shapeOf(operand), program.shapeOf(node.output)));
        }
    };
    const auto slide = [&](const OneOf<Contract, Reduce> auto& p) {
        sources_ = {onePixel ? std::vector<int>(cellCount(p.window))
                             : windowSources(program.shapeOf(p.input), p.window)};
    };
    std::visit(Overloaded{broadcast, slide,
                          [&](const Move& p) { sources_ = {moveSources(p, program.shapeOf(p.input))}; },
                          [](const OneOf<MatMul, Table, Concat, Gather, Scan> auto&) {}},
               node.primitive);
}

std::span<const ElementPlace> ElementReads::of(int element) {
    reads_.clear();
    const auto copy = [&](const Move& p) {
        if (const int source = sources_[0][element]; source >= 0) {
            reads_.push_back({p.input, source});
        }
    };
    std::visit(
        Overloaded{[&](const OneOf<Elementwise, Contract, MatMul, Reduce, Concat> auto& p) { list(p, element); }, copy,
                   [&](const Table& p) { reads_.push_back({p.input, element}); },
                   [&](const Gather& p) { reads_.push_back({p.input, element / program_.shapeOf(p.rows).back()}); },
                   [](const Scan&) { throw std::logic_error("a scan reads through its body"); }},
        node_.primitive);
    return reads_;
}

void ElementReads::list(const Elementwise& node, int element) {
    for (int i = 0; i < sizeOf(node.operands); ++i) {
        reads_.push_back({node.operands[i], sources_[i][element]});
    }
}

void ElementReads::list(const Contract& node, int element) {
    const int cells = cellCount(node.window);
    const int channels = program_.shapeOf(node.input).back();
    const int filters = program_.shapeOf(node.weights).back();
    const int groupChannels = channels / node.groups;
    const int filter = element % filters;
    const int firstChannel = filter / (filters / node.groups) * groupChannels;
    for (int cell = 0; cell < cells; ++cell) {
        const int pixel = sources_[0][element / filters * cells + cell];
        for (int channel = 0; pixel >= 0 && channel < groupChannels; ++channel) {
            reads_.push_back({node.input, pixel * channels + firstChannel + channel});
            reads_.push_back({node.weights, (cell * groupChannels + channel) * filters + filter});
        }
    }
}

void ElementReads::list(const MatMul& node, int element) {
    const int rows = program_.shapeOf(node.left)[1];
    const int depth = program_.shapeOf(node.left)[2];
    const int columns = program_.shapeOf(node.right)[2];
    const int batch = element / columns / rows;
    for (int k = 0; k < depth; ++k) {
        reads_.push_back({node.left, element / columns * depth + k});
        reads_.push_back({node.right, (batch * depth + k) * columns + element % columns});
    }
}

void ElementReads::list(const Reduce& node, int element) {
    const int cells = cellCount(node.window);
    const int channels = program_.shapeOf(node.input).back();
    for (int cell = 0; cell < cells; ++cell) {
        if (const int pixel = sources_[0][element / channels * cells + cell]; pixel >= 0) {
            reads_.push_back({node.input, pixel * channels + element % channels});
        }
    }
}

void ElementReads::list(const Concat& node, int element) {
    const int slices = elementCount(program_.shapeOf(node_.output), 0, node.axis);
    const int sliceLength = program_.sizeOf(node_.output) / slices;
    int position = element % sliceLength;
    for (const ValueId operand : node.operands) {
        const int length = program_.sizeOf(operand) / slices;
        if (position < length) {
            reads_.push_back({operand, element / sliceLength * length + position});
            return;
        }
        position -= length;
    }
}

} // namespace lutra
