#include "core/workbench/comparing.hpp"

#include "core/base/text.hpp"
#include "core/explore/results/result_text.hpp"
#include "core/project/store/project.hpp"
#include "core/workbench/models.hpp"

#include <algorithm>

namespace lutra {
namespace {

std::vector<Contender> contendersOf(const Workbench& bench, const ResultTable& table, const std::vector<int>& rows,
                                    const Job& job) {
    std::map<ModelNumber, Workbench> benches{{bench.project()->modelNumber(), bench}};
    std::vector<Contender> contenders;
    for (const int row : rows) {
        const Result& result = table.row(row);
        if (result.outcome.failed()) {
            fail("'{}' cannot be built: {}", table.titleOf(row), result.outcome.error);
        }
        if (!benches.contains(result.model)) {
            benches.emplace(result.model, benchOf(bench, result.model, job.quiet()));
        }
        Workbench& own = benches.at(result.model);
        own.setDesign(bench.project()->design(result.design));
        contenders.push_back({own.evaluator(), own.design()});
    }
    return contenders;
}

} // namespace

int findResult(const ResultTable& table, const std::string& name) {
    const std::vector<int> all = table.filtered();
    const std::vector<std::string> titles = titlesOf(table, all);
    std::vector<int> rows = all;
    // A title may go on to say which model or sweep it is of.
    std::erase_if(rows, [&](int row) {
        return table.titleOf(row) != name && titles[row] != name &&
               !(name.size() > table.titleOf(row).size() && titles[row].starts_with(name + ", "));
    });
    if (rows.empty() && !name.empty()) {
        rows = all;
        std::erase_if(rows, [&](int row) { return !toHex(table.row(row).design).starts_with(name); });
    }
    if (rows.empty()) {
        fail("no result has the name or key '{}'{}", name, didYouMean(name, titles));
    }
    if (std::ranges::any_of(rows, [&](int row) { return table.row(row).design != table.row(rows.front()).design; })) {
        fail("'{}' stands for several designs; give the key of one, or a whole title such as '{}'", name,
             titles[rows.back()]);
    }
    const std::vector<int> current = table.comparable(rows);
    return current.empty() ? rows.back() : current.back();
}

DesignComparison compareResults(const Workbench& bench, const ResultTable& table, const std::vector<int>& rows,
                                const Job& job) {
    return compareDesigns(contendersOf(bench, table, rows, job), job);
}

std::map<RowId, LossMargins> marginsOfResults(const Workbench& bench, const ResultTable& table, std::vector<int> rows,
                                              const std::vector<std::string>& metrics, const Job& job) {
    std::erase_if(
        rows, [&](int row) { return table.isStale(row) || table.isOutdated(row) || table.row(row).outcome.failed(); });
    const std::vector<Contender> contenders = contendersOf(bench, table, rows, job);
    std::map<RowId, LossMargins> margins;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        margins[table.row(rows[i]).id] = marginsOf(contenders[i], metrics, job.quiet());
        job.report(static_cast<double>(i + 1) / static_cast<double>(rows.size()));
    }
    return margins;
}

} // namespace lutra
