// The small tables of a project: view state, marks, reports and cluster jobs.

#include "core/project/store/connection.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/upgrade.hpp"

namespace lutra {
namespace fs = std::filesystem;

std::map<std::string, std::string> Project::viewValues() const {
    std::map<std::string, std::string> values;
    connection_->read([&](Database& database) {
        database.query("SELECT key, value FROM view_state", {},
                       [&](const SqlRow& row) { values[row.text(0)] = row.text(1); });
    });
    return values;
}

void Project::setViewValues(const std::map<std::string, std::string>& values) {
    try {
        bool isOld = false;
        connection_->read([&](Database& database) { isOld = isFormat1(database); });
        if (isOld) {
            return;
        }
        connection_->write([&](Database& database) {
            for (const auto& [key, value] : values) {
                database.run("INSERT INTO view_state VALUES (?1, ?2) "
                             "ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE value <> ?2",
                             {key, value});
            }
        });
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a zoom that is forgotten is not worth a message.
    }
}

std::vector<MarkedDesign> Project::markedDesigns() const {
    std::vector<MarkedDesign> designs;
    connection_->read([&](Database& database) {
        const std::string sql = fmt::format("SELECT design, name, pinned FROM marks WHERE design IN "
                                            "(SELECT design FROM designs WHERE {0} = ?1 UNION "
                                            "SELECT design FROM results WHERE {0} = ?1) ORDER BY name, design",
                                            modelColumn(database));
        database.query(sql, {std::int64_t{modelNumber_}}, [&](const SqlRow& row) {
            designs.push_back({connection_->designAt(row.text(0)), row.text(1), row.integer(2) != 0});
        });
    });
    return designs;
}

void Project::mark(const MarkedDesign& design) {
    connection_->write([&](Database& database) {
        const std::string key = storeDesign(database, design.design, modelNumber_);
        database.run("DELETE FROM marks WHERE design = ?", {key});
        if (design.pinned || !design.name.empty()) {
            database.run("INSERT INTO marks VALUES (?, ?, ?)", {key, design.name, std::int64_t{design.pinned}});
        }
    });
}

Design Project::design(Hash hash) const {
    Design design;
    connection_->read([&](Database&) { design = connection_->designAt(toHex(hash)); });
    return design;
}

std::vector<StoredReport> Project::reports() const {
    std::vector<StoredReport> reports;
    connection_->read([&](Database& database) {
        const std::string sql =
            fmt::format("SELECT id, text, design, name, stage, {}, {}, {} FROM reports WHERE {} = ? ORDER BY id",
                        figureColumns(), figureColumns("estimated_"), engineColumn(database), modelColumn(database));
        database.query(sql, {std::int64_t{modelNumber_}}, [&](const SqlRow& row) {
            Comparison comparison{.label = row.text(3),
                                  .stage = findReportStage(row.bytes(4)).value_or(ReportStage::Hls)};
            int column = 5;
            for (const Figure figure : allFigures) {
                comparison.reported[figure] = row.isNull(column) ? std::nullopt : std::optional(row.integer(column));
                ++column;
            }
            for (const Figure figure : allFigures) {
                comparison.estimated[figure] = row.integer(column++);
            }
            reports.push_back({row.integer(0), row.text(1), connection_->designAt(row.text(2)), comparison,
                               static_cast<int>(row.integer(column))});
        });
    });
    return reports;
}

StoredReport Project::addReport(const std::string& name, const std::string& text, const Design& design,
                                const Estimate& estimate) {
    StoredReport report{.text = text, .design = design, .comparison = compare(name, estimate, parseReport(text))};
    connection_->write([&](Database& database) {
        const std::string key = storeDesign(database, design, modelNumber_);
        const auto known = database.integer("SELECT id FROM reports WHERE design = ? AND text = ? AND model = ?",
                                            {key, text, std::int64_t{modelNumber_}});
        SqlValues values{known ? SqlValue(*known) : SqlValue(), key, name,
                         std::string(nameOf(report.comparison.stage))};
        for (const Figure figure : allFigures) {
            const std::optional<std::int64_t> reported = report.comparison.reported[figure];
            values.push_back(reported ? SqlValue(*reported) : SqlValue());
        }
        for (const Figure figure : allFigures) {
            values.emplace_back(report.comparison.estimated[figure]);
        }
        values.insert(values.end(), {text, std::int64_t{engineVersion}, std::int64_t{modelNumber_}});
        const std::string sql =
            fmt::format("REPLACE INTO reports VALUES ({}) RETURNING id", placeholders(values.size()));
        report.id = *database.integer(sql, values);
    });
    return report;
}

void Project::removeReport(RowId report) {
    connection_->write([&](Database& database) { database.run("DELETE FROM reports WHERE id = ?", {report}); });
}

std::vector<fs::path> Project::clusterJobs() const {
    std::vector<fs::path> folders;
    connection_->read([&](Database& database) {
        database.query("SELECT folder FROM cluster_jobs ORDER BY rowid", {},
                       [&](const SqlRow& row) { folders.emplace_back(row.text(0)); });
    });
    return folders;
}

void Project::addClusterJob(const fs::path& folder) {
    connection_->write(
        [&](Database& database) { database.run("INSERT OR IGNORE INTO cluster_jobs VALUES (?)", {folder.string()}); });
}

void Project::removeClusterJob(const fs::path& folder) {
    connection_->write(
        [&](Database& database) { database.run("DELETE FROM cluster_jobs WHERE folder = ?", {folder.string()}); });
}

} // namespace lutra
