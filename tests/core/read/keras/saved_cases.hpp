#pragma once

#include "core/read/containers/hdf5.hpp"
#include "core/read/data/array.hpp"
#include "core/read/model_source.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

/// Models that the real frameworks saved, with their answers: tests/fixtures/keras.
namespace lutra {

inline std::filesystem::path folderOf(const std::string& name) {
    return testing::fixture("keras/" + name);
}

/// Those of either HGQ, or all others.
inline std::vector<std::string> answeredCases(bool ofHgq) {
    std::vector<std::string> names;
    for (const std::filesystem::directory_entry& entry : std::filesystem::recursive_directory_iterator(folderOf(""))) {
        if (entry.path().filename() == "answers.h5") {
            names.push_back(std::filesystem::relative(entry.path().parent_path(), folderOf("")).generic_string());
        }
    }
    std::erase_if(names, [&](const std::string& name) { return name.starts_with("hgq") != ofHgq; });
    std::ranges::sort(names);
    return names;
}

inline Model importCase(const std::string& name) {
    const std::filesystem::path folder = folderOf(name);
    for (const char* file : {"model.h5", "model.keras", "model.json"}) {
        if (std::filesystem::exists(folder / file)) {
            return importModel(readModelSource(folder / file));
        }
    }
    return importModel(readModelSource(folder));
}

/// The inputs ("x") or outputs ("y") of a case.
inline std::vector<Array> arraysOf(const std::string& name, const std::string& prefix) {
    const Hdf5File file = Hdf5File::open(folderOf(name) / "answers.h5");
    std::vector<Array> arrays;
    for (int i = 0; file.hasDataSet(prefix + std::to_string(i)); ++i) {
        const Hdf5DataSet dataSet = file.describe(prefix + std::to_string(i));
        arrays.emplace_back(Shape(dataSet.shape.begin() + 1, dataSet.shape.end()), file.readNumbers(dataSet.path));
    }
    return arrays;
}

inline void expectClose(const Model& model, const std::vector<Array>& got, const std::vector<Array>& want,
                        double tolerance) {
    ASSERT_EQ(got.size(), want.size());
    for (std::size_t i = 0; i < want.size(); ++i) {
        SCOPED_TRACE(fmt::format("output {}, layer {}", i, model.layers[model.outputs[i].layer].name));
        ASSERT_EQ(got[i].sampleShape(), want[i].sampleShape());
        double scale = 0;
        double error = 0;
        for (std::size_t j = 0; j < want[i].doubles().size(); ++j) {
            const double difference = std::abs(got[i].doubles()[j] - want[i].doubles()[j]);
            scale = std::max(scale, std::abs(want[i].doubles()[j]));
            error = std::isnan(difference) ? HUGE_VAL : std::max(error, difference);
        }
        EXPECT_LE(error, tolerance * scale);
    }
}

inline std::string testNameOfCase(const ::testing::TestParamInfo<std::string>& test) {
    std::string name = test.param;
    std::ranges::replace(name, '/', '_');
    return name;
}

} // namespace lutra
