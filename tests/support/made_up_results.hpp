#pragma once

#include "core/explore/results/result_set.hpp"

namespace lutra::testing {

/// A row of sweep 1 on data 7. Its design's hash is its id.
inline Result madeUpResult(RowId id, int bits, double auc, std::int64_t lut) {
    return {.id = id,
            .sweeps = {1},
            .coordinates = {{"bits", std::to_string(bits)}, {"strategy", id % 2 == 0 ? "resource" : "latency"}},
            .design = static_cast<Hash>(id),
            .data = 7,
            .outcome = {.metrics = {{"auc", auc}},
                        .figures = {.latency = 20 - bits, .lut = lut},
                        .area = static_cast<double>(lut) / 1e6,
                        .clockNs = 5}};
}

/// Float has an AUC of 0.95.
inline std::shared_ptr<const ResultSet> madeUpSet(std::vector<Result> rows) {
    const std::vector<SweepRecord> sweeps{{.id = 1, .name = "one"},
                                          {.id = 2, .name = "R&D", .points = 9, .finished = 3}};
    return std::make_shared<const ResultSet>(ResultSet{
        ResultTable(shareRows(std::move(rows)), sweeps, 7, FloatScore{"auc", 0.95}), sweeps, {{"auc", 0.95}}, "auc"});
}

/// Rows 0, 1 and 3 are the front. Row 4 has failed, and row 5 is stale. The last three are of sweep 2.
inline std::shared_ptr<const ResultSet> sixResults() {
    std::vector<Result> rows{madeUpResult(1, 4, 0.8, 1000),  madeUpResult(2, 6, 0.9, 2000),
                             madeUpResult(3, 8, 0.85, 3000), madeUpResult(4, 10, 0.94, 8000),
                             madeUpResult(5, 12, 0, 0),      madeUpResult(6, 14, 0.99, 500)};
    rows[1].name = "<b>mine</b>";
    rows[4].outcome = {.error = "too wide"};
    rows[5].data = 8;
    rows[3].sweeps = rows[4].sweeps = rows[5].sweeps = {2};
    return madeUpSet(rows);
}

} // namespace lutra::testing
