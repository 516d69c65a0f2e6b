#include "widgets/trigger/trigger_view.hpp"

#include "core/explore/trigger/trigger_tables.hpp"
#include "widgets/design/input_manners.hpp"
#include "widgets/explore/text_table_view.hpp"
#include "widgets/plot/plot.hpp"
#include "widgets/theme/empty_page.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/trigger/trigger_plots.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QCompleter>
#include <QEvent>
#include <QGraphicsOpacityEffect>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QStackedLayout>

namespace lutra {
namespace {

void addField(QBoxLayout& row, const QString& text, QWidget* field, const char* name, const QString& help) {
    auto* label = new QLabel(text);
    label->setBuddy(field);
    field->setObjectName(name);
    field->setToolTip(plainToolTip(help));
    mindManners(field);
    row.addWidget(label);
    row.addWidget(field);
}

} // namespace

TriggerView::TriggerView(QWidget* parent)
    : QWidget(parent), workingPoint_(new QLineEdit), export_(new QPushButton(tr("Export"))),
      empty_(new EmptyPage("trigger")), table_(new TextTableView), note_(hintLabel()), rates_(new Plot),
      turnOnPlot_(new Plot), column_(new QComboBox), bins_(new QLineEdit), states_(new QStackedLayout) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 4);
    layout->addLayout(makeBar());
    layout->addLayout(states_, 1);
    connect(empty_, &EmptyPage::dataRequested, this, &TriggerView::dataRequested);
    states_->addWidget(empty_);
    states_->addWidget(makeResults());
    clear({});
}

QLayout* TriggerView::makeBar() {
    auto* bar = new QHBoxLayout;
    addField(*bar, tr("Working point"), workingPoint_, "workingPoint",
             tr("How much background may pass. The scoreboard, sweeps, Search and Compress use it too."));
    workingPoint_->setFixedWidth(fontMetrics().horizontalAdvance("100.5 kHz of 31.04 MHz") + 20);
    connect(workingPoint_, &QLineEdit::editingFinished, this, [this] {
        if (workingPoint_->isModified()) {
            workingPoint_->setModified(false);
            emit workingPointTyped(workingPoint_->text());
        }
    });
    bar->addWidget(hintLabel(tr("A share of the background such as 0.025%, or a rate such as 10 kHz of 40 MHz")), 1);

    auto* exports = new QMenu(export_);
    exports->addMenu(tr("Thresholds"))->addActions(table_->actions());
    QMenu* rates = exports->addMenu(tr("Efficiency against rate"));
    addPlotActions(*rates, *rates_);
    rates->addAction(tr("Copy the points as CSV"), this,
                     [this] { QGuiApplication::clipboard()->setText(toQString(ratesCsv(*report_))); });
    QMenu* turnOn = exports->addMenu(tr("Turn-on curves"));
    addPlotActions(*turnOn, *turnOnPlot_);
    turnOn->addAction(tr("Copy the bins as Markdown"), this,
                      [this] { QGuiApplication::clipboard()->setText(toQString(toMarkdown(tableOf(*turnOn_)))); });
    connect(exports, &QMenu::aboutToShow, this, [this, turnOn] { turnOn->setEnabled(turnOn_ != nullptr); });
    export_->setMenu(exports);
    bar->addWidget(export_);
    return bar;
}

QWidget* TriggerView::makeResults() {
    table_->setObjectName("triggerTable");
    table_->setAccessibleName(tr("Thresholds"));
    note_->setObjectName("triggerNote");
    rates_->setObjectName("ratePlot");
    auto* thresholds = new QWidget;
    auto* column = new QVBoxLayout(thresholds);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(table_, 1);
    column->addWidget(note_);
    auto* plots = new QSplitter(Qt::Horizontal);
    plots->addWidget(rates_);
    plots->addWidget(makeTurnOn());
    plots->setSizes({1000, 1000});
    auto* results = new QSplitter(Qt::Vertical);
    results->addWidget(thresholds);
    results->addWidget(plots);
    results->setSizes({740, 1260});
    return results;
}

QWidget* TriggerView::makeTurnOn() {
    turnOnPlot_->setObjectName("turnOnPlot");
    column_->setEditable(true);
    column_->setInsertPolicy(QComboBox::NoInsert);
    column_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    column_->completer()->setCompletionMode(QCompleter::PopupCompletion);
    column_->completer()->setFilterMode(Qt::MatchContains);
    bins_->setPlaceholderText(QString::number(Binning().count));
    auto* row = new QHBoxLayout;
    addField(*row, tr("Against"), column_, "turnOnColumn",
             tr("A column of the data's files, an input of the model, or the path of a file with one number for each "
                "sample"));
    addField(*row, tr("Bins"), bins_, "turnOnBins", tr("About so many bins, or their edges such as 0,20,40,80"));
    row->setStretchFactor(column_, 2);
    row->setStretchFactor(bins_, 1);
    connect(column_, &QComboBox::activated, this, &TriggerView::turnOnChosen);
    connect(column_->lineEdit(), &QLineEdit::editingFinished, this, &TriggerView::turnOnChosen);
    connect(bins_, &QLineEdit::editingFinished, this, &TriggerView::turnOnChosen);
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(turnOnPlot_, 1);
    layout->addLayout(row);
    return holder;
}

void TriggerView::setWorkingPoint(const QString& text) {
    workingPoint_->setText(text);
}

void TriggerView::setReport(std::shared_ptr<const TriggerReport> report) {
    report_ = std::move(report);
    table_->setTable(tableOf(*report_));
    std::string note = table_->table().note;
    for (const std::string& notice : report_->notices) {
        note += fmt::format("\nNote: {}.", notice);
    }
    note_->setText(toQString(note));
    states_->widget(1)->setGraphicsEffect(nullptr);
    states_->setCurrentIndex(1);
    export_->setEnabled(true);
    redraw();
}

void TriggerView::setOutdated() {
    auto* fade = new QGraphicsOpacityEffect;
    fade->setOpacity(0.5);
    states_->widget(1)->setGraphicsEffect(fade);
    export_->setEnabled(false);
}

void TriggerView::clear(const QString& reason, bool lacksData) {
    report_.reset();
    clearTurnOn({});
    empty_->setReason(reason);
    empty_->setLacksData(lacksData);
    export_->setEnabled(false);
    states_->setCurrentIndex(0);
}

void TriggerView::offerColumns(const QStringList& names) {
    const QString chosen = column();
    column_->clear();
    column_->addItems(names);
    if (!chosen.isEmpty()) {
        column_->setCurrentIndex(static_cast<int>(names.indexOf(chosen)));
        column_->setEditText(chosen);
    }
}

void TriggerView::chooseColumn(const QString& name, const QString& bins) {
    column_->setEditText(name);
    bins_->setText(bins);
}

QString TriggerView::column() const {
    return column_->currentText().trimmed();
}

QString TriggerView::bins() const {
    return bins_->text();
}

void TriggerView::setTurnOn(std::shared_ptr<const TurnOn> turnOn) {
    turnOn_ = std::move(turnOn);
    redraw();
}

void TriggerView::clearTurnOn(const QString& reason) {
    turnOn_.reset();
    turnOnPlot_->setPlot({.title = tr("Turn-on"), .placeholder = reason});
}

void TriggerView::redraw() {
    if (report_) {
        rates_->setPlot(ratePlot(*report_));
    }
    if (turnOn_) {
        turnOnPlot_->setPlot(turnOnPlot(*turnOn_));
    }
}

void TriggerView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    emit shown();
}

void TriggerView::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        redraw();
    }
}

} // namespace lutra
