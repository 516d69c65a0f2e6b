#include "core/read/data/truth.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/read/data/class_names.hpp"
#include "core/read/data/model_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace lutra {
namespace {

using Indices = std::vector<std::int32_t>;

bool isBinary(double value) {
    return value == 0 || value == 1;
}

bool isIndex(double value) {
    return value >= 0 && value == std::floor(value);
}

bool isSoftmax(const Layer& layer) {
    return layer.activation.function == Function::Softmax || layer.activation.function == Function::LogSoftmax;
}

bool isShapedAlike(const Array& input, const Shape& output) {
    return canReshape(input.sampleShape(), output) || canReshape(output, input.sampleShape());
}

bool holdsOnly(const Array& array, bool (*test)(double)) {
    std::vector<double> sample(array.sampleSize());
    for (std::size_t row = 0; row < array.samples(); ++row) {
        array.read(row, 1, sample.data());
        if (!std::all_of(sample.begin(), sample.end(), test)) {
            return false;
        }
    }
    return true;
}

Indices fromOneHot(const Sheet& sheet, const ClassLayout& layout) {
    Indices indices;
    std::vector<double> sample(sheet.numbers.sampleSize());
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
        sheet.numbers.read(row, 1, sample.data());
        for (int position = 0; position < layout.positions; ++position) {
            int ones = 0;
            for (int index = 0; index < layout.scores; ++index) {
                if (sample[layout.offsetOf(position, index)] == 1 && ++ones == 1) {
                    indices.push_back(index);
                }
            }
            if (ones != 1) {
                fail("{}: {} has {} ones, but a one-hot label has exactly one; if that is intended, give the file as "
                     "targets",
                     sheet.name, sheet.placeOf(row), ones);
            }
        }
    }
    return indices;
}

Indices fromNumbers(const Sheet& sheet, int classes, bool allowsVoid) {
    constexpr int voidByte = 255;
    Indices indices;
    std::vector<double> sample(sheet.numbers.sampleSize());
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
        sheet.numbers.read(row, 1, sample.data());
        for (const double value : sample) {
            if (value >= 0 && value < classes && value == std::floor(value)) {
                indices.push_back(static_cast<std::int32_t>(value));
            } else if (allowsVoid && (value == -1 || value == voidByte)) {
                indices.push_back(Labels::unlabelled);
            } else {
                fail("{}: {}: {} is not a class; the model's {} classes count from 0 to {}", sheet.name,
                     sheet.placeOf(row), value, classes, classes - 1);
            }
        }
    }
    return indices;
}

/// The numbers of signals need not follow one another. The background is 0, whether or not it is there.
NamedClasses numberedSignals(const Sheet& sheet) {
    const std::vector<double> values = sheet.numbers.toVector();
    std::map<double, std::int32_t> indexOf{{0, 0}};
    for (const double value : values) {
        indexOf.try_emplace(value);
    }
    NamedClasses classes;
    for (auto& [value, index] : indexOf) {
        index = sizeOf(classes.names);
        classes.names.push_back(fmt::format("{}", value));
    }
    std::ranges::transform(values, std::back_inserter(classes.indices), [&](double value) { return indexOf[value]; });
    return classes;
}

/// Whether whole numbers could be a background and a few signals, as well as what a single output should count.
bool mayNumberSignals(const Sheet& sheet) {
    constexpr std::size_t mostValues = 64;
    std::set<double> values;
    for (std::size_t row = 0; row < sheet.rows() && values.size() <= mostValues; ++row) {
        double value = 0;
        sheet.numbers.read(row, 1, &value);
        values.insert(value);
    }
    return values.contains(0) && values.size() <= mostValues;
}

/// Reads the truth as a description of one output.
class TruthFitter {
public:
    TruthFitter(DataSet data, const Model& model, const Truth& truth, int output)
        : data_(std::move(data)), model_(model), truth_(truth), layer_(model.layers[model.outputs[output].layer]),
          shape_(model.shapeOf(model.outputs[output])), size_(elementCount(shape_)) {
        data_.output = output;
    }

