#include "tests/fuzz/parsers/parsers.hpp"

#include "core/base/files.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/estimate/budget.hpp"
#include "core/hardware/reports/report.hpp"
#include "core/project/config/config_file.hpp"
#include "core/read/containers/zip.hpp"
#include "core/read/data/columns/column_layout.hpp"
#include "core/read/data/npy/npy.hpp"
#include "core/read/data/text/table.hpp"
#include "core/read/keras/keras_import.hpp"
#include "core/read/keras/qkeras/value_quantisers.hpp"
#include "core/read/onnx/onnx_import.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace lutra::fuzz {
namespace {

namespace fs = std::filesystem;

/// What Lutra has written, it must read back unchanged.
template <typename Check>
void requireRoundTrip(const Check& holds) {
    try {
        if (holds()) {
            return;
        }
    } catch (const Error& error) {
        throw std::logic_error(fmt::format("Lutra refuses what it wrote: {}", error.what()));
    }
    throw std::logic_error("what Lutra wrote reads back as something else");
}

struct KerasFixture {
    std::string architecture;
    std::string weights;
};

/// By folder under tests/fixtures/keras, such as "keras2/nested_keras".
const std::map<std::string, KerasFixture, std::less<>>& kerasFixtures() {
    static const auto fixtures = [] {
        const char* checkout = std::getenv("LUTRA_SOURCE_DIR");
        const fs::path root = fs::path(checkout != nullptr ? checkout : ".") / "tests/fixtures/keras";
        std::map<std::string, KerasFixture, std::less<>> found;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
            if (const fs::path& file = entry.path(); file.extension() == ".keras") {
                const std::string bytes = readFile(file);
                const ZipReader archive(bytes);
                found[file.parent_path().lexically_relative(root).generic_string()] = {
                    archive.read("config.json"), archive.read("model.weights.h5")};
            }
        }
        return found;
    }();
    return fixtures;
}

/// Larger models are legal, and only slow.
void lowerIfSmall(const Model& model) {
    constexpr int mostElements = 1 << 14;
    const auto isSmall = [](const Layer& layer) {
        return std::ranges::all_of(layer.outputShapes,
                                   [](const Shape& shape) { return elementCount(shape) <= mostElements; });
    };
    if (std::ranges::all_of(model.layers, isSmall)) {
        lowerExactly(model);
    }
}

void readType(std::string_view text) {
    if (text.starts_with('[')) {
        const ElementTypes types = parseElementTypes(text);
        requireRoundTrip([&] { return parseElementTypes(toString(types)) == types; });
        return;
    }
    const FixedType type = parseFixedType(text);
    requireRoundTrip([&] { return parseFixedType(toString(type)) == type; });
}

void readBudget(std::string_view text) {
    const Budget budget = parseBudget(text);
    requireRoundTrip([&] { return parseBudget(toString(budget)) == budget; });
}

void readQuantiser(std::string_view text) {
    keras::hasNestedCall(text);
    keras::activationOf(keras::parseQuantiser(text));
}

void useSheet(const Sheet& sheet) {
    sheet.numbers.hash();
    sheet.requireNumbers();
}

void readNpyFile(std::string_view bytes) {
    useSheet(readNpy(FileBytes::of(std::string(bytes))));
}

void readCsv(std::string_view text) {
    useSheet(readTable(FileBytes::of(std::string(text))));
}

void readColumnList(std::string_view text) {
    static const std::vector<StoredColumn> stored{{"met", {}, "float32"},
                                                  {"pt", {jagged}, "float32"},
                                                  {"eta", {jagged}, "int16"},
                                                  {"hits", {jagged, jagged}, "int8"},
                                                  {"grid", {2, 3}, "bool"}};
    static const Sheet outline{.numbers = Array({5}, std::vector(5, 0.0)),
                               .columnNames = {"met", "pt", "eta", "hits", "grid"}};
    const ColumnGroups groups = parseColumnGroups(text, outline, stored);
    fittedTo(text.size() % 2 == 0 ? Shape{25} : Shape{5, 2}, groups);
}

void readDesign(std::string_view text) {
    const KerasFixture& files = kerasFixtures().at("keras2/sequential_keras");
    static const Model model = importKerasJson(files.architecture, files.weights);
    const Design design = parseConfig(text, model).design;
    requireRoundTrip([&] { return parseConfig(toConfigText(design), model).design == design; });
}

/// The first line names the fixture whose weights go with the JSON that follows, so that the fuzzer's time goes into
/// our reader and not into the HDF5 library.
void readKeras(std::string_view text) {
    const std::string_view name = text.substr(0, text.find('\n'));
    const auto files = kerasFixtures().find(name);
    if (files == kerasFixtures().end()) {
        fail("the first line names no fixture");
    }
    lowerIfSmall(importKerasJson(text.substr(name.size()), files->second.weights));
}

void readOnnx(std::string_view bytes) {
    onnxExternalFiles(bytes);
    lowerIfSmall(importOnnx(bytes, [](const std::string&) { return std::string(4096, '\0'); }));
}

void readVendorReport(std::string_view text) {
    parseReport(text);
}

} // namespace

std::span<const Parser> allParsers() {
    static constexpr std::array parsers{Parser{"type", readType},           Parser{"quantiser", readQuantiser},
                                        Parser{"npy", readNpyFile},         Parser{"csv", readCsv},
                                        Parser{"columns", readColumnList},  Parser{"config", readDesign},
                                        Parser{"keras", readKeras},         Parser{"onnx", readOnnx, false},
                                        Parser{"report", readVendorReport}, Parser{"budget", readBudget}};
    return parsers;
}

bool accepts(const Parser& parser, std::string_view bytes) {
    try {
        parser.read(bytes);
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace lutra::fuzz
