#include "core/run/block/input_reader.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// This many samples fill one cache line of a row, and are few enough streams for the processor to read ahead.
constexpr int groupSamples = 8;
constexpr std::size_t shortSample = 64;

class InputReader {
public:
    InputReader(RoutineBuilder& builder, int input, const Slot& rows)
        : input_(input), port_(builder.program().inputs[input]), rows_(rows),
          converted_(
              builder.scratch(ceilDivide(rows.rows, std::max(builder.lanes() / groupSamples, 1)), sizeof(double))) {}

    void operator()(Workspace& workspace) const {
        const Array& array = (*workspace.inputs)[input_];
        if (workspace.lanes == 1) {
            auto* sample = workspace.at<double>(converted_);
            array.read(workspace.block, 1, sample);
            for (int element = 0; element < rows_.rows; ++element) {
                *workspace.at<double>(rows_, port_.positionOf(element)) = sample[element];
            }
            return;
        }
        const bool isFollowed = (workspace.block + 2) * blockSamples <= array.samples();
        for (int lane = 0; lane < blockSamples; lane += groupSamples) {
            // Spare lanes repeat the last sample.
            const int firstInBlock = std::min(lane, workspace.samples - 1);
            const int count = std::min(groupSamples, workspace.samples - firstInBlock);
            const std::size_t first = workspace.block * blockSamples + firstInBlock;
            double* out = workspace.at<double>(rows_) + lane;
            if (array.element() == Array::Element::Float32) {
                transpose(static_cast<const float*>(array.data()) + first * rows_.rows, count, out, isFollowed);
            } else if (array.element() == Array::Element::Float64) {
                transpose(static_cast<const double*>(array.data()) + first * rows_.rows, count, out, isFollowed);
            } else {
                array.read(first, count, workspace.at<double>(converted_));
                transpose(workspace.at<double>(converted_), count, out);
            }
        }
    }

private:
    /// With `isFollowed`, the same group of the next block lies behind the samples.
    template <typename Number>
    void transpose(const Number* samples, int count, double* __restrict out, bool isFollowed = false) const {
        const std::size_t size = rows_.rows;
        std::array<const Number*, groupSamples> streams;
        for (int i = 0; i < groupSamples; ++i) {
            streams[i] = samples + std::min(i, count - 1) * size;
        }
        // Short samples are read across, in a pattern that the processor does not foresee.
        const bool fetchesAhead = size <= shortSample && isFollowed;
        for (int element = 0; element < rows_.rows; ++element) {
            if (fetchesAhead) {
                __builtin_prefetch(samples + blockSamples * size + element * groupSamples);
            }
            double* line = out + static_cast<std::size_t>(port_.positionOf(element)) * blockSamples;
#pragma GCC unroll 8
            for (int i = 0; i < groupSamples; ++i) {
                line[i] = streams[i][element];
            }
        }
    }

    int input_;
    const Port& port_;
    Slot rows_;
    /// A group of samples of any other kind of element, as doubles.
    Slot converted_;
};

} // namespace

Step makeInputReader(RoutineBuilder& builder, int input, const Slot& rows) {
    return InputReader(builder, input, rows);
}

} // namespace lutra
