#pragma once

#include "core/explore/results/comparison.hpp"

#include <QDialog>

class QComboBox;
class QTableWidget;

namespace lutra {

class Plot;
struct ResultView;

/// Some results side by side: their figures, the settings in which they differ, and their ROC curves.
class CompareDialog : public QDialog {
    Q_OBJECT

public:
    /// The comparison has the designs in the order of `rows`.
    CompareDialog(std::shared_ptr<const ResultView> view, std::vector<int> rows, DesignComparison comparison,
                  QWidget* parent = nullptr);

    /// A line a design, with the differing settings as further columns.
    std::string csv() const;

signals:
    void saveRequested();

private:
    QString titleOf(std::size_t design) const;
    void addHeading(const QString& text);
    void addLine(const QString& label, const QStringList& cells, const QList<bool>& stressed = {});
    void addFigures();
    void addDifferences();
    void drawCurves();

    std::shared_ptr<const ResultView> view_;
    std::vector<int> rows_;
    DesignComparison comparison_;
    QTableWidget* table_;
    QComboBox* signal_;
    Plot* roc_;
};

} // namespace lutra
