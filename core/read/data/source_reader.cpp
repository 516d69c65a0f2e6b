#include "core/read/data/source_reader.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/data_file.hpp"
#include "core/read/data/held_array.hpp"
#include "core/read/data/model_inputs.hpp"
#include "core/read/data/text/layout.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

/// Whether the first column numbers or names the rows, as those that pandas and R add do.
bool startsWithIndex(const Sheet& sheet) {
    static const std::set<std::string> names{"", "unnamed: 0", "index", "id", "row", "entry", "event"};
    return sheet.columns() > 1 && !sheet.columnNames.empty() && names.contains(lowered(sheet.columnNames.front()));
}

/// The one column that is named as labels are, or else the one that holds words.
std::optional<int> labelColumn(const Sheet& sheet) {
    std::vector<int> named;
    std::vector<int> wordy;
    for (int column = startsWithIndex(sheet) ? 1 : 0; column < sheet.columns(); ++column) {
        if (!sheet.columnNames.empty() && isLabelName(sheet.columnNames[column])) {
            named.push_back(column);
        }
        if (sheet.words.contains(column)) {
            wordy.push_back(column);
        }
    }
    // "y" may as well be a coordinate.
    if (named.size() > 1 || !wordy.empty()) {
        std::erase_if(named, [&](int column) {
            return lowered(sheet.columnNames[column]) == "y" && !sheet.words.contains(column);
        });
    }
    const std::vector<int>& found = named.empty() ? wordy : named;
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

bool isWeightName(const std::string& name) {
    return lowered(name) == "w" || lowered(name).find("weight") != std::string::npos;
}

class SourceReader {
public:
    SourceReader(const Model& model, const Job& job, std::shared_ptr<ColumnReader> reader)
        : model_(model), job_(job), reader_(std::move(reader)) {}

    SourceSheets read(const DataSource& source) && {
        const std::vector<Shape> shapes = model_.inputShapes();
        std::vector<Part> inputs;
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            inputs.push_back(locate(source.inputs[i], "the input", [&](const StoredArray& array, const Shape& shape) {
                return !array.isText && canReshape(shape, shapes[i]);
            }));
            inputSheets_.insert(inputs.back().sheet);
        }
        const std::size_t samples = inputs.front().sheet->rows();
        SourceSheets result;
        if (source.eventWeights) {
            result.eventWeights = eventWeightsOf(*source.eventWeights, samples);
        }
        if (source.targets) {
            result.targets = truthOf(*source.targets, "the targets", samples);
        }
        if (source.labels) {
            result.labels = truthOf(*source.labels, "the labels", samples);
        }
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            result.inputs.push_back(inputOf(inputs[i], shapes[i]));
            if (inputs[i].columns.empty()) {
                noteColumnOrder(result.inputs.back());
            }
        }
        result.notices = std::move(notices_);
        return result;
    }

