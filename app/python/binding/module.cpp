// The module lutra._core; lutra/_core.pyi describes it.

#include "app/python/binding/call.hpp"
#include "app/python/binding/values.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/records.hpp"
#include "core/workbench/outputs.hpp"

#include <pybind11/stl.h>

#include <algorithm>
#include <numeric>

namespace lutra::python {
namespace py = pybind11;
namespace {

using WithoutGil = py::call_guard<py::gil_scoped_release>;
using NamedBytes = std::vector<std::pair<std::string, std::string>>;

/// Names come from users' files, and need not be UTF-8.
py::str textOf(const std::string& bytes) {
    return py::bytes(bytes).attr("decode")("utf-8", "replace");
}

std::vector<py::str> textsOf(const std::vector<std::string>& all) {
    std::vector<py::str> texts;
    std::ranges::transform(all, std::back_inserter(texts), textOf);
    return texts;
}

ModelSource modelSourceOf(NamedBytes files) {
    ModelSource source;
    for (auto& [name, bytes] : files) {
        source.files.push_back({std::move(name), std::move(bytes)});
    }
    return source;
}

std::vector<py::str> inputNamesOf(const Workbench& bench) {
    std::vector<std::string> names;
    for (const LayerId input : bench.model().inputs) {
        names.push_back(bench.model().layers[input].name);
    }
    return textsOf(names);
}

Design withoutSetting(Design design, const std::string& layer, const std::string& knob) {
    design.erase(Scope::layer(layer), knob);
    return design;
}

Design settledLike(Design design, const Design& other) {
    design.settleLike(other);
    return design;
}

std::vector<py::str> knobsOfLayer(const Design& design, const std::string& layer) {
    std::vector<std::string> knobs;
    for (const auto& [key, value] : design.entries()) {
        if (key.scope == Scope::layer(layer)) {
            knobs.push_back(key.knob);
        }
    }
    return textsOf(knobs);
}

void saveDesign(const Design& design, const std::string& path, const Workbench& source) {
    checkOutputFile(path, filesInUse(source));
    writeFileAtomically(path, toConfigText(design, syntaxOf(path)));
}

/// The design as a file would keep it: some locks last for one command only.
Design withLastingLocks(Design design) {
    for (const Design::Key& key : std::set(design.locks())) {
        if (!isLockable(key)) {
            design.unlock(key.scope, key.knob);
        }
    }
    return design;
}

std::vector<int> frontOver(const std::vector<std::pair<std::vector<double>, bool>>& columns) {
    std::vector<Objective> objectives;
    for (const auto& [values, higherIsBetter] : columns) {
        objectives.push_back({values, higherIsBetter});
    }
    std::vector<int> rows(columns.at(0).first.size());
    std::iota(rows.begin(), rows.end(), 0);
    return paretoFront(objectives, std::move(rows));
}

void bindErrors(py::module_& module) {
    static const py::handle error = py::exception<Error>(module, "Error").release();
    static const py::handle usage =
        py::exception<cli::UsageError>(module, "UsageError", py::make_tuple(error, py::handle(PyExc_ValueError)))
            .release();
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const cli::UsageError& caught) {
            py::set_error(usage, textOf(caught.what()));
        } catch (const py::builtin_exception&) {
            throw;
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception& caught) {
            py::set_error(error, textOf(caught.what()));
        }
    });
}

void bindDeclarations(py::module_& module) {
    py::class_<cli::Option>(module, "Option")
        .def_readonly("name", &cli::Option::name)
        .def_readonly("value", &cli::Option::value)
        .def_readonly("help", &cli::Option::help)
        .def_readonly("required", &cli::Option::required)
        .def_readonly("repeats", &cli::Option::repeats)
        .def_readonly("group", &cli::Option::group);
    py::class_<cli::Command>(module, "Command")
        .def_readonly("name", &cli::Command::name)
        .def_readonly("options", &cli::Command::options);
    module.def("commands", commands);
    module.def("metric_directions", [] {
        std::map<std::string, bool> directions;
        for (const Metric& metric : allMetrics()) {
            directions[metric.id] = metric.higherIsBetter;
        }
        return directions;
    });
}

