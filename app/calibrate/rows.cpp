#include "app/calibrate/rows.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/read/containers/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra::calibrate {
namespace {

const Json& field(const Json& object, const std::string& key) {
    static const Json null;
    const auto found = object.find(key);
    return found == object.end() ? null : *found;
}

std::string textOf(const Json& value) {
    return value.is_string() ? value.get<std::string>() : (value.is_null() ? "" : value.dump());
}

std::optional<double> numberOf(const Json& value) {
    if (!value.is_number() || !(value.get<double>() >= 0 && value.get<double>() < 1e15)) {
        return std::nullopt;
    }
    return value.get<double>();
}

int countOf(const Json& value) {
    return static_cast<int>(std::min<double>(numberOf(value).value_or(0), maxTensorElements));
}

Shape shapeOf(const Json& value) {
    Shape shape;
    for (const Json& extent : value) {
        shape.push_back(std::max(1, countOf(extent)));
    }
    return shape;
}

/// A type that cannot be read, such as one of powers of two, counts by its width.
std::optional<FixedType> typeOf(const Json& layer, const std::string& role) {
    if (const std::string text = textOf(field(layer, role + "_type")); !text.empty()) {
        try {
            return parseFixedType(text);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        }
    }
    const int bits = std::min(countOf(field(layer, role + "_bits")), maxWidth);
    return bits > 0 ? std::optional(FixedType{.width = bits, .integer = std::max(1, bits * 3 / 8)}) : std::nullopt;
}

Results resultsOf(const Json& results) {
    Results figures;
    for (const Figure figure : allFigures) {
        const bool isTime = figure == Figure::Latency || figure == Figure::Ii;
        figures[figure] = numberOf(field(results, fmt::format("{}{}", nameOf(figure), isTime ? "_max" : "")));
    }
    return figures;
}

RowLayer layerOf(const Json& json) {
    RowLayer layer{.kind = textOf(field(json, "kind")),
                   .op = textOf(field(json, "op")),
                   .inputs = countOf(field(json, "n_in")),
                   .outputs = countOf(field(json, "n_out")),
                   .inputSize = shapeOf(field(json, "in_size")),
                   .outputSize = shapeOf(field(json, "out_size")),
                   .kernel = shapeOf(field(json, "kernel")),
                   .steps = countOf(field(json, "seq_len")),
                   .returnsSequences = field(json, "return_sequences") == true,
                   .channels = countOf(field(json, "channels")),
                   .tableSize = countOf(field(json, "table_size")),
                   .parallelFactor = countOf(field(json, "parallel_factor")),
                   .input = typeOf(json, "input"),
                   .weight = typeOf(json, "weight"),
                   .accumulator = typeOf(json, "accum"),
                   .output = typeOf(json, "output"),
                   .reuse = std::max(1, countOf(field(json, "reuse"))),
                   .recurrentReuse = countOf(field(json, "recurrent_reuse")),
                   .zeroShare = numberOf(field(json, "zero_frac")),
                   .hardProducts = numberOf(field(json, "hard_products"))};
    layer.recurrentReuse = layer.recurrentReuse > 0 ? layer.recurrentReuse : layer.reuse;
    const std::string strategy = lowered(textOf(field(json, "strategy")));
    if (strategy.starts_with("resource") || (strategy.empty() && layer.reuse > 1)) {
        layer.strategy = Strategy::Resource;
    }
    for (const Json& count : field(json, "csd_hist")) {
        layer.digitCounts.push_back(numberOf(count).value_or(0));
    }
    return layer;
}

/// All that designs and single layers have in common.
Row settingsOf(const Json& json) {
    Row row{.id = textOf(field(json, "id")),
            .group = textOf(field(field(json, "source"), "group")),
            .family = textOf(field(json, "family")),
            .architecture = textOf(field(json, "arch"))};
    row.target.part.family = dspFamilyOf(textOf(field(json, "part")));
    row.target.backend = textOf(field(json, "tool")) == "vivado_hls" ? Backend::Vivado : Backend::Vitis;
    row.target.io = textOf(field(json, "io_type")) == "io_stream" ? IoType::Stream : IoType::Parallel;
    if (const auto clock = numberOf(field(json, "clock_ns")); clock > 0.0) {
        row.target.clockNs = *clock;
    }
    if (const auto margin = numberOf(field(json, "clock_uncertainty_ns")); margin && *margin < row.target.clockNs) {
        row.clockMargin = *margin / row.target.clockNs;
    }
    if (const std::string forced = textOf(field(json, "mul_impl")); forced == "dsp" || forced == "fabric") {
        row.multipliers = forced == "dsp" ? circuit::Multipliers::Dsp : circuit::Multipliers::Fabric;
    }
    for (const Json& flag : field(json, "flags")) {
        row.hasElementWidths |= flag == "per_element_precision";
        row.hasForeignKernels |= flag == "prerelease_kernels" || flag == "kernels_not_upstream";
    }
    return row;
}

class RowReader {
public:
    void read(const Json& json) {
        if (!json.is_object()) {
            fail("it is not a JSON object");
        }
        if (field(json, "layer").is_object()) {
            readLayer(json);
        } else {
            readDesign(json);
        }
    }

    std::vector<Row> rows;

private:
    struct Unmatched {
        std::size_t row = 0;
        /// The layers that have no results yet, as the table spells them; the others are empty.
        std::vector<std::string> layers;
    };

    void readDesign(const Json& json) {
        Row row = settingsOf(json);
        Unmatched& unmatched = designs_[row.id] = {.row = rows.size()};
        for (const Json& layer : field(json, "layers")) {
            row.layers.push_back(layerOf(layer));
            unmatched.layers.push_back(layer.dump());
        }
        const Json& results = field(json, "results");
        row.hls = resultsOf(field(results, "hls"));
        row.fifos = resultsOf(field(results, "hls_fifo"));
        row.synthesis = resultsOf(field(results, "synth"));
        rows.push_back(std::move(row));
    }

    void readLayer(const Json& json) {
        const Results results = resultsOf(field(json, "results"));
        if (const auto design = designs_.find(textOf(field(json, "design_id"))); design != designs_.end()) {
            std::vector<std::string>& layers = design->second.layers;
            if (const auto match = std::find(layers.begin(), layers.end(), json["layer"].dump());
                match != layers.end()) {
                rows[design->second.row].layers[match - layers.begin()].results = results;
                match->clear();
                return;
            }
        }
        Row row = settingsOf(json);
        RowLayer& layer = row.layers.emplace_back(layerOf(json["layer"]));
        layer.results = results;
        row.architecture = fmt::format("{}:{}>{}", layer.kind, layer.inputs, layer.outputs);
        rows.push_back(std::move(row));
    }

    std::map<std::string, Unmatched> designs_;
};

} // namespace

std::vector<Row> readRows(const std::vector<std::filesystem::path>& files) {
    RowReader reader;
    for (const std::filesystem::path& file : files) {
        const std::string text = readFile(file);
        int number = 0;
        for (const std::string_view line : split(text, '\n')) {
            ++number;
            try {
                if (!trimmed(line).empty()) {
                    reader.read(parseJson(line));
                }
            } catch (const Error& error) {
                fail("{}, line {}: {}", file.string(), number, error.what());
            }
        }
    }
    return std::move(reader.rows);
}

} // namespace lutra::calibrate
