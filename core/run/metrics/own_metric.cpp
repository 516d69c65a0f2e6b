#include "core/run/metrics/own_metric.hpp"

#include <algorithm>
#include <cctype>
#include <mutex>
#include <numeric>
#include <random>

namespace lutra {
namespace {

constexpr char ownTagMark = '#';
/// A prime, which keeps the groups out of step with labels that repeat.
constexpr std::size_t mostLeftOutGroups = 23;

struct OwnDeclarations {
    std::mutex mutex;
    std::map<std::string, Metric, std::less<>> byId;
};

OwnDeclarations& ownDeclarations() {
    static OwnDeclarations declarations;
    return declarations;
}

const Metric& declareOwn(const std::string& name, bool higherIsBetter) {
    if (name.empty() || !std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; })) {
        fail("a metric's name consists of letters, digits and underscores, which '{}' does not", name);
    }
    if (findMetric(name) != nullptr) {
        fail("Lutra has a metric named {} already; give yours another name", name);
    }
    std::random_device random;
    const std::string id = fmt::format("{}{}{:08x}{:08x}", name, ownTagMark, random(), random());
    OwnDeclarations& declarations = ownDeclarations();
    const std::lock_guard lock(declarations.mutex);
    return declarations.byId[id] = {id, name, "A metric of your own.", higherIsBetter};
}

} // namespace

OwnMetric::OwnMetric(const std::string& name, bool higherIsBetter, Function computed)
    : metric(declareOwn(name, higherIsBetter)), function(std::move(computed)) {}

Score OwnMetric::score(const DataSet& data, const Array& output, const Array& floatOutput, bool intervals) const {
    Score result{function(data, output, floatOutput)};
    const std::size_t groups = std::min(mostLeftOutGroups, data.samples());
    if (!intervals || groups < 2) {
        return result;
    }
    std::vector<double> without;
    for (std::size_t group = 0; group < groups; ++group) {
        std::vector<std::size_t> rows(data.samples());
        std::iota(rows.begin(), rows.end(), 0);
        std::erase_if(rows, [&](std::size_t row) { return row % groups == group; });
        without.push_back(function(data.taken(rows), output.taken(rows), floatOutput.taken(rows)));
    }
    // So scaled, the variance that lossOf takes of influences is the jackknife's.
    const auto count = static_cast<double>(groups);
    const double mean = std::reduce(without.begin(), without.end()) / count;
    Influence influence;
    for (const double value : without) {
        influence.push_back(static_cast<float>((mean - value) * (count - 1) / count));
    }
    result.influence = std::make_shared<const Influence>(std::move(influence));
    return result;
}

bool isOwnMetric(std::string_view id) {
    return id.find(ownTagMark) != std::string_view::npos;
}

const Metric* findOwnMetric(std::string_view id) {
    OwnDeclarations& declarations = ownDeclarations();
    const std::lock_guard lock(declarations.mutex);
    const auto found = declarations.byId.find(id);
    return found == declarations.byId.end() ? nullptr : &found->second;
}

} // namespace lutra
