#pragma once

#include <QWidget>

#include <memory>
#include <vector>

class QCheckBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;
class QScrollArea;
class QStackedLayout;
class QTabWidget;

namespace lutra {

class EmptyPage;
class LayerRows;
class Plot;
class RangeChart;
class SensitivityView;
struct Diagnosis;
struct Finding;

/// The Diagnose tab: where fixed point leaves float, and why.
class DiagnoseView : public QWidget {
    Q_OBJECT

public:
    explicit DiagnoseView(QWidget* parent = nullptr);

    void setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis);
    /// Greys out what is shown, which is no longer of the current design, and says why.
    void setOutdated(const QString& reason);
    /// Shows nothing but the reason, and a way to attach data if that is what lacks.
    void clear(const QString& reason, bool lacksData = false);
    void setSelection(const std::vector<int>& layers);
    /// The file whose arrays stand in for float; empty if there is none.
    void setReferenceName(const QString& name);

    double threshold() const;
    SensitivityView& sensitivity() const { return *sensitivity_; }

signals:
    void layerChosen(int layer);
    /// The finding has a fix.
    void fixRequested(const lutra::Finding& finding);
    void dataRequested();
    void thresholdChanged();
    void exportRequested();
    void referenceRequested();
    void referenceDropped();

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QLayout* makeBar();
    QLayout* makeFindingLine();
    void showTopFinding();
    QWidget* makePlots();
    QWidget* makeTables();
    void setCurrent(bool isCurrent);
    /// Hidden plots wait until they are shown.
    void redraw();
    void redrawSelection();
    int scatteredLayer() const;

    std::shared_ptr<const Diagnosis> diagnosis_;
    std::vector<int> selection_;
    bool hasReference_ = false;
    bool isDrawn_ = false;

    QLabel* summary_;
    QDoubleSpinBox* threshold_;
    QPushButton* reference_;
    QPushButton* export_;
    Plot* errors_;
    Plot* scatter_;
    Plot* roc_;
    RangeChart* ranges_;
    QScrollArea* scroller_;
    QCheckBox* selectedOnly_;
    LayerRows* errorRows_;
    LayerRows* typeRows_;
    SensitivityView* sensitivity_;
    QTabWidget* pages_;
    EmptyPage* empty_;
    QStackedLayout* states_;
    QLabel* finding_;
    QPushButton* fix_;
};

} // namespace lutra
