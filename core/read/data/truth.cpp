#include "core/read/data/truth.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/class_names.hpp"
#include "core/read/data/model_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace lutra {
namespace {

using Indices = std::vector<std::int32_t>;

bool isBinary(double value) {
    return value == 0 || value == 1;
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

/// Reads the truth as a description of one output.
class TruthFitter {
public:
    TruthFitter(DataSet data, const Model& model, const Truth& truth, int output)
        : data_(std::move(data)), truth_(truth), framework_(model.framework),
          layer_(model.layers[model.outputs[output].layer]), shape_(model.shapeOf(model.outputs[output])),
          size_(elementCount(shape_)) {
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
        }
        return std::move(data_);
    }

private:
    /// The output has at most one axis that is longer than 1.
    bool isVector() const { return size_ == 1 || size_ == *std::max_element(shape_.begin(), shape_.end()); }
    int longestAxis() const {
        return static_cast<int>(std::max_element(shape_.begin(), shape_.end()) - shape_.begin());
    }
    bool endsInSoftmax() const {
        return layer_.activation.function == Function::Softmax || layer_.activation.function == Function::LogSoftmax;
    }

    /// The input that the output could be a reconstruction of.
    const Array* reconstructedInput() const {
        const auto input = std::find_if(data_.inputs.begin(), data_.inputs.end(), [&](const Array& array) {
            return canReshape(array.sampleShape(), shape_) || canReshape(shape_, array.sampleShape());
        });
        return input == data_.inputs.end() ? nullptr : &*input;
    }

    /// Where an output with positions may have its classes, the likeliest first. The rank stands for a single score.
    std::vector<int> possibleClassAxes() const {
        const int rank = sizeOf(shape_);
        if (endsInSoftmax()) {
            return {layer_.activation.axes.empty() ? rank - 1 : layer_.activation.axes.front()};
        }
        return framework_ == Framework::Onnx && rank > 2 ? std::vector{0, rank - 1} : std::vector{rank - 1, 0};
    }

    std::optional<int> axisWithoutLabels() const {
        if (endsInSoftmax() && layer_.activation.axes.size() <= 1 && !shape_.empty()) {
            return possibleClassAxes().front();
        }
        const bool scoresClasses =
            size_ == 1 ? layer_.activation.function == Function::Sigmoid : isVector() && !reconstructedInput();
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
            readNames(sheet);
            return;
        }
        sheet.requireNumbers();
        requireRows(sheet, sheet.rows());
        const bool binary = holdsOnly(sheet.numbers, isBinary);
        if (binary && width <= 2 && mayDetectAnomalies()) {
            setAnomalies(width == 1 ? fromNumbers(sheet, 2, false) : fromOneHot(sheet, {.scores = 2}), {});
        } else if (!(isVector() ? readClasses(sheet, binary) : readPixels(sheet, binary))) {
            readRegression(sheet);
        }
    }

    bool mayDetectAnomalies() const { return size_ > 2 && !endsInSoftmax() && (data_.targets || reconstructedInput()); }

    void readNames(const Sheet& sheet) {
        const std::vector<std::string>& words = sheet.words.at(0);
        // A heading may add one name to the two.
        const bool twoNames = truth_.classNames.empty() ? std::set(words.begin(), words.end()).size() <=
                                                              (words.size() > data_.samples() ? 3U : 2U)
                                                        : truth_.classNames.size() == 2;
        const bool anomalies = twoNames && mayDetectAnomalies();
        if (!anomalies && !isVector()) {
            refuse(sheet);
        }
        const bool singleScore = anomalies || size_ == 1;
        auto [indices, names] = indexClassNames(sheet, data_.samples(), truth_.classNames, singleScore ? 2 : size_,
                                                singleScore, data_.notices);
        requireRows(sheet, indices.size());
        if (anomalies) {
            setAnomalies(std::move(indices), std::move(names));
        } else {
            setClasses(Labels::Kind::Classes, longestAxis(), std::move(indices), std::move(names));
        }
    }

    bool readClasses(const Sheet& sheet, bool binary) {
        const int classes = std::max(size_, 2);
        const int width = sheet.numbers.sampleSize();
        if (width == classes && binary) {
            setClasses(Labels::Kind::Classes, longestAxis(), fromOneHot(sheet, {.scores = classes}), sheet.columnNames);
        } else if (width == 1 && (size_ > 1 || binary)) {
            setClasses(Labels::Kind::Classes, longestAxis(), fromNumbers(sheet, classes, false), {});
        } else if (width == 1 && holdsOnly(sheet.numbers, [](double value) { return std::abs(value) == 1; })) {
            Indices indices = fromNumbers(sheet, 2, true);
            std::replace(indices.begin(), indices.end(), Labels::unlabelled, 0);
            setClasses(Labels::Kind::Classes, longestAxis(), std::move(indices), {"-1", "1"});
        }
        return data_.labels.has_value();
    }

