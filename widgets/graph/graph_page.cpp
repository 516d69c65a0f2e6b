#include "widgets/graph/graph_page.hpp"

#include "widgets/graph/colour_legend.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/graph/layer_finder.hpp"
#include "widgets/graph/overview_map.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QToolButton>

namespace lutra {

GraphPage::GraphPage(QWidget* parent)
    : QWidget(parent), view_(new GraphView), overview_(new OverviewMap(*view_)), choice_(new QComboBox),
      legend_(new ColourLegend), finder_(new LayerFinder(*view_)), buttons_(new QHBoxLayout) {
    choice_->setObjectName("colourBy");
    choice_->setAccessibleName(tr("Colour by"));
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice_->setMaxVisibleItems(20);
    choice_->addItem(tr("Kind"));
    QLabel* choiceLabel = plainLabel(tr("Colour &by"));
    choiceLabel->setBuddy(choice_);
    QLabel* findStatus = plainLabel();
    findStatus->setObjectName("findStatus");
    findStatus->setForegroundRole(QPalette::PlaceholderText);
    finder_->setFixedWidth(12 * fontMetrics().height());
    buttons_->setSpacing(0);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 4, 4, 4);
    bar->setSpacing(8);
    bar->addWidget(choiceLabel);
    bar->addWidget(choice_);
    bar->addWidget(legend_, 1);
    bar->addWidget(findStatus);
    bar->addWidget(finder_);
    bar->addLayout(buttons_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(bar);
    column->addWidget(view_, 1);
    setFocusProxy(view_);

    connect(choice_, &QComboBox::currentIndexChanged, this, &GraphPage::showChosenColouring);
    connect(finder_, &LayerFinder::statusChanged, findStatus, &QLabel::setText);
    showChosenColouring();
}

void GraphPage::setModel(const Model* model) {
    finder_->clear();
    view_->setModel(model);
}

void GraphPage::setColouring(const QString& name, const Colouring& colouring) {
    if (colourings_.insert_or_assign(name, colouring).second) {
        choice_->addItem(name);
    } else if (name == choice_->currentText()) {
        showChosenColouring();
    }
}

void GraphPage::showColouring(const QString& name) {
    choice_->setCurrentText(name);
}

void GraphPage::setOverviewWanted(bool isWanted) {
    overview_->setWanted(isWanted);
}

void GraphPage::startFinding() {
    finder_->setFocus();
    finder_->selectAll();
}

void GraphPage::addButton(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    button->setAccessibleName(button->text());
    buttons_->addWidget(button);
}

void GraphPage::showChosenColouring() {
    const auto chosen = colourings_.find(choice_->currentText());
    const Colouring plain{.caption = tr("Double-click to edit · Shift+drag to select · Ctrl+wheel to zoom")};
    const Colouring& colouring = chosen != colourings_.end() ? chosen->second : plain;
    view_->setColouring(colouring);
    legend_->setColouring(colouring);
}

} // namespace lutra
