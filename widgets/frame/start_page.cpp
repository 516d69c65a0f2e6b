#include "widgets/frame/start_page.hpp"

#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

namespace lutra {
namespace {

/// A button with a title and a line under it.
class Card : public QAbstractButton {
public:
    Card(const StartPage::Entry& entry, const char* iconName) : entry_(entry) {
        setIcon(lutra::icon(iconName));
        setAccessibleName(entry.title);
        setAccessibleDescription(entry.detail);
        setToolTip(plainToolTip(entry.detail));
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override { return {240, 2 * fontMetrics().height() + 24}; }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
            click();
        } else {
            QAbstractButton::keyPressEvent(event);
        }
    }

    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(hasFocus() || underMouse() ? theme::accent() : theme::line(), hasFocus() ? 2 : 1));
        painter.setBrush(theme::blend(theme::surface(), theme::accent(), isDown() ? 0.16 : underMouse() ? 0.06 : 0));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 7, 7);
        icon().paint(&painter, 14, (height() - 24) / 2, 24, 24);

        const QRect text = rect().adjusted(52, 10, -12, -10);
        painter.setPen(theme::mutedText());
        painter.drawText(text, Qt::AlignBottom, fontMetrics().elidedText(entry_.detail, Qt::ElideMiddle, text.width()));
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(theme::text());
        painter.drawText(text, Qt::AlignTop, QFontMetrics(bold).elidedText(entry_.title, Qt::ElideRight, text.width()));
    }

private:
    StartPage::Entry entry_;
};

/// The widgets go later, since one of them may be the button whose click led here.
void empty(QLayout& layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout.takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
    }
}

QLayout* masthead() {
    auto* logo = new QLabel;
    logo->setPixmap(icon("lutra").pixmap(QSize(64, 64), logo->devicePixelRatioF()));
    auto* words = new QVBoxLayout;
    words->setSpacing(2);
    words->addWidget(headingLabel("Lutra", 2.2));
    words->addWidget(hintLabel(StartPage::tr("Change a layer's precision, and see accuracy, latency and FPGA "
                                             "resources at once.")));
    auto* row = new QHBoxLayout;
    row->setSpacing(16);
    row->addWidget(logo);
    row->addLayout(words, 1);
    return row;
}

} // namespace

StartPage::StartPage(QWidget* parent)
    : QScrollArea(parent), examples_(new QVBoxLayout), recent_(new QVBoxLayout), recoverable_(new QVBoxLayout) {
    auto* open =
        new Card({tr("Open a model or project…"), tr("Keras, QKeras, ONNX or .lutra; or drop it here")}, "open");
    open->setObjectName("openCard");
    connect(open, &Card::clicked, this, &StartPage::openRequested);

    auto* left = new QVBoxLayout;
    left->addWidget(headingLabel(tr("Start")));
    left->addWidget(open);
    left->addSpacing(14);
    left->addWidget(headingLabel(tr("Examples")));
    left->addLayout(examples_);
    left->addWidget(hintLabel(tr("The digits are from UCI (Alpaydin and Kaynak, CC BY 4.0)")));
    left->addStretch();
    auto* right = new QVBoxLayout;
    right->addLayout(recoverable_);
    right->addWidget(headingLabel(tr("Recent")));
    right->addLayout(recent_);
    right->addStretch();
    auto* columns = new QHBoxLayout;
    columns->setSpacing(36);
    for (QVBoxLayout* column : {left, right}) {
        column->setSpacing(8);
        columns->addLayout(column, 1);
    }

    auto* sheet = new QWidget;
    sheet->setMaximumWidth(900);
    auto* rows = new QVBoxLayout(sheet);
    rows->addStretch(1);
    rows->addLayout(masthead());
    rows->addSpacing(28);
    rows->addLayout(columns);
    rows->addStretch(2);
    auto* page = new QWidget;
    auto* centred = new QHBoxLayout(page);
    centred->addStretch(1);
    centred->addWidget(sheet, 20);
    centred->addStretch(1);
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusProxy(open);
    setAccessibleName(tr("Start page"));
}

void StartPage::setExamples(const std::vector<Entry>& entries) {
    empty(*examples_);
    for (int index = 0; const Entry& entry : entries) {
        auto* card = new Card(entry, "chip");
        card->setObjectName("exampleCard");
        connect(card, &Card::clicked, this, [this, chosen = index++] { emit exampleChosen(chosen); });
        examples_->addWidget(card);
    }
}

void StartPage::setRecent(const std::vector<Entry>& entries) {
    empty(*recent_);
    if (entries.empty()) {
        recent_->addWidget(hintLabel(tr("The models and projects that you open will be listed here.")));
    }
    for (int index = 0; const Entry& entry : entries) {
        auto* card = new Card(entry, "save");
        card->setObjectName("recentCard");
        connect(card, &Card::clicked, this, [this, chosen = index++] { emit recentChosen(chosen); });
        recent_->addWidget(card);
    }
}

void StartPage::setRecoverable(const std::vector<Entry>& entries) {
    empty(*recoverable_);
    if (entries.empty()) {
        return;
    }
    recoverable_->addWidget(headingLabel(tr("Unsaved work to recover")));
    for (int index = 0; const Entry& entry : entries) {
        auto* card = new Card(entry, "warning");
        card->setObjectName("recoveryCard");
        connect(card, &Card::clicked, this, [this, index] { emit recoveryChosen(index); });
        auto* discard = new QPushButton(tr("Discard"));
        discard->setObjectName("discardRecovery");
        connect(discard, &QPushButton::clicked, this, [this, index] { emit recoveryDiscarded(index); });
        auto* holder = new QWidget;
        auto* row = new QHBoxLayout(holder);
        row->setContentsMargins(0, 0, 0, 0);
        row->addWidget(card);
        row->addWidget(discard);
        recoverable_->addWidget(holder);
        ++index;
    }
    recoverable_->addSpacing(14);
}

} // namespace lutra
