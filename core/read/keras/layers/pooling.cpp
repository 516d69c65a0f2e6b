#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"
#include "core/read/keras/qkeras/weight_quantisers.hpp"

#include <numeric>

namespace lutra::keras {
namespace {

/// QKeras's pools multiply the sum by a quantised 1 / cells, which is the average times a correction.
Operands addPool(LayerCall& call, Operation pool, int cells) {
    const Value quantiser = call.option("average_quantizer");
    const double reciprocal = quantisedConstant(Tensor::scalar(1.0F / static_cast<float>(cells)), quantiser).values[0];
    if (quantiser.isNull() || reciprocal * cells == 1) {
        return call.add(std::move(pool), call.activation());
    }
    const Tensor correction = Tensor::scalar(reciprocal * cells);
    const Operand average = call.addStep("average", std::move(pool), {call.input()});
    call.note(fmt::format("Multiplies the sum of {} values by {}, its quantised reciprocal.", cells, reciprocal));
    return call.add(layers::Affine{{correction, exactTypeOf(correction, 32)}, {Tensor()}}, call.activation(),
                    {average});
}

template <layers::Pool::Kind kind>
Operands windowed(LayerCall& call) {
    const int rank = call.spatialRank();
    const Value size = call.option("pool_size");
    const Window window =
        call.window(size.extents(rank), call.option("strides").orElse(size).extents(rank), Shape(rank, 1));
    return addPool(call, layers::Pool{kind, window, call.channelsFirst()}, cellCount(window));
}

template <layers::Reduction::Kind kind>
Operands global(LayerCall& call) {
    std::vector<int> axes(call.spatialRank());
    std::iota(axes.begin(), axes.end(), call.firstSpatialAxis());
    const int cells = elementCount(call.inputShape(), axes.front(), axes.back() + 1);
    return addPool(call, layers::Reduction{kind, axes, call.option("keepdims").flag()}, cells);
}

} // namespace

LayerKinds poolingKinds() {
    constexpr std::string_view windowOptions = "pool_size strides padding data_format";
    constexpr std::string_view globalOptions = "data_format keepdims";
    constexpr std::string_view quantisers = "average_quantizer activation";
    return {
        {"MaxPooling1D MaxPooling2D MaxPooling3D", windowed<layers::Pool::Kind::Max>, windowOptions},
        {"AveragePooling1D AveragePooling2D AveragePooling3D QAveragePooling2D", windowed<layers::Pool::Kind::Average>,
         windowOptions, nullptr, quantisers},
        {"GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D", global<layers::Reduction::Kind::Max>,
         globalOptions},
        {"GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D QGlobalAveragePooling2D",
         global<layers::Reduction::Kind::Mean>, globalOptions, nullptr, quantisers},
    };
}

} // namespace lutra::keras