    DataSet fit() && {
        if (truth_.targets) {
            setTargets(*truth_.targets);
        }
        if (truth_.labels) {
            readLabels(*truth_.labels);
        }
        if (!data_.labels) {
            data_.classAxis = axisWithoutLabels();
            if (!truth_.classNames.empty()) {
                data_.notices.emplace_back("the class names have no effect, as there are no labels of classes");
            }
        }
        return std::move(data_);
    }

private:
    /// The output has at most one axis that is longer than 1.
    bool isVector() const { return size_ == 1 || size_ == *std::max_element(shape_.begin(), shape_.end()); }
    int longestAxis() const {
        return static_cast<int>(std::max_element(shape_.begin(), shape_.end()) - shape_.begin());
    }
    bool endsInSoftmax() const { return isSoftmax(layer_); }
    bool isShapedAsAnInput() const {
        return std::ranges::any_of(data_.inputs, [&](const Array& input) { return isShapedAlike(input, shape_); });
    }
    bool givesOneScore() const { return size_ == 1 && !data_.targets; }
    /// A single score tells two apart.
    int classCount() const { return std::max(size_, 2); }

    /// Where an output with positions may have its classes, the likeliest first. The rank stands for a single score.
    std::vector<int> possibleClassAxes() const {
        const int rank = sizeOf(shape_);
        if (endsInSoftmax()) {
            return {layer_.activation.axes.empty() ? rank - 1 : layer_.activation.axes.front()};
        }
        return model_.framework == Framework::Onnx && rank > 2 ? std::vector{0, rank - 1} : std::vector{rank - 1, 0};
    }

    std::optional<int> axisWithoutLabels() const {
        if (endsInSoftmax() && layer_.activation.axes.size() <= 1 && !shape_.empty()) {
            return possibleClassAxes().front();
        }
        const bool scoresClasses =
            size_ == 1 ? layer_.activation.function == Function::Sigmoid : isVector() && !isShapedAsAnInput();
        return scoresClasses && !data_.targets ? std::optional(longestAxis()) : std::nullopt;
    }

    void requireRows(const Sheet& sheet, std::size_t rows) const {
        if (rows != data_.samples()) {
            const bool mayBeHeader = rows == data_.samples() + 1 && !sheet.lines.empty();
            fail("{}: it has {} rows, but the inputs have {} samples{}", sheet.name, rows, data_.samples(),
                 mayBeHeader ? fmt::format("; if {} is a header, put a word there", sheet.placeOf(0)) : "");
        }
    }

    void setTargets(const Sheet& sheet) {
        // A flat output may be compared with the images that it reconstructs.
        const bool flattens = canReshape(shape_, sheet.numbers.sampleShape());
        const Shape& accepted = flattens ? sheet.numbers.sampleShape() : shape_;
        data_.targets =
            fitted(sheet, accepted, fmt::format("the model's output '{}' gives", layer_.name)).reshaped(shape_);
        requireRows(sheet, sheet.rows());
    }

    void readLabels(const Sheet& sheet) {
        const int width = sheet.numbers.sampleSize();
        if (width == 1 && sheet.words.contains(0)) {
            setSampleLabels(sheet, classesOfWords(sheet, data_.samples(), truth_.classNames, classCount()));
            return;
        }
        sheet.requireNumbers();
        requireRows(sheet, sheet.rows());
        const bool binary = holdsOnly(sheet.numbers, isBinary);
        const bool ofPixels = !isVector() && !(binary && width <= 2 && marksAnomalies(2));
        if (!(ofPixels && readPixels(sheet, binary)) &&
            !(width == 1 ? readIndices(sheet, binary) : binary && readOneHot(sheet))) {
            readRegression(sheet);
        }
    }

    /// Whether labels of that many classes, one for each sample, are background and signals.
    bool marksAnomalies(double classes) const {
        if (givesOneScore()) {
            return !data_.builtScore.empty() || (classes > 2 && truth_.marksAnomalies.value_or(true));
        }
        return mayDetectAnomalies(data_, model_) &&
               (classes <= 2 || !isVector() || truth_.marksAnomalies.value_or(classes != size_));
    }