    bool readPixels(const Sheet& sheet, bool binary) {
        const Shape& given = sheet.numbers.sampleShape();
        const bool whole = holdsOnly(sheet.numbers, [](double value) { return value == std::floor(value); });
        std::vector<int> axes = possibleClassAxes();
        for (const int axis : axes) {
            Shape positions = shape_;
            positions.erase(positions.begin() + axis);
            if (canReshape(given, positions) && (shape_[axis] > 1 ? whole : binary)) {
                setClasses(Labels::Kind::Pixels, axis, fromNumbers(sheet, std::max(shape_[axis], 2), true), {});
                return true;
            }
        }
        if (!binary || !canReshape(given, shape_)) {
            return false;
        }
        if (shape_.size() == 2 && layer_.activation.function == Function::Sigmoid) {
            setClasses(Labels::Kind::Pixels, sizeOf(shape_), fromNumbers(sheet, 2, false), {});
        } else {
            setClasses(Labels::Kind::Pixels, axes.front(), fromOneHot(sheet, ClassLayout::of(shape_, axes.front())),
                       {});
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
             "names, one-hot rows or targets of that shape, or 0 and 1 for anomalies beside targets",
             sheet.name, sheet.shapeText(), layer_.name, toString(shape_));
    }

    void setAnomalies(Indices indices, std::vector<std::string> names) {
        if (!data_.targets) {
            data_.targets = reconstructedInput()->reshaped(shape_);
            data_.notices.push_back(fmt::format("output '{}' has the shape of the input, so the labels are taken to "
                                                "mark anomalies, which it should reconstruct badly",
                                                layer_.name));
        }
        setLabels(Labels::Kind::Anomalies, 2, std::move(indices),
                  names.empty() ? std::vector<std::string>{"normal", "anomaly"} : std::move(names));
    }

    void setClasses(Labels::Kind kind, int axis, Indices indices, std::vector<std::string> names) {
        data_.classAxis = axis;
        setLabels(kind, std::max(ClassLayout::of(shape_, axis).scores, 2), std::move(indices), std::move(names));
    }

    void setLabels(Labels::Kind kind, int classes, Indices indices, std::vector<std::string> names) {
        if (!truth_.classNames.empty()) {
            names = truth_.classNames;
            if (sizeOf(names) != classes || sizeOf(std::set(names.begin(), names.end())) != classes) {
                fail("the model tells {} classes apart, so it needs {} different class names, not: {}", classes,
                     classes, join(names, ", "));
            }
        }
        for (int index = sizeOf(names); index < classes; ++index) {
            names.push_back(std::to_string(index));
        }
        const Shape shape{static_cast<int>(indices.size() / data_.samples())};
        const auto owner = std::make_shared<const Indices>(std::move(indices));
        data_.labels = {kind, Array(shape, data_.samples(), Array::Element::Int32, {owner, owner->data()}),
                        std::move(names)};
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
            } else if (absent.size() + 1 == present.size()) {
                consequence = "there is no AUC or efficiency";
            }
            data_.notices.push_back(fmt::format("{}: class {} is absent from the labels, so {}", truth_.labels->name,
                                                excerpt(join(absent, ", ")), consequence));
        }
    }

    DataSet data_;
    const Truth& truth_;
    Framework framework_;
    const Layer& layer_;
    const Shape& shape_;
    int size_;
};

} // namespace

DataSet withTruth(const DataSet& data, const Model& model, const Truth& truth) {
    const int outputs = sizeOf(model.outputs);
    if (truth.output && (*truth.output < 0 || *truth.output >= outputs)) {
        fail("the labels are meant for output {}, but the model has {}", *truth.output + 1, outputs);
    }
    if (truth.output || outputs == 1 || (!truth.labels && !truth.targets)) {
        return TruthFitter(data, model, truth, truth.output.value_or(0)).fit();
    }
    std::vector<std::string> causes;
    for (int output = 0; output < outputs; ++output) {
        try {
            DataSet result = TruthFitter(data, model, truth, output).fit();
            result.notices.push_back(fmt::format("the scores are of output {}, '{}', the first that the labels fit",
                                                 output + 1, model.layers[model.outputs[output].layer].name));
            return result;
        } catch (const Error& error) {
            if (std::find(causes.begin(), causes.end(), error.what()) == causes.end()) {
                causes.emplace_back(error.what());
            }
        }
    }
    throw Error(join(causes, "\n"));
}

} // namespace lutra
