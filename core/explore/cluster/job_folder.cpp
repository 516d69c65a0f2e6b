#include "core/explore/cluster/job_folder.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/format_1.hpp"
#include "core/project/store/state_table.hpp"
#include "core/project/store/upgrade.hpp"
#include "core/read/containers/json.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SlurmRequest, partition, time, memory, cpus, options, atOnce)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClusterSettings, request, tasks, attempts, program, tool)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepRecord, name, kind, definition, data, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobOrder::Task, points, config, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figures, latency, ii, lut, ff, dsp, bram18)

namespace {

constexpr int orderVersion = 2;

std::string lineOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json toJson(const FinishedPoint& point) {
    const Outcome& outcome = point.outcome;
    // As text, since JSON has no infinity.
    std::map<std::string, std::string> metrics;
    for (const auto& [id, value] : outcome.metrics) {
        metrics[id] = fmt::format("{}", value);
    }
    Json coordinates = Json::array();
    for (const auto& [knob, value] : point.coordinates) {
        coordinates.push_back(Json::array({knob, value}));
    }
    const std::string design = toConfigText(point.design, ConfigSyntax::Json, WeightsAs::Name);
    return {{"index", point.index},          {"coordinates", coordinates}, {"design", design},
            {"error", outcome.error},        {"metrics", metrics},         {"figures", outcome.figures},
            {"area", outcome.area},          {"part", outcome.part},       {"clock_ns", outcome.clockNs},
            {"basis", nameOf(outcome.basis)}};
}

FinishedPoint pointFrom(const Json& json, const JobOrder& order, const Model& model) {
    FinishedPoint point{.index = json.at("index"),
                        .coordinates = json.at("coordinates"),
                        .design = order.designOf(json.at("design").get<std::string>(), model),
                        .outcome = {.error = json.at("error"),
                                    .figures = json.at("figures"),
                                    .area = json.at("area"),
                                    .part = json.at("part"),
                                    .clockNs = json.at("clock_ns"),
                                    .basis = costBasisNamed(json.value("basis", ""))}};
    for (const auto& [id, value] : json.at("metrics").items()) {
        point.outcome.metrics.emplace_back(id, parseReal(value.get<std::string>()).value_or(0));
    }
    return point;
}

template <typename Read>
auto readOrderFile(const fs::path& folder, const Read& read) {
    const fs::path file = folder / "job.json";
    try {
        const Json json = Json::parse(readFile(file));
        if (json.at("version") > orderVersion) {
            fail("{}: another version of Lutra wrote this job; use the same version on every machine", file.string());
        }
        return read(json);
    } catch (const Json::exception& error) {
        fail("{}: the file is damaged: {}", file.string(), error.what());
    }
}

} // namespace

Design JobOrder::designOf(std::string_view config, const Model& model) const {
    return sweep.engine == format1Engine ? format1Design(config, model)
                                         : parseConfig(config, model, sweep.weights).design;
}

void JobFolder::writeOrder(const JobOrder& order, const ModelSource& model) const {
    std::vector<std::string> names;
    for (const ModelSource::File& file : model.files) {
        writeFileAtomically(path_ / fmt::format("model-{}", names.size()), file.bytes);
        names.push_back(file.name);
    }
    writeFileAtomically(path_ / "job.json",
                        lineOf({{"version", orderVersion},
                                {"engine", order.sweep.engine},
                                {"title", order.title},
                                {"settings", order.settings},
                                {"array_limit", order.arrayLimit},
                                {"sweep", order.sweep},
                                {"weights", order.sweep.weights ? toText(*order.sweep.weights) : ""},
                                {"data", fieldsOf(order.data, path_)},
                                {"background_rate", order.workingPoint.share},
                                {"tasks", order.tasks},
                                {"model", names}}));
}

JobOrder JobFolder::readOrder() const {
    return readOrderFile(path_, [&](const Json& json) {
        JobOrder order{json.at("title"),
                       json.at("settings"),
                       std::max(json.at("array_limit").get<int>(), 1),
                       json.at("sweep"),
                       dataSourceFrom(json.at("data"), path_),
                       json.at("tasks")};
        order.workingPoint.share = json.value("background_rate", order.workingPoint.share);
        order.sweep.engine = json.value("engine", format1Engine);
        if (const std::string weights = json.value("weights", ""); !weights.empty()) {
            order.sweep.weights = parseOwnWeights(weights);
        }
        return order;
    });
}

ModelSource JobFolder::readModel() const {
    return readOrderFile(path_, [&](const Json& json) {
        ModelSource model;
        for (const Json& name : json.at("model")) {
            model.files.push_back({name, readFile(path_ / fmt::format("model-{}", model.files.size()))});
        }
        return model;
    });
}

bool JobFolder::isOwn() const {
    struct stat status{};
    return stat(path_.c_str(), &status) == 0 && status.st_uid == getuid();
}

std::vector<int> JobFolder::readSubmissions(std::size_t tasks) const {
    std::vector<int> counts(tasks);
    std::ifstream file(path_ / "submissions.txt");
    for (int& count : counts) {
        file >> count;
    }
    return counts;
}

void JobFolder::writeSubmissions(const std::vector<int>& counts) const {
    std::string text;
    for (const int count : counts) {
        text += fmt::format("{}\n", count);
    }
    writeFileAtomically(path_ / "submissions.txt", text);
}

void JobFolder::appendPoints(int task, const std::vector<FinishedPoint>& points) const {
    // The first line end closes a line that a killed run left unfinished.
    std::string lines = "\n";
    for (const FinishedPoint& point : points) {
        lines += lineOf(toJson(point));
    }
    const fs::path path = fileOf(task, ".points");
    std::ofstream file(path, std::ios::binary | std::ios::app);
    if (!(file << lines << std::flush)) {
        fail("{}: cannot be written; check the free space and your quota", path.string());
    }
}

std::vector<FinishedPoint> JobFolder::readPoints(const JobOrder& order, int task, const Model& model,
                                                 std::uintmax_t& offset) const {
    std::ifstream file(fileOf(task, ".points"), std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    std::vector<FinishedPoint> points;
    for (std::string line; std::getline(file, line) && !file.eof();) {
        offset += line.size() + 1;
        const Json json = Json::parse(line, nullptr, false);
        try {
            if (!json.is_discarded()) {
                points.push_back(pointFrom(json, order, model));
            }
        } catch (const Json::exception& error) {
            fail("{}: the file is damaged: {}", fileOf(task, ".points").string(), error.what());
        }
    }
    return points;
}

fs::path JobFolder::fileOf(int task, std::string_view suffix) const {
    return path_ / fmt::format("task-{}{}", task, suffix);
}

} // namespace lutra
