// The sweeps and results of a project.

#include "core/base/text.hpp"
#include "core/project/store/connection.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/upgrade.hpp"
#include "core/project/store/weights_table.hpp"
#include "core/run/metrics/metrics.hpp"
#include "core/run/metrics/own_metric.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

using Columns = std::vector<std::pair<std::string, SqlValue>>;

std::vector<SweepRecord> readSweeps(Database& database, const ModelLookup& models) {
    std::vector<SweepRecord> sweeps;
    const bool isOld = isFormat1(database);
    database.query(fmt::format("SELECT id, name, kind, definition, data, points, "
                               "(SELECT count(*) FROM sweep_points WHERE sweep = id), {}, {} FROM sweeps ORDER BY id",
                               engineColumn(database), modelColumn(database)),
                   {}, [&](const SqlRow& row) {
                       sweeps.push_back({row.integer(0), row.text(1), row.text(2),
                                         isOld ? format1Definition(row.text(3), models(firstModel)) : row.text(3),
                                         parseHash(row.bytes(4)), row.integer(5), row.integer(6),
                                         static_cast<int>(row.integer(7)), std::nullopt,
                                         static_cast<ModelNumber>(row.integer(8))});
                   });
    for (SweepRecord& sweep : sweeps) {
        sweep.weights = weightsNamedIn(database, sweep.definition);
    }
    return sweeps;
}

std::set<std::string> resultColumns(Database& database) {
    std::set<std::string> names;
    database.query("PRAGMA table_info(results)", {}, [&](const SqlRow& row) { names.insert(row.text(1)); });
    return names;
}

/// Only words of our own become names of columns; a user's layer names stay in `point`.
bool hasOwnColumn(const std::string& knob) {
    const auto isPlain = [](char letter) { return (letter >= 'a' && letter <= 'z') || letter == '_'; };
    return !knob.empty() && std::all_of(knob.begin(), knob.end(), isPlain) && knob != knobs::part &&
           findMetric(knob) == nullptr;
}

SqlValue numberOrText(const std::string& text) {
    if (const auto whole = parseInteger(text)) {
        return static_cast<std::int64_t>(*whole);
    }
    const auto real = parseReal(text);
    return real ? SqlValue(*real) : SqlValue(text);
}

Columns columnsOf(const FinishedPoint& point) {
    Columns columns;
    for (const auto& [knob, value] : point.coordinates) {
        if (hasOwnColumn(knob)) {
            columns.emplace_back(knob, numberOrText(value));
        }
    }
    const Outcome& outcome = point.outcome;
    if (outcome.failed()) {
        columns.emplace_back("error", outcome.error);
        return columns;
    }
    columns.insert(columns.end(), {{"part", outcome.part}, {"clock_ns", outcome.clockNs}, {"area", outcome.area}});
    for (const Figure figure : allFigures) {
        columns.emplace_back(nameOf(figure), outcome.figures[figure]);
    }
    if (outcome.basis != CostBasis{}) {
        columns.emplace_back("basis", std::string(nameOf(outcome.basis)));
    }
    for (const auto& [metric, value] : outcome.metrics) {
        if (!isOwnMetric(metric)) {
            columns.emplace_back(metricOf(metric).id, value);
        }
    }
    return columns;
}

std::string jsonOf(Database& database, const Coordinates& coordinates) {
    SqlValues values;
    for (const auto& [knob, value] : coordinates) {
        values.insert(values.end(), {knob, value});
    }
    return *database.text(fmt::format("SELECT json_object({})", placeholders(values.size())), values);
}

/// What the results of one sweep have in common.
struct Provenance {
    std::string data;
    std::int64_t engine = 0;
    ModelNumber model = firstModel;
};

RowId storeResult(Database& database, FinishedPoint point, const Provenance& from,
                  std::set<std::string>& existingColumns) {
    if (point.design.isRetrained()) {
        point.coordinates.push_back(retrainedCoordinate);
    }
    SqlValues values{storeDesign(database, point.design, from.model), from.data, from.engine, std::int64_t{from.model},
                     jsonOf(database, point.coordinates)};
    if (const auto id = database.integer(
            "SELECT id FROM results WHERE design = ? AND data = ? AND engine = ? AND model = ? AND point = ?",
            values)) {
        return *id;
    }
    std::string names = "design, data, engine, model, point";
    for (auto& [name, value] : columnsOf(point)) {
        if (existingColumns.insert(name).second) {
            database.script(fmt::format("ALTER TABLE results ADD COLUMN \"{}\"", name));
        }
        names += fmt::format(", \"{}\"", name);
        values.push_back(std::move(value));
    }
    return *database.integer(
        fmt::format("INSERT INTO results ({}) VALUES ({}) RETURNING id", names, placeholders(values.size())), values);
}

