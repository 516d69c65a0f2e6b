#pragma once

#include "core/workbench/reports.hpp"

#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;

namespace lutra {

/// The project's vendor reports, each with its stage and beside the estimate of its design.
class ReportsPanel : public QWidget {
    Q_OBJECT

public:
    explicit ReportsPanel(QWidget* parent = nullptr);

    /// The last is shown first, with its layers.
    void setReports(std::vector<ListedReport> reports);
    void setCurrentDesign(const Design& design);

signals:
    void importRequested();
    void removalRequested(const lutra::ListedReport& report);
    void designRequested(const lutra::Design& design);
    void layerChosen(int layer);

private:
    const ListedReport* chosenReport() const;
    void showDesigns();

    std::vector<ListedReport> reports_;
    Design design_;
    QLabel* hint_;
    QPushButton* adopt_;
    QPushButton* remove_;
    QTreeWidget* tree_;
};

} // namespace lutra
