#pragma once

#include <QWidget>

#include <memory>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QStackedLayout;

namespace lutra {

class EmptyPage;
class Plot;
class TextTableView;
struct TriggerReport;
struct TurnOn;

/// The Trigger tab: the working point, its thresholds, efficiency against rate, and turn-on curves.
class TriggerView : public QWidget {
    Q_OBJECT

public:
    explicit TriggerView(QWidget* parent = nullptr);

    void setWorkingPoint(const QString& text);
    void setReport(std::shared_ptr<const TriggerReport> report);
    /// Greys out what is shown until the next report comes.
    void setOutdated();
    void clear(const QString& reason, bool lacksData = false);

    /// The chosen one stays, even if it is not among them.
    void offerColumns(const QStringList& names);
    void chooseColumn(const QString& name, const QString& bins);
    QString column() const;
    QString bins() const;
    void setTurnOn(std::shared_ptr<const TurnOn> turnOn);
    void clearTurnOn(const QString& reason);

signals:
    void workingPointTyped(const QString& text);
    /// The user has chosen another column or other bins.
    void turnOnChosen();
    void dataRequested();
    void shown();

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QLayout* makeBar();
    QWidget* makeResults();
    QWidget* makeTurnOn();
    void redraw();

    QLineEdit* workingPoint_;
    QPushButton* export_;
    EmptyPage* empty_;
    TextTableView* table_;
    QLabel* note_;
    Plot* rates_;
    Plot* turnOnPlot_;
    QComboBox* column_;
    QLineEdit* bins_;
    QStackedLayout* states_;
    std::shared_ptr<const TriggerReport> report_;
    std::shared_ptr<const TurnOn> turnOn_;
};

} // namespace lutra
