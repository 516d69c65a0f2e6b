#pragma once

#include "core/explore/results/comparison.hpp"

#include <QDialog>

class QComboBox;

namespace lutra {

class Plot;
class TextTableView;

/// Some results beside float: their figures, the settings in which they differ, and their ROC curves.
class CompareDialog : public QDialog {
    Q_OBJECT

public:
    /// The comparison has the designs in the order of `rows`.
    CompareDialog(std::shared_ptr<const ResultSet> results, std::vector<int> rows, DesignComparison comparison,
                  QWidget* parent = nullptr);

    const TextTable& table() const;
    std::string csv() const;

signals:
    void saveRequested();

private:
    QWidget* makeCurves();
    QWidget* makeButtons();
    void drawCurves();

    std::shared_ptr<const ResultSet> results_;
    std::vector<int> rows_;
    DesignComparison comparison_;
    TextTableView* table_;
    QComboBox* signal_;
    Plot* roc_;
};

} // namespace lutra
