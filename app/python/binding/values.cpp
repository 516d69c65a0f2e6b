#include "app/python/binding/values.hpp"

#include <pybind11/stl.h>

namespace lutra::python {
namespace py = pybind11;
namespace {

/// A reference that a thread without the GIL may copy and drop.
std::shared_ptr<const py::object> sharedReference(py::object object) {
    return {new py::object(std::move(object)), [](const py::object* held) {
                const py::gil_scoped_acquire gil;
                delete held;
            }};
}

py::dtype dtypeOf(Array::Element element) {
    using enum Array::Element;
    const bool isSigned = element == Int64 || element == Int32 || element == Int16 || element == Int8;
    const char kind = element == Float64 || element == Float32 ? 'f' : isSigned ? 'i' : 'u';
    return py::dtype(fmt::format("{}{}", kind, bytesOf(element)));
}

py::object readOnly(const std::optional<Array>& array) {
    if (!array) {
        return py::none();
    }
    py::array view = toNumpy(*array);
    view.attr("setflags")(py::arg("write") = false);
    return view;
}

} // namespace

std::shared_ptr<const HeldArray> heldArrayOf(std::string npyHeader, const py::array& values) {
    if ((values.flags() & py::array::c_style) == 0) {
        throw py::value_error("the array is not contiguous");
    }
    const std::string_view bytes(static_cast<const char*>(values.data()), static_cast<std::size_t>(values.nbytes()));
    return std::make_shared<const HeldArray>(HeldArray{std::move(npyHeader), {bytes, sharedReference(values)}});
}

py::array toNumpy(const Array& array) {
    std::vector<py::ssize_t> shape(array.sampleShape().begin(), array.sampleShape().end());
    shape.insert(shape.begin(), static_cast<py::ssize_t>(array.samples()));
    const py::capsule owner(new Array(array), [](void* held) { delete static_cast<Array*>(held); });
    return {dtypeOf(array.element()), shape, array.data(), owner};
}

OwnMetric::Function metricFunctionOf(const py::function& function) {
    return [held = sharedReference(function)](const DataSet& data, const Array& output, const Array& floatOutput) {
        using namespace py::literals;
        const py::gil_scoped_acquire gil;
        py::list inputs;
        for (const Array& input : data.inputs) {
            inputs.append(readOnly(input));
        }
        return (*held)("output"_a = readOnly(output), "float_output"_a = readOnly(floatOutput), "inputs"_a = inputs,
                       "labels"_a = data.labels ? readOnly(data.labels->classes) : py::none(),
                       "targets"_a = readOnly(data.targets), "weights"_a = readOnly(data.eventWeights))
            .cast<double>();
    };
}

} // namespace lutra::python
