#pragma once

#include "core/explore/search/loss_limit.hpp"
#include "core/project/store/records.hpp"

#include <QWidget>

class QPushButton;
class QVBoxLayout;

namespace lutra {

struct Metric;

/// One or more limits on the loss, each of its own metric.
class LimitList : public QWidget {
    Q_OBJECT

public:
    /// The limit to suggest for a metric in which the float model has this score.
    using UsualLoss = double (*)(const Metric& metric, double floatScore);

    /// `metrics` are those on offer. `floatScores` may lack any of them. It starts with no row.
    LimitList(std::vector<const Metric*> metrics, MetricValues floatScores, UsualLoss usualLoss,
              QWidget* parent = nullptr);

    /// A limit without a loss gets the usual one. Those of metrics that are not on offer are left out.
    void setLimits(const LossLimits& limits);
    /// An empty field gives a limit without a loss. Throws an Error for one that holds no number.
    LossLimits limits() const;

signals:
    void changed();

private:
    class Row;

    void addRow(const LossLimit& limit);
    void addUnusedMetric();
    void removeRow(Row* row);
    void showButtons();

    std::vector<const Metric*> metrics_;
    MetricValues floatScores_;
    UsualLoss usualLoss_;
    QVBoxLayout* column_;
    QPushButton* add_;
    std::vector<Row*> rows_;
};

} // namespace lutra
