// Reads the parts of a data source, and puts their samples in a row.

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/class_names.hpp"
#include "core/read/data/joined_arrays.hpp"
#include "core/read/data/model_inputs.hpp"
#include "core/read/data/several_files.hpp"
#include "core/read/data/source_reader.hpp"
#include "core/read/data/truth.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// One part, with its inputs fitted to the model.
struct ReadPart {
    DataSource source;
    DataSet data;
    std::optional<Sheet> labels;
    std::optional<Sheet> targets;
    /// For each input, the names of its columns.
    std::vector<std::vector<std::string>> features;

    std::string name() const { return source.inputs.front().path.string(); }
};

std::optional<Array> weightsOf(const ReadPart& part, const std::optional<Sheet>& sheet) {
    const std::size_t samples = part.data.samples();
    const double factor = part.source.fileWeight;
    if (!std::isfinite(factor)) {
        fail("{}: the file's weight is not a finite number", part.name());
    }
    if (!sheet) {
        return factor == 1 ? std::nullopt : std::optional(Array({}, std::vector(samples, factor)));
    }
    if (sheet->numbers.sampleSize() != 1) {
        fail("{0}: event weights are one number for each sample, but it has the shape {1}; name their column, as in "
             "{0}:{2}",
             sheet->name, sheet->shapeText(), sheet->columns());
    }
    sheet->requireNumbers();
    if (sheet->rows() != samples) {
        fail("{}: it has {} event weights, but the inputs have {} samples", sheet->name, sheet->rows(), samples);
    }
    std::vector<double> weights = sheet->numbers.toVector();
    std::ranges::transform(weights, weights.begin(), [&](double weight) { return weight * factor; });
    return Array({}, std::move(weights));
}

Sheet sheetOfFileLabel(const ReadPart& part) {
    const std::string& label = part.source.fileLabel;
    const std::optional<double> number = parseReal(label);
    Sheet sheet{.name = part.name(), .numbers = Array({}, std::vector(part.data.samples(), number.value_or(NAN)))};
    if (!number) {
        sheet.words[0].assign(sheet.rows(), label);
    }
    return sheet;
}

ReadPart readPart(const DataSource& source, const Model& model, const Job& job,
                  const std::shared_ptr<ColumnReader>& reader) {
    requireInputCount(model, source.inputs.size());
    ReadPart part{source};
    if (source.labels && !source.fileLabel.empty()) {
        fail("{}: it is given both labels and one label for the whole file; give one of the two", part.name());
    }
    SourceSheets sheets = readSheets(source, model, job, reader);
    part.data = fittedInputs(sheets.inputs, model);
    part.data.eventWeights = weightsOf(part, sheets.eventWeights);
    part.data.notices = std::move(sheets.notices);
    part.labels = source.fileLabel.empty() ? std::move(sheets.labels) : sheetOfFileLabel(part);
    part.targets = std::move(sheets.targets);
    std::ranges::transform(sheets.inputs, std::back_inserter(part.features), &Sheet::columnNames);
    return part;
}

/// A range, or no selector at all, takes columns in each file's own order.
void requireSameFeatures(const ReadPart& first, const ReadPart& part) {
    for (std::size_t input = 0; input < first.features.size(); ++input) {
        const std::vector<std::string>& wanted = first.features[input];
        const std::vector<std::string>& given = part.features[input];
        const auto [own, other] = std::ranges::mismatch(given, wanted);
        if (own != given.end() && other != wanted.end() &&
            first.source.inputs[input].selector == part.source.inputs[input].selector) {
            fail("{}: it has the column '{}' where {} has '{}'; list the columns by name",
                 part.source.inputs[input].path.string(), excerpt(*own), first.source.inputs[input].path.string(),
                 excerpt(*other));
        }
    }
}

/// Checks a part's labels or targets while a message can still name their file and line.
void prepareForJoining(Sheet& sheet, const Sheet& first, std::size_t samples) {
    if (sheet.numbers.sampleSize() == 1 && sheet.words.contains(0)) {
        std::vector<std::string>& words = sheet.words[0];
        const std::size_t heading = headingRows(sheet, samples);
        words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(heading));
        sheet.numbers = sheet.numbers.slice(heading, words.size());
    } else {
        sheet.requireNumbers();
    }
    if (sheet.rows() != samples) {
        fail("{}: it has {} rows, but the inputs have {} samples", sheet.name, sheet.rows(), samples);
    }
    const bool areNamed = sheet.columns() > 1 && !sheet.columnNames.empty() && !first.columnNames.empty();
    if (!canReshape(sheet.numbers.sampleShape(), first.numbers.sampleShape()) ||
        (areNamed && sheet.columnNames != first.columnNames)) {
        fail("{}: its columns are not those of {}; all files must give them alike", sheet.name, first.name);
    }
}

