#include "app/calibrate/commands.hpp"

#include "app/calibrate/validation.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/hardware/estimate/estimate_json.hpp"

#include <nlohmann/json.hpp>

#include <ostream>

namespace lutra::calibrate {
namespace {

constexpr std::string_view usage = R"(Usage: lutra-calibrate COMMAND TABLE.jsonl... [OPTIONS]

  fit       Fit the estimator's constants to tables of designs and then of layers, and print them
  validate  Print the errors on real networks, cross-validated by architecture
  predict   Print the estimate of each design as a line of JSON

  --output FILE     fit: write the constants to this file, such as resources/estimator/constants.txt
  --folds N         fit, validate: the number of folds (5)
  --constants FILE  predict: use these constants instead of the built-in ones
)";

struct Request {
    std::string command;
    std::vector<std::filesystem::path> tables;
    std::filesystem::path output;
    std::filesystem::path constants;
    int folds = 5;
};

std::optional<Request> parseRequest(const std::vector<std::string>& words) {
    Request request{.command = words.empty() ? "" : words.front()};
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string& word = words[i];
        const bool hasValue = i + 1 < words.size();
        if (!word.starts_with('-')) {
            request.tables.emplace_back(word);
        } else if (word == "--output" && hasValue && request.command == "fit") {
            request.output = words[++i];
        } else if (word == "--constants" && hasValue && request.command == "predict") {
            request.constants = words[++i];
        } else if (word == "--folds" && hasValue && parseInteger(words[i + 1]) > 1) {
            request.folds = static_cast<int>(std::min(*parseInteger(words[++i]), 1000LL));
        } else {
            return std::nullopt;
        }
    }
    const bool known = request.command == "fit" || request.command == "validate" || request.command == "predict";
    return known && !request.tables.empty() ? std::optional(request) : std::nullopt;
}

void predict(const std::vector<Sample>& samples, const Calibration& calibration, std::ostream& results) {
    for (const Sample& sample : samples) {
        std::vector<std::string> names;
        for (const RowLayer& layer : sample.row.layers) {
            names.push_back(fmt::format("{}_{}", layer.kind, names.size()));
        }
        nlohmann::ordered_json line{{"id", sample.row.id}};
        line.update(toJson(estimate(sample.circuit, calibration), names));
        results << line.dump() << '\n';
    }
}

void carryOut(const Request& request, std::ostream& results, std::ostream& messages) {
    const std::vector<Sample> samples = samplesOf(readRows(request.tables));
    if (request.command == "predict") {
        predict(samples,
                request.constants.empty() ? builtInCalibration() : parseCalibration(readFile(request.constants)),
                results);
        return;
    }
    const std::vector<HeldOut> heldOut = crossValidate(samples, request.folds);
    (request.command == "validate" ? results : messages) << "Median error % / SMAPE % / Spearman\n\n"
                                                         << errorTable(heldOut);
    if (request.command == "fit") {
        const std::string constants = toString(calibrate(samples, heldOut));
        if (request.output.empty()) {
            results << constants;
        } else {
            writeFileAtomically(request.output, constants);
        }
    }
}

} // namespace

int run(const std::vector<std::string>& words, std::ostream& results, std::ostream& messages) {
    if (!words.empty() && (words.back() == "--help" || words.back() == "-h")) {
        results << usage;
        return 0;
    }
    const std::optional<Request> request = parseRequest(words);
    if (!request) {
        messages << usage;
        return 2;
    }
    try {
        carryOut(*request, results, messages);
    } catch (const Error& error) {
        messages << "lutra-calibrate: " << error.what() << '\n';
        return 1;
    }
    return 0;
}

} // namespace lutra::calibrate
