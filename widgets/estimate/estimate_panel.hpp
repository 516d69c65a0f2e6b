#pragma once

#include "core/hardware/estimate/budget.hpp"
#include "core/hardware/estimate/correction.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QTableWidget;

namespace lutra {

class Plot;

/// The totals with their ranges and shares, the figures of each layer, and how estimates compare with reports.
class EstimatePanel : public QWidget {
    Q_OBJECT

public:
    explicit EstimatePanel(QWidget* parent = nullptr);

    /// Either may be null, which empties the panel.
    void setEstimate(std::shared_ptr<const Model> model, std::shared_ptr<const Estimate> estimate);
    void setBudget(const Budget& budget);
    void setComparisons(const std::vector<Comparison>& comparisons);
    /// Greys the figures while those of a newer design are awaited.
    void setStale(bool stale);
    void setSelection(const std::vector<LayerId>& layers);

signals:
    void selectionEdited(const std::vector<lutra::LayerId>& layers);
    void budgetRequested();
    void newPartRequested();

protected:
    void changeEvent(QEvent* event) override;

private:
    QLayout* makeTools();
    void showBasis();
    void showTotals();
    void showLayers();
    void showSelection();
    void readSelection();

    std::shared_ptr<const Model> model_;
    std::shared_ptr<const Estimate> estimate_;
    Budget budget_;
    std::vector<LayerId> selection_;

    QComboBox* stage_;
    QLabel* heading_;
    QTableWidget* totals_;
    QTableWidget* layers_;
    QLabel* notes_;
    Plot* plot_;
};

} // namespace lutra