    bool readIndices(const Sheet& sheet, bool binary) {
        if (auto listed = classesOfListedNumbers(sheet, truth_.classNames)) {
            setSampleLabels(sheet, std::move(*listed));
            return true;
        }
        const int listed = sizeOf(truth_.classNames);
        if (holdsOnly(sheet.numbers, isIndex) && (listed > 0 || !givesOneScore() || mayNumberSignals(sheet)) &&
            marksAnomalies(listed > 0 ? listed : std::ranges::max(sheet.numbers.toVector()) + 1)) {
            setAnomalies(listed > 0 || binary
                             ? NamedClasses{fromNumbers(sheet, std::max(listed, 2), false), truth_.classNames}
                             : numberedSignals(sheet));
        } else if (isVector() && (size_ > 1 || binary)) {
            setClasses(Labels::Kind::Classes, longestAxis(), {fromNumbers(sheet, classCount(), false)});
        } else if (isVector() && holdsOnly(sheet.numbers, [](double value) { return std::abs(value) == 1; })) {
            Indices indices = fromNumbers(sheet, 2, true);
            std::replace(indices.begin(), indices.end(), Labels::unlabelled, 0);
            setClasses(Labels::Kind::Classes, longestAxis(), {std::move(indices), {"-1", "1"}});
        }
        return data_.labels.has_value();
    }

    bool readOneHot(const Sheet& sheet) {
        const int width = sheet.numbers.sampleSize();
        // Named columns need not be there for every class that is listed.
        const int count = sizeOf(classesOfColumns(sheet, {}, truth_.classNames).names);
        if (const int classes = std::max(count, width);
            !marksAnomalies(classes) && !(isVector() && classes == classCount())) {
            return false;
        }
        NamedClasses classes = classesOfColumns(sheet, fromOneHot(sheet, {.scores = width}), truth_.classNames);
        for (int index = sizeOf(classes.names); index < width && width > 2; ++index) {
            classes.names.push_back(std::to_string(index));
        }
        setSampleLabels(sheet, std::move(classes));
        return true;
    }

    void setSampleLabels(const Sheet& sheet, NamedClasses classes) {
        const int count = sizeOf(classes.names);
        const bool anomalies = marksAnomalies(count);
        if (!anomalies && !isVector()) {
            refuse(sheet);
        }
        if (classes.order == Labels::Order::Open) {
            if (anomalies ? count < 2 : count != classCount()) {
                refuseNames(sheet, classes.names, anomalies ? 2 : classCount());
            }
            if ((anomalies || size_ == 1) && putBackgroundFirst(classes) && anomalies) {
                classes.order = Labels::Order::Given;
            }
        }
        requireRows(sheet, classes.indices.size());
        anomalies ? setAnomalies(std::move(classes))
                  : setClasses(Labels::Kind::Classes, longestAxis(), std::move(classes));
    }

    bool readPixels(const Sheet& sheet, bool binary) {
        const Shape& given = sheet.numbers.sampleShape();
        const bool whole = holdsOnly(sheet.numbers, [](double value) { return value == std::floor(value); });
        std::vector<int> axes = possibleClassAxes();
        for (const int axis : axes) {
            Shape positions = shape_;
            positions.erase(positions.begin() + axis);
            if (canReshape(given, positions) && (shape_[axis] > 1 ? whole : binary)) {
                setClasses(Labels::Kind::Pixels, axis, {fromNumbers(sheet, std::max(shape_[axis], 2), true)});
                return true;
            }
        }
        if (!binary || !canReshape(given, shape_)) {
            return false;
        }
        if (shape_.size() == 2 && layer_.activation.function == Function::Sigmoid) {
            setClasses(Labels::Kind::Pixels, sizeOf(shape_), {fromNumbers(sheet, 2, false)});
        } else {
            setClasses(Labels::Kind::Pixels, axes.front(), {fromOneHot(sheet, ClassLayout::of(shape_, axes.front()))});
        }
        return true;
    }