void bindValues(py::module_& module) {
    py::class_<Workbench>(module, "Source")
        .def_static(
            "open", [](const std::string& path, const std::string& weights) { return Workbench::open(path, weights); },
            WithoutGil())
        .def_static(
            "of_files",
            [](NamedBytes files) { return Workbench(modelSourceOf(std::move(files)), Workbench::Use::OneDesign); },
            WithoutGil())
        .def_property_readonly("is_project", [](const Workbench& bench) { return bench.project() != nullptr; })
        .def_property_readonly("notices", [](const Workbench& bench) { return textsOf(bench.model().notices); })
        .def_property_readonly("design", [](const Workbench& bench) { return bench.design(); })
        .def_property_readonly("model_number", [](const Workbench& bench) { return bench.state().model; })
        .def_property_readonly("input_rank",
                               [](const Workbench& bench) { return bench.model().inputShapes().front().size(); })
        .def_property_readonly("inputs", inputNamesOf);
    py::class_<Design>(module, "Design")
        .def_property_readonly("key", [](const Design& design) { return toHex(hashOf(design)); })
        .def_property_readonly("retrained", &Design::isRetrained)
        .def("text", [](const Design& design) { return textOf(toConfigText(design)); })
        .def("without", withoutSetting)
        .def("settled_like", settledLike)
        .def("knobs_of", knobsOfLayer)
        .def("save", saveDesign, WithoutGil());
    py::class_<OwnMetric, std::shared_ptr<OwnMetric>>(module, "OwnMetric")
        .def(py::init([](const std::string& name, bool higherIsBetter, const py::function& function) {
            return std::make_shared<OwnMetric>(name, higherIsBetter, metricFunctionOf(function));
        }))
        .def_property_readonly("id", [](const OwnMetric& own) { return own.metric.id; });
}

void bindHandover(py::module_& module) {
    using cli::Handover;
    py::class_<Handover>(module, "Handover")
        .def(py::init())
        .def_readwrite("source", &Handover::source)
        .def_readwrite("design", &Handover::design)
        .def_readwrite("wants_arrays", &Handover::wantsArrays)
        .def_readwrite("project_model", &Handover::projectModel)
        .def_readwrite("settled_rows", &Handover::settledRows)
        .def_readonly("settled_design", &Handover::settledDesign)
        .def("add_array", [](Handover& self, const std::string& name, std::string header,
                             const py::array& values) { self.arrays[name] = heldArrayOf(std::move(header), values); })
        .def("add_config",
             [](Handover& self, const std::string& name, std::string text) { self.configs[name] = std::move(text); })
        .def("add_model", [](Handover& self, const std::string& name,
                             const Workbench& model) { self.models[name] = model.modelSource(); })
        .def("add_metric", [](Handover& self, const std::shared_ptr<OwnMetric>& own) { self.metrics.push_back(own); })
        .def_property_readonly("made_design",
                               [](const Handover& self) {
                                   return self.madeDesign ? std::optional(withLastingLocks(*self.madeDesign))
                                                          : std::nullopt;
                               })
        .def_property_readonly("made_arrays", [](const Handover& self) {
            py::list arrays;
            for (const NamedArray& made : self.madeArrays) {
                arrays.append(py::make_tuple(textOf(made.name), toNumpy(made.array)));
            }
            return arrays;
        });
}

void bindCall(py::module_& module) {
    py::class_<Call>(module, "Call")
        .def(py::init<std::string, std::map<std::string, std::vector<std::string>>, cli::Handover&>(),
             py::keep_alive<1, 4>())
        .def("run", &Call::run, WithoutGil())
        .def("stop", &Call::stop, WithoutGil())
        .def("progress", &Call::progress)
        .def("output", [](const Call& call) { return textOf(call.output()); })
        .def("take_messages", [](Call& call) {
            py::list messages;
            for (const Call::Message& message : call.takeMessages()) {
                messages.append(py::make_tuple(message.isNotice, textOf(message.text)));
            }
            return messages;
        });
}

} // namespace
} // namespace lutra::python

PYBIND11_MODULE(_core, module) {
    using namespace lutra::python;
    module.attr("version") = LUTRA_VERSION;
    module.def("did_you_mean", lutra::didYouMean);
    module.def("pareto_front", frontOver);
    bindErrors(module);
    bindDeclarations(module);
    bindValues(module);
    bindHandover(module);
    bindCall(module);
}
