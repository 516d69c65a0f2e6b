#pragma once

#include <QWidget>

#include <memory>

class QLabel;
class QTableWidget;

namespace lutra {

struct Diagnosis;
struct Finding;

/// The findings, the most harmful first, each with a button that fixes it.
class FindingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit FindingsPanel(QWidget* parent = nullptr);

    void setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis);
    /// Greys out the findings, which are no longer of the current design.
    void setOutdated();
    /// Shows nothing but the reason.
    void clear(const QString& reason);

signals:
    void layerChosen(int layer);
    /// The finding has a fix.
    void fixRequested(const lutra::Finding& finding);

protected:
    void changeEvent(QEvent* event) override;

private:
    void fill();
    void fillRow(int row, const Finding& finding);

    std::shared_ptr<const Diagnosis> diagnosis_;
    QLabel* status_;
    QTableWidget* table_;
};

} // namespace lutra