    void readRegression(const Sheet& sheet) {
        if (!canReshape(sheet.numbers.sampleShape(), shape_) || data_.targets) {
            refuse(sheet);
        }
        setTargets(sheet);
        data_.notices.push_back(
            fmt::format("{}: the labels are not classes, so they are taken as regression targets", sheet.name));
    }

    [[noreturn]] void refuse(const Sheet& sheet) const {
        fail("{}: labels of shape {} do not fit the model's output '{}' of shape {}; they must be class indices, class "
             "names, one-hot rows or targets of that shape, or 0 for the background and other numbers for signals "
             "beside targets",
             sheet.name, sheet.shapeText(), layer_.name, toString(shape_));
    }

    [[noreturn]] static void refuseNames(const Sheet& sheet, std::vector<std::string> names, int classes) {
        constexpr int mostListed = 12;
        const int count = sizeOf(names);
        names.resize(std::min(count, mostListed));
        std::ranges::transform(names, names.begin(), excerpt);
        fail("{}: the labels name {} classes ({}{}), but the model tells {} apart; {}", sheet.name, count,
             join(names, ", "), count > mostListed ? ", ..." : "", classes,
             count < classes ? "list all of the model's classes in order (--classes)" : "check their spelling");
    }

    void findReconstruction() {
        for (int input = 0; input < sizeOf(data_.inputs) && !data_.reconstruction; ++input) {
            const Array& samples = data_.inputs[input];
            if (isShapedAlike(samples, shape_) && (!data_.targets || data_.targets->hash() == samples.hash())) {
                data_.reconstruction = {.input = input};
            }
        }
        if (!data_.targets) {
            data_.targets = data_.inputs[data_.reconstruction->input].reshaped(shape_);
            data_.notices.push_back(fmt::format("output '{}' has the shape of the input, so the labels are taken to "
                                                "mark anomalies, which it should reconstruct badly",
                                                layer_.name));
        }
    }

    void setAnomalies(NamedClasses classes) {
        constexpr int mostSignals = 1000;
        if (sizeOf(classes.names) > mostSignals + 1) {
            fail("{}: the labels tell more than {} signals apart, which is the limit", truth_.labels->name,
                 mostSignals);
        }
        if (!givesOneScore()) {
            findReconstruction();
        } else if (data_.builtScore.empty()) {
            data_.notices.push_back(fmt::format("output '{}' is a single value, so it is taken for a score that tells "
                                                "the labels' signals from their background; if they are what it should "
                                                "be, give them as targets",
                                                layer_.name));
        }
        if (classes.names.empty()) {
            classes.names = {"normal", "anomaly"};
        }
        const int count = std::max(sizeOf(classes.names), 2);
        setLabels(Labels::Kind::Anomalies, count, std::move(classes));
    }

    void setClasses(Labels::Kind kind, int axis, NamedClasses classes) {
        data_.classAxis = axis;
        setLabels(kind, std::max(ClassLayout::of(shape_, axis).scores, 2), std::move(classes));
    }

    void setLabels(Labels::Kind kind, int count, NamedClasses classes) {
        std::vector<std::string>& names = classes.names;
        if (!truth_.classNames.empty()) {
            names = truth_.classNames;
            if (sizeOf(names) != count || sizeOf(std::set(names.begin(), names.end())) != count) {
                fail("the model tells {} classes apart, so it needs {} different class names, not: {}", count, count,
                     join(names, ", "));
            }
        }
        for (int index = sizeOf(names); index < count; ++index) {
            names.push_back(std::to_string(index));
        }
        data_.labels = Labels::of(kind, data_.samples(), std::move(classes.indices), std::move(names), classes.order);
        noteAbsentClasses(*data_.labels);
    }

