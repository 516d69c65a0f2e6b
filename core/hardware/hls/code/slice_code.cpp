#include "core/hardware/hls/code/slice_code.hpp"

#include "core/hardware/schedule/slices.hpp"

namespace lutra::hls {
namespace {

constexpr int mostStackElements = 1024;

} // namespace

std::string_view declarationStart(int size) {
    return size > mostStackElements ? "LUTRA_LARGE " : "";
}

int SliceCode::sizeOf(ValueId value) const {
    return program().sizeOf(value) / (program().isConstant(value) ? 1 : trips_);
}

std::string SliceCode::offsetOf(ValueId value) {
    usesTripCounter_ = usesTripCounter_ || trips_ > 1;
    return times(trips_ > 1 ? tripCounter : "0", sizeOf(value));
}

void SliceCode::assign(ValueId value, const std::string& array) {
    if (const auto [bound, isNew] = arrays_.try_emplace(value, array); !isNew) {
        code_.line("lutra::copy<{}>({}, {});", sizeOf(value), array, bound->second);
    }
}

std::string SliceCode::destination(ValueId value) {
    if (const auto bound = arrays_.find(value); bound != arrays_.end()) {
        return bound->second;
    }
    const std::string& name = symbols_.name(value);
    if (isInMemory(value)) {
        declare(value, name, sizeOf(value));
        if (const int lanes = stage_.memories.at(value).lanes; lanes > 1) {
            code_.pragma("array_partition variable={} type=cyclic factor={}", name, lanes);
        }
    } else {
        declareRegisters(value, name, sizeOf(value));
    }
    return arrays_[value] = name;
}

std::string SliceCode::source(ValueId value) {
    if (program().isConstant(value) && !arrays_.contains(value)) {
        const std::string& name = arrays_[value] = symbols_.name(value, "values");
        declareRegisters(value, name, sizeOf(value));
        code_.line("lutra::load_row<{}>({}, 0, {});", sizeOf(value), symbols_.codes(value), name);
    }
    return arrays_.at(value);
}

void SliceCode::declare(ValueId typed, std::string_view name, int size) {
    code_.line("{}{} {}[{}];", declarationStart(size), symbols_.type(typed), name, size);
}

void SliceCode::declareRegisters(ValueId typed, std::string_view name, int size) {
    declare(typed, name, size);
    code_.pragma("array_partition variable={} type=complete", name);
}

void SliceCode::writeLoopPragma(ValueId output) {
    if (const auto loop = stage_.loops.find(output); loop == stage_.loops.end()) {
        code_.pragma("unroll");
    } else if (const std::optional<int> interval = loop->second.interval) {
        code_.pragma("pipeline II={}", *interval);
    } else {
        code_.pragma("pipeline off");
    }
}

void SliceCode::openElementLoop(ValueId value, std::string_view counter, int count) {
    code_.openLoop(counter, count);
    writeLoopPragma(value);
    if (const int pixel = pixelSizeOf(program(), value); isInMemory(value) && pixel > 1 && count % pixel == 0) {
        code_.pragma("unroll factor={}", pixel);
    }
}

} // namespace lutra::hls
