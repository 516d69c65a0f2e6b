#include "core/workbench/trigger.hpp"

#include "core/base/text.hpp"
#include "core/read/data/columns/named_columns.hpp"
#include "core/read/data/sheet.hpp"
#include "core/workbench/projects.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr std::string_view inputWord = "input ";

long long inputValuesOf(const DataSet& data) {
    long long count = 0;
    for (const Array& input : data.inputs) {
        count += input.sampleSize();
    }
    return count;
}

/// `number` counts from 1, through all inputs.
std::vector<double> valuesOfInput(const DataSet& data, long long number) {
    if (number < 1 || number > inputValuesOf(data)) {
        fail("there is no input {}; the model gets {} values, which count from 1", number, inputValuesOf(data));
    }
    auto input = data.inputs.begin();
    for (; number > input->sampleSize(); ++input) {
        number -= input->sampleSize();
    }
    std::vector<double> sample(input->sampleSize());
    std::vector<double> values(data.samples());
    for (std::size_t row = 0; row < values.size(); ++row) {
        input->read(row, 1, sample.data());
        values[row] = sample[number - 1];
    }
    return values;
}

} // namespace

TriggerReport reportTrigger(const Workbench& bench, const Job& job) {
    bench.requireData();
    return reportTrigger(*bench.evaluator(), bench.design(), job);
}

double cutAtWorkingPoint(const Workbench& bench, const Job& job) {
    if (bench.requireData().output != 0 || elementCount(bench.model().outputShapes().front()) != 1) {
        fail("a cut needs a single score; add an anomaly score to the design first");
    }
    const double threshold = reportTrigger(bench, job).signalReports.back().cuts[1].passing.threshold;
    if (!std::isfinite(threshold)) {
        fail("no threshold on this design's scores gives the working point");
    }
    return threshold;
}

Notices cutNotices(const Workbench& bench, const Job& job) {
    if (!bench.model().score || !bench.model().score->cut || !bench.data() || !bench.data()->labels) {
        return {};
    }
    try {
        const std::optional<std::string> excess = excessOfCut(reportTrigger(bench, job));
        return excess ? Notices{*excess} : Notices();
    } catch (const Error& error) {
        return {fmt::format("the cut's rate could not be checked: {}", error.what())};
    }
}

std::vector<std::string> turnOnColumns(const Workbench& bench, const Job& job) {
    constexpr long long mostInputsOffered = 256;
    const long long inputs = std::min(inputValuesOf(bench.requireData()), mostInputsOffered);
    std::vector<std::string> names;
    withDataFiles(bench, bench.state().data.value(),
                  [&](const DataSource& files) { names = columnNamesOf(files, job); });
    for (long long number = 1; number <= inputs; ++number) {
        names.push_back(fmt::format("{}{}", inputWord, number));
    }
    return names;
}

std::vector<double> turnOnValues(const Workbench& bench, const ArraySource& column, const Job& job) {
    const DataSet& data = bench.requireData();
    if (std::error_code ignored; column.held || std::filesystem::is_regular_file(column.path, ignored)) {
        return readSingleColumn(column, job);
    }
    const std::string name(trimmed(toString(column)));
    if (const auto number =
            lowered(name).starts_with(inputWord) ? parseInteger(name.substr(inputWord.size())) : std::nullopt) {
        return valuesOfInput(data, *number);
    }
    std::vector<double> values;
    withDataFiles(bench, bench.state().data.value(),
                  [&](const DataSource& files) { values = readNamedColumn(files, name, job); });
    return values;
}

TurnOn turnOnOf(const Workbench& bench, const TriggerReport& report, const std::string& column,
                const std::vector<double>& values, const Binning& binning, const Job& job) {
    TurnOn turnOn =
        naming(column, [&] { return turnOnAlong(values, binning, report, *bench.evaluator(), bench.design(), job); });
    turnOn.column = column;
    return turnOn;
}

} // namespace lutra