void updateQuickRows(Database& database, Hash design, ModelNumber model, const Outcome& full) {
    SqlValues values{full.area, std::string(nameOf(full.basis))};
    for (const Figure figure : allFigures) {
        values.emplace_back(full.figures[figure]);
    }
    values.insert(values.end(), {toHex(design), std::int64_t{engineVersion}, std::int64_t{model}});
    database.run(fmt::format("UPDATE results SET area = ?, basis = ?, {} "
                             "WHERE design = ? AND engine = ? AND model = ? AND basis LIKE 'quick%'",
                             figureColumns("", " = ?")),
                 values);
}

/// `results` is sorted by id.
std::size_t indexOf(const std::vector<Result>& results, RowId id) {
    const auto isBefore = [&](const Result& result) { return result.id < id; };
    return std::partition_point(results.begin(), results.end(), isBefore) - results.begin();
}

/// The rows that meet a condition on the table `results`, by id.
std::vector<Result> readResults(Database& database, std::string_view condition, const SqlValues& values) {
    std::vector<std::string> metrics;
    std::string metricColumns;
    const std::set<std::string> columns = resultColumns(database);
    for (const std::string& name : columns) {
        if (findMetric(name) != nullptr) {
            metrics.push_back(name);
            metricColumns += fmt::format(", \"{}\"", name);
        }
    }
    std::vector<Result> results;
    const auto readRow = [&](const SqlRow& row) {
        Result& result = results.emplace_back(
            Result{.id = row.integer(0),
                   .design = parseHash(row.bytes(1)),
                   .data = parseHash(row.bytes(2)),
                   .outcome = {.error = row.text(3), .area = row.real(4), .part = row.text(5), .clockNs = row.real(6)},
                   .name = row.text(7),
                   .pinned = row.integer(8) != 0,
                   .engine = static_cast<int>(row.integer(9)),
                   .model = static_cast<ModelNumber>(row.integer(10))});
        result.outcome.basis = costBasisNamed(row.text(11));
        int column = 12;
        for (const Figure figure : allFigures) {
            result.outcome.figures[figure] = row.integer(column++);
        }
        for (const std::string& metric : metrics) {
            if (!row.isNull(column)) {
                result.outcome.metrics.emplace_back(metric, row.real(column));
            }
            ++column;
        }
    };
    database.query(fmt::format("SELECT id, design, data, error, area, part, clock_ns, name, pinned, {}, {}, {}, {}{} "
                               "FROM results LEFT JOIN marks USING (design) WHERE {} ORDER BY id",
                               engineColumn(database), modelColumn(database),
                               columns.contains("basis") ? "basis" : "NULL", figureColumns(), metricColumns, condition),
                   values, readRow);

    const auto resultOf = [&](const SqlRow& row) -> Result& { return results.at(indexOf(results, row.integer(0))); };
    database.query(fmt::format("SELECT results.id, key, value FROM results, json_each(point) WHERE {}", condition),
                   values,
                   [&](const SqlRow& row) { resultOf(row).coordinates.emplace_back(row.text(1), row.text(2)); });
    database.query(fmt::format("SELECT DISTINCT id, sweep FROM results CROSS JOIN sweep_points ON result = id WHERE {} "
                               "ORDER BY id, sweep",
                               condition),
                   values, [&](const SqlRow& row) { resultOf(row).sweeps.push_back(row.integer(1)); });
    return results;
}

} // namespace

std::vector<SweepRecord> Project::sweeps() const {
    std::vector<SweepRecord> sweeps;
    connection_->read([&](Database& database) { sweeps = readSweeps(database, connection_->modelLookup()); });
    return sweeps;
}

SweepRecord Project::addSweep(const SweepRecord& sweep) {
    SweepRecord stored;
    connection_->write([&](Database& database) {
        if (sweep.weights) {
            storeWeights(database, *sweep.weights);
        }
        database.run("INSERT INTO sweeps (kind, definition, data, engine, model, name, points) SELECT ?1, ?2, ?3, ?4, "
                     "?5, ?6, ?7 "
                     "WHERE (?1, ?2, ?3, ?4, ?5) NOT IN (SELECT kind, definition, data, engine, model FROM sweeps)",
                     {sweep.kind, sweep.definition, toHex(sweep.data), std::int64_t{sweep.engine},
                      std::int64_t{modelNumber_}, sweep.name, sweep.points});
        for (const SweepRecord& known : readSweeps(database, connection_->modelLookup())) {
            if (known.kind == sweep.kind && known.definition == sweep.definition && known.data == sweep.data &&
                known.engine == sweep.engine && known.model == modelNumber_) {
                stored = known;
            }
        }
    });
    return stored;
}