private:
    struct Part {
        const Sheet* sheet = nullptr;
        /// None if the source names no columns.
        std::vector<int> columns;
        /// Of a table, for which `sheet` is only the outline. `groups` are the columns that the source names.
        const ColumnTable* table = nullptr;
        ColumnGroups groups;
    };
    using Suits = std::function<bool(const StoredArray&, const Shape&)>;
    using SheetKey = std::pair<const DataFile*, std::string>;

    Part locate(const ArraySource& source, std::string_view role, const Suits& suits) {
        if (source.held) {
            return {&(held_[source.held.get()] = readHeld(source))};
        }
        std::error_code error;
        const std::filesystem::path canonical = std::filesystem::weakly_canonical(source.path, error);
        const DataFile& file =
            files_.try_emplace(error ? source.path : canonical, source.path, job_, reader_).first->second;
        const DataFile::Selection selection = file.select(source.selector);
        if (file.hasTables()) {
            return locateInTable(file, selection);
        }
        const SheetKey key{&file, selection.array ? *selection.array : onlySuitableArray(file, role, suits)};
        if (!sheets_.contains(key)) {
            const Sheet& sheet = sheets_[key] = file.read(key.second, job_);
            notices_.insert(notices_.end(), sheet.notices.begin(), sheet.notices.end());
        }
        const Sheet& sheet = sheets_.at(key);
        if (!selection.array) {
            notices_.push_back(fmt::format("{} is the only array that suits {}, and was taken", sheet.name, role));
        }
        return {&sheet, selection.columns.empty() ? std::vector<int>() : sheet.findColumns(selection.columns)};
    }

    Part locateInTable(const DataFile& file, const DataFile::Selection& selection) {
        if (!selection.array) {
            file.askForArray("the file has several trees");
        }
        const SheetKey key{&file, *selection.array};
        if (!tables_.contains(key)) {
            tables_.emplace(key, file.table(key.second, job_));
        }
        const ColumnTable& table = tables_.at(key);
        ColumnGroups groups = selection.columns.empty() ? ColumnGroups() : table.parse(selection.columns);
        return {&table.outline(), columnsIn(groups), &table, std::move(groups)};
    }

    /// The part's columns, or all if it has none. Only an input has a `wanted` shape, and takes long to read.
    Sheet valuesOf(const Part& part, const std::optional<Shape>& wanted = {}) {
        if (part.table == nullptr) {
            return part.columns.empty() ? *part.sheet : part.sheet->withColumns(part.columns);
        }
        const std::vector<int> columns = part.columns.empty() ? part.sheet->allColumns() : part.columns;
        Sheet sheet = part.table->read(part.groups.empty() ? groupsOf(columns, part.table->columns()) : part.groups,
                                       wanted, wanted ? job_ : job_.quiet());
        notices_.insert(notices_.end(), sheet.notices.begin(), sheet.notices.end());
        return sheet;
    }

    std::string onlySuitableArray(const DataFile& file, std::string_view role, const Suits& suits) const {
        std::vector<std::string> names;
        for (const StoredArray& array : file.arrays()) {
            const auto shape = usableShapeOf(array);
            if (shape && !sheets_.contains({&file, array.name}) && suits(array, *shape)) {
                names.push_back(array.name);
            }
        }
        if (names.size() != 1) {
            file.askForArray(fmt::format("{} could be {}", names.empty() ? "no array" : "several arrays", role));
        }
        return names.front();
    }

    static std::optional<Shape> usableShapeOf(const StoredArray& array) {
        try {
            return sampleShapeOf(array.shape);
        } catch (const Error&) {
            return std::nullopt;
        }
    }

    bool mayDescribeAnOutput(const Shape& shape) const {
        const std::vector<Shape> outputs = model_.outputShapes();
        return std::any_of(outputs.begin(), outputs.end(), [&](const Shape& output) {
            const int positions = elementCount(output) / elementCount(shape);
            return elementCount(shape) == 1 || canReshape(shape, output) ||
                   (output.size() > 1 && (positions == output.front() || positions == output.back()));
        });
    }

    Sheet truthOf(const ArraySource& source, std::string_view role, std::size_t samples) {
        Part part = locate(source, role, [&](const StoredArray& array, const Shape& shape) {
            return static_cast<std::size_t>(array.shape.front()) == samples && mayDescribeAnOutput(shape);
        });
        const Sheet& sheet = *part.sheet;
        if (part.columns.empty()) {
            part.columns = unnamedTruthColumns(sheet, role);
        }
        truthColumns_[&sheet].insert(part.columns.begin(), part.columns.end());
        return valuesOf(part);
    }

    Sheet eventWeightsOf(const ArraySource& source, std::size_t samples) {
        Part part = locate(source, "the event weights", [&](const StoredArray& array, const Shape& shape) {
            return static_cast<std::size_t>(array.shape.front()) == samples && elementCount(shape) == 1 &&
                   isWeightName(array.name);
        });
        const Sheet& sheet = *part.sheet;
        if (part.columns.empty() && std::ranges::count_if(sheet.columnNames, isWeightName) == 1) {
            part.columns = {
                static_cast<int>(std::ranges::find_if(sheet.columnNames, isWeightName) - sheet.columnNames.begin())};
            notices_.push_back(
                fmt::format("{}: the event weights are taken from {}", sheet.name, sheet.columnText(part.columns[0])));
        }
        truthColumns_[&sheet].insert(part.columns.begin(), part.columns.end());
        return valuesOf(part);
    }

    /// None stands for the whole sheet.
    std::vector<int> unnamedTruthColumns(const Sheet& sheet, std::string_view role) {
        const bool sharedWithInput = inputSheets_.contains(&sheet);
        if (sheet.numbers.sampleShape().size() != 1 || sheet.columns() == 1) {
            return {};
        }
        const bool fitsWhole = mayDescribeAnOutput(sheet.numbers.sampleShape()) && sheet.words.empty();
        if (const auto column = labelColumn(sheet); column && (!fitsWhole || startsWithIndex(sheet))) {
            notices_.push_back(fmt::format("{}: {} are taken from {}", sheet.name, role, sheet.columnText(*column)));
            return {*column};
        }
        if (sharedWithInput && !fitsWhole) {
            fail("{0}: it holds the inputs too, so name the columns of {1}, as in {0}:{2}", sheet.name, role,
                 sheet.columns());
        }
        if (!startsWithIndex(sheet)) {
            return {};
        }
        std::vector<int> columns = sheet.allColumns();
        leaveOut(sheet, columns, 0);
        return columns;
    }

    /// Without named columns, an input is all that is not labels or targets, less an index, labels and words if that
    /// makes it fit.
    Sheet inputOf(Part part, const Shape& shape) {
        const Sheet& sheet = *part.sheet;
        if (!part.columns.empty() || sheet.numbers.sampleShape().size() != 1) {
            return valuesOf(part, shape);
        }
        const int size = elementCount(shape);
        std::vector<int> columns = sheet.allColumns();
        std::erase_if(columns, [&](int column) { return truthColumns_[&sheet].contains(column); });
        // pandas' index has no name, and is never a feature.
        if (startsWithIndex(sheet) && (sizeOf(columns) > size || sheet.columnNames.front().empty())) {
            leaveOut(sheet, columns, 0);
        }
        for (const auto& wordy : sheet.words) {
            if (sizeOf(columns) > size) {
                leaveOut(sheet, columns, wordy.first);
            }
        }
        if (const auto label = labelColumn(sheet); label && sizeOf(columns) == size + 1) {
            leaveOut(sheet, columns, *label);
        }
        if (sizeOf(columns) < sheet.columns()) {
            part.columns = std::move(columns);
        }
        return valuesOf(part, shape);
    }

    /// A model does not know the names of its features, so only the user can tell whether their order is right.
    void noteColumnOrder(const Sheet& sheet) {
        const std::vector<std::string>& names = sheet.columnNames;
        if (names.size() > 1 && !parseInteger(names.front())) {
            notices_.push_back(fmt::format("{}: the model gets the columns in the file's order: {}", sheet.name,
                                           excerpt(join(names, ", "))));
        }
    }

    void leaveOut(const Sheet& sheet, std::vector<int>& columns, int column) {
        if (std::erase(columns, column) > 0) {
            notices_.push_back(fmt::format("{}: {} was left out", sheet.name, sheet.columnText(column)));
        }
    }

    const Model& model_;
    const Job& job_;
    std::shared_ptr<ColumnReader> reader_;
    std::map<std::filesystem::path, DataFile> files_;
    std::map<SheetKey, Sheet> sheets_;
    std::map<SheetKey, ColumnTable> tables_;
    std::map<const HeldArray*, Sheet> held_;
    std::set<const Sheet*> inputSheets_;
    std::map<const Sheet*, std::set<int>> truthColumns_;
    Notices notices_;
};

} // namespace

SourceSheets readSheets(const DataSource& source, const Model& model, const Job& job,
                        const std::shared_ptr<ColumnReader>& reader) {
    return SourceReader(model, job, reader).read(source);
}

} // namespace lutra