void appendWords(std::vector<std::string>& words, Sheet& sheet) {
    if (sheet.words.contains(0)) {
        std::ranges::move(sheet.words.extract(0).mapped(), std::back_inserter(words));
        return;
    }
    for (const double number : sheet.numbers.toVector()) {
        words.push_back(fmt::format("{}", number));
    }
}

std::optional<Sheet> joinedTruth(std::vector<ReadPart>& parts, std::optional<Sheet> ReadPart::* member,
                                 std::string_view what) {
    const auto has = [&](const ReadPart& part) { return (part.*member).has_value(); };
    const auto with = std::ranges::find_if(parts, has);
    if (with == parts.end() || parts.size() == 1) {
        return std::move(parts.front().*member);
    }
    if (const auto without = std::ranges::find_if_not(parts, has); without != parts.end()) {
        fail("{}: it has no {}, but {} has; give them for every file", without->name(), what, with->name());
    }
    const Sheet& first = *(parts.front().*member);
    std::vector<std::string> names;
    std::size_t samples = 0;
    for (ReadPart& part : parts) {
        prepareForJoining(*(part.*member), first, part.data.samples());
        names.push_back((part.*member)->name);
        samples += part.data.samples();
    }
    Sheet whole{.name = firstFewOf(std::move(names)), .columnNames = first.columnNames};
    if (std::ranges::any_of(parts, [&](const ReadPart& part) { return (part.*member)->words.contains(0); })) {
        whole.words[0].reserve(samples);
        std::ranges::for_each(parts, [&](ReadPart& part) { appendWords(whole.words[0], *(part.*member)); });
    }
    std::vector<Array> arrays;
    for (ReadPart& part : parts) {
        arrays.push_back(std::move((part.*member)->numbers));
    }
    whole.numbers = joined(std::move(arrays));
    return whole;
}

/// The inputs are moved out of the parts, so that their memory can be given back.
DataSet joinedSamples(std::vector<ReadPart>& parts) {
    constexpr std::size_t mostFilesNoted = 5;
    const bool isWeighted =
        std::ranges::any_of(parts, [](const ReadPart& part) { return part.data.eventWeights.has_value(); });
    DataSet data;
    std::vector<std::vector<Array>> inputs(parts.front().data.inputs.size());
    std::vector<Array> weights;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        DataSet part = std::move(parts[index].data);
        if (isWeighted) {
            weights.push_back(part.eventWeights ? *part.eventWeights : Array({}, std::vector(part.samples(), 1.0)));
        }
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            inputs[input].push_back(std::move(part.inputs[input]));
        }
        if (index < mostFilesNoted) {
            std::ranges::move(part.notices, std::back_inserter(data.notices));
        }
    }
    for (std::vector<Array>& arrays : inputs) {
        data.inputs.push_back(joined(std::move(arrays)));
    }
    if (isWeighted) {
        data.eventWeights = joined(std::move(weights));
    }
    return data;
}

} // namespace

SamplesAndTruth readSamples(const DataSource& source, const Model& model, const Job& job) {
    Truth truth{.classNames = source.classNames, .output = source.output};
    if (source.inputs.empty()) {
        return {{.inputs = randomInputs(model, source.random)}, std::move(truth)};
    }
    const auto reader = std::make_shared<ColumnReader>();
    const double share = 1 / static_cast<double>(source.more.size() + 1);
    std::vector<ReadPart> parts;
    for (const DataSource& part : partsOf(source)) {
        const double done = sizeOf(parts) * share;
        job.throwIfStopped();
        job.report(done);
        parts.push_back(readPart(part, model, job.part(done, done + share), reader));
        requireSameFeatures(parts.front(), parts.back());
    }
    truth.labels = joinedTruth(parts, &ReadPart::labels, "labels");
    truth.targets = joinedTruth(parts, &ReadPart::targets, "targets");
    return {joinedSamples(parts), std::move(truth)};
}

} // namespace lutra