void Project::removeSweep(RowId sweep) {
    connection_->write([&](Database& database) {
        database.run("DELETE FROM sweeps WHERE id = ?", {sweep});
        database.run("DELETE FROM sweep_points WHERE sweep = ?", {sweep});
        database.script("DELETE FROM results WHERE id NOT IN (SELECT result FROM sweep_points) "
                        "AND design NOT IN (SELECT design FROM marks);"
                        "DELETE FROM designs WHERE design NOT IN "
                        "(SELECT design FROM results UNION SELECT design FROM marks UNION SELECT design FROM reports)");
        dropUnusedWeights(database);
    });
}

std::vector<std::int64_t> Project::finishedPoints(RowId sweep) const {
    std::vector<std::int64_t> indices;
    connection_->read([&](Database& database) {
        database.query("SELECT position FROM sweep_points WHERE sweep = ? ORDER BY position", {sweep},
                       [&](const SqlRow& row) { indices.push_back(row.integer(0)); });
    });
    return indices;
}

std::vector<Result> Project::addPoints(RowId sweep, const std::vector<FinishedPoint>& points) {
    std::vector<Result> results;
    connection_->write([&](Database& database) {
        std::optional<Provenance> from;
        database.query("SELECT data, engine, model FROM sweeps WHERE id = ?", {sweep}, [&](const SqlRow& row) {
            from = {row.text(0), row.integer(1), static_cast<ModelNumber>(row.integer(2))};
        });
        if (!from) {
            fail("{}: the sweep has been removed from the project", connection_->path.string());
        }
        std::set<std::string> columns = resultColumns(database);
        std::vector<std::string> ids;
        for (const FinishedPoint& point : points) {
            std::optional<RowId> id = database.integer(
                "SELECT result FROM sweep_points WHERE sweep = ? AND position = ?", {sweep, point.index});
            if (!id) {
                id = storeResult(database, point, *from, columns);
                database.run("INSERT INTO sweep_points VALUES (?, ?, ?)", {sweep, point.index, *id});
            }
            if (columns.contains("basis") && !point.outcome.failed() && !point.outcome.basis.isQuick) {
                updateQuickRows(database, hashOf(point.design), from->model, point.outcome);
            }
            ids.push_back(std::to_string(*id));
        }
        results = readResults(database, "results.id IN (SELECT value FROM json_each(?))", {"[" + join(ids, ",") + "]"});
    });
    return results;
}

void Project::replaceQuickCosts(Hash design, const Outcome& full) {
    connection_->write([&](Database& database) {
        if (resultColumns(database).contains("basis")) {
            updateQuickRows(database, design, modelNumber_, full);
        }
    });
}

std::vector<Result> Project::results() const {
    std::vector<Result> results;
    std::vector<std::size_t> order;
    connection_->read([&](Database& database) {
        results = readResults(database, "TRUE", {});
        database.query("SELECT id FROM results LEFT JOIN sweep_points ON result = id ORDER BY sweep, position, id", {},
                       [&](const SqlRow& row) { order.push_back(indexOf(results, row.integer(0))); });
    });
    std::vector<Result> ordered;
    std::vector<bool> taken(results.size());
    for (const std::size_t index : order) {
        if (!taken[index]) {
            taken[index] = true;
            ordered.push_back(std::move(results[index]));
        }
    }
    return ordered;
}

std::optional<Outcome> Project::findOutcome(Hash design, Hash data) const {
    std::optional<Outcome> outcome;
    connection_->read([&](Database& database) {
        const std::string sql =
            fmt::format("SELECT id FROM results WHERE design = ? AND data = ? AND {} = ? AND {} = ? AND error IS NULL",
                        engineColumn(database), modelColumn(database));
        if (const auto id = database.integer(
                sql, {toHex(design), toHex(data), std::int64_t{engineVersion}, std::int64_t{modelNumber_}})) {
            outcome = readResults(database, "results.id = ?", {*id}).front().outcome;
        }
    });
    return outcome;
}

MetricValues Project::floatMetrics(Hash data, int engine, std::optional<ModelNumber> model) const {
    MetricValues metrics;
    connection_->read([&](Database& database) {
        database.query(fmt::format("SELECT metric, value FROM float_metrics WHERE data = ? AND {} = ? AND {} = ? "
                                   "AND value NOT NULL ORDER BY metric",
                                   engineColumn(database), modelColumn(database)),
                       {toHex(data), std::int64_t{engine}, std::int64_t{model.value_or(modelNumber_)}},
                       [&](const SqlRow& row) { metrics.emplace_back(row.text(0), row.real(1)); });
    });
    return metrics;
}

void Project::setFloatMetrics(Hash data, const MetricValues& metrics) {
    connection_->write([&](Database& database) {
        for (const auto& [metric, value] : metrics) {
            if (!isOwnMetric(metric)) {
                database.run("REPLACE INTO float_metrics VALUES (?, ?, ?, ?, ?)",
                             {toHex(data), metric, value, std::int64_t{engineVersion}, std::int64_t{modelNumber_}});
            }
        }
    });
}

} // namespace lutra