    void noteAbsentClasses(const Labels& labels) {
        std::vector<bool> present(labels.names.size());
        for (const std::int32_t index : labels.indices()) {
            if (index != Labels::unlabelled) {
                present[index] = true;
            }
        }
        std::vector<std::string> absent;
        for (std::size_t index = 0; index < present.size(); ++index) {
            if (!present[index]) {
                absent.push_back(labels.names[index]);
            }
        }
        if (absent.size() == present.size()) {
            fail("{}: every pixel is marked as unlabelled", truth_.labels->name);
        }
        if (!absent.empty()) {
            const char* consequence = "averages and worst cases are of the other classes";
            if (labels.kind == Labels::Kind::Pixels) {
                consequence = "it counts in the mIoU only if the model predicts it";
            } else if (absent.size() + 1 == present.size() || (labels.kind == Labels::Kind::Anomalies && !present[0])) {
                consequence = "there is no AUC or efficiency";
            }
            data_.notices.push_back(fmt::format("{}: class {} is absent from the labels, so {}", truth_.labels->name,
                                                excerpt(join(absent, ", ")), consequence));
        }
    }

    DataSet data_;
    const Model& model_;
    const Truth& truth_;
    const Layer& layer_;
    const Shape& shape_;
    int size_;
};

bool hasAnomalies(const DataSet& data) {
    return data.labels && data.labels->kind == Labels::Kind::Anomalies;
}

/// Of the outputs that the labels fit, the first. But an autoencoder's signals yield to a classifier beside it, and its
/// latent values are no classifier.
DataSet likeliestOf(const std::vector<DataSet>& fits, const Model& model) {
    const auto rankOf = [&](const DataSet& fit) {
        if (!fit.labels || hasAnomalies(fit)) {
            return fit.labels && fit.labels->names.size() > 2 ? 1 : 0;
        }
        const bool usesEveryScore = std::ranges::max(fit.labels->indices()) + 1 == sizeOf(fit.labels->names);
        return usesEveryScore || isSoftmax(model.layers[model.outputs[fit.output].layer]) ? 0 : 2;
    };
    return std::ranges::any_of(fits, hasAnomalies) ? *std::ranges::min_element(fits, {}, rankOf) : fits.front();
}

/// The design's score stands in for the output that the truth was given for.
DataSet withTruthOfBuiltScore(DataSet data, const Model& model, Truth truth) {
    data.builtScore = scoreNameOf(model);
    if (std::exchange(truth.targets, std::nullopt)) {
        data.notices.emplace_back("the targets are not used, since the design's output is its anomaly score");
    }
    return TruthFitter(std::move(data), model, truth, 0).fit();
}

} // namespace

bool mayDetectAnomalies(const DataSet& data, const Model& model) {
    const Shape& shape = model.shapeOf(model.outputs[data.output]);
    return elementCount(shape) > 2 && !isSoftmax(model.layers[model.outputs[data.output].layer]) &&
           (data.targets ||
            std::ranges::any_of(data.inputs, [&](const Array& in) { return isShapedAlike(in, shape); }));
}

DataSet withTruth(const DataSet& data, const Model& model, const Truth& truth) {
    if (!scoreNameOf(model).empty()) {
        return withTruthOfBuiltScore(data, model, truth);
    }
    const int outputs = sizeOf(model.outputs);
    if (truth.output && (*truth.output < 0 || *truth.output >= outputs)) {
        fail("the labels are meant for output {}, but the model has {}", *truth.output + 1, outputs);
    }
    if (truth.output || outputs == 1 || (!truth.labels && !truth.targets)) {
        return TruthFitter(data, model, truth, truth.output.value_or(0)).fit();
    }
    std::vector<DataSet> fits;
    std::vector<std::string> causes;
    for (int output = 0; output < outputs; ++output) {
        try {
            fits.push_back(TruthFitter(data, model, truth, output).fit());
        } catch (const Error& error) {
            if (std::find(causes.begin(), causes.end(), error.what()) == causes.end()) {
                causes.emplace_back(error.what());
            }
        }
    }
    if (fits.empty()) {
        throw Error(join(causes, "\n"));
    }
    DataSet result = likeliestOf(fits, model);
    result.notices.push_back(fmt::format("the scores are of output {}, '{}', the first that the labels fit",
                                         result.output + 1, model.layers[model.outputs[result.output].layer].name));
    return result;
}

} // namespace lutra
