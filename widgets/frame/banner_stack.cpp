#include "widgets/frame/banner_stack.hpp"

#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QMessageBox>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include <algorithm>

namespace lutra {
namespace {

constexpr std::size_t mostBanners = 3;

/// As much of a message as a banner has room for.
QString opening(const QString& message) {
    constexpr int mostLines = 4;
    constexpr int mostCharacters = 600;
    const QString start = message.section('\n', 0, mostLines - 1).left(mostCharacters);
    return start == message ? message : start + " …";
}

} // namespace

class BannerStack::Banner : public QWidget {
public:
    Banner(Tone tone, const QString& message, QWidget* parent) : QWidget(parent), tone_(tone), message_(message) {
        setAccessibleName(message);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(14, 7, 6, 7);
        QLabel* label = plainLabel(opening(message));
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        // A long path has nowhere to wrap, and must not widen the banner.
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        // This comes after the policy, to which it adds that the height follows the width.
        label->setWordWrap(true);
        row->addWidget(label, 1);
        if (label->text() != message) {
            connect(addButton(BannerStack::tr("Show all")), &QPushButton::clicked, this, [this] { showWhole(); });
        }
    }

    Tone tone() const { return tone_; }
    const QString& message() const { return message_; }

    QPushButton* addButton(const QString& text) {
        auto* button = new QPushButton(text);
        layout()->addWidget(button);
        return button;
    }

protected:
    void paintEvent(QPaintEvent*) override {
        const QColor colour = tone_ == Tone::Error    ? theme::danger()
                              : tone_ == Tone::Notice ? theme::warning()
                                                      : theme::accent();
        QPainter painter(this);
        painter.fillRect(rect(), theme::blend(theme::surface(), colour, 0.13));
        painter.fillRect(0, 0, 4, height(), colour);
        painter.setPen(colour);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }

private:
    void showWhole() {
        auto* box =
            new QMessageBox(QMessageBox::NoIcon, "Lutra", message_.section('\n', 0, 0), QMessageBox::Close, window());
        box->setTextFormat(Qt::PlainText);
        box->setDetailedText(message_);
        box->setAttribute(Qt::WA_DeleteOnClose);
        for (QAbstractButton* button : box->buttons()) {
            if (box->buttonRole(button) == QMessageBox::ActionRole) {
                button->click();
            }
        }
        box->open();
    }

    Tone tone_;
    QString message_;
};

BannerStack::BannerStack(QWidget& over) : QWidget(&over) {
    over.installEventFilter(this);
    // A new banner goes on top, so the others stay where they are.
    auto* column = new QBoxLayout(QBoxLayout::BottomToTop, this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(4);
    hide();
}

void BannerStack::post(Tone tone, const QString& message, const QString& button, std::function<void()> accept) {
    if (const auto same = std::ranges::find(banners_, message, &Banner::message); same != banners_.end()) {
        dismiss(*same);
    }
    if (banners_.size() == mostBanners) {
        // The oldest of those that matter least.
        dismiss(*std::ranges::min_element(banners_, {}, &Banner::tone));
    }
    auto* banner = new Banner(tone, message, this);
    if (accept) {
        QPushButton* accepting = banner->addButton(button);
        accepting->setObjectName("acceptOffer");
        connect(accepting, &QPushButton::clicked, this, [this, banner, accept = std::move(accept)] {
            dismiss(banner);
            accept();
        });
    }
    auto* closing = new QToolButton;
    closing->setObjectName("dismiss");
    closing->setIcon(icon("close"));
    closing->setAutoRaise(true);
    closing->setToolTip(tr("Dismiss"));
    closing->setAccessibleName(tr("Dismiss"));
    connect(closing, &QToolButton::clicked, this, [this, banner] { dismiss(banner); });
    banner->layout()->addWidget(closing);
    layout()->addWidget(banner);
    banners_.push_back(banner);
    banner->show();
    place();
}

void BannerStack::clear() {
    while (!banners_.empty()) {
        dismiss(banners_.back());
    }
}

void BannerStack::withdrawOffers() {
    for (Banner* banner : std::vector(banners_)) {
        if (banner->tone() == Tone::Offer) {
            dismiss(banner);
        }
    }
}

QStringList BannerStack::messages(Tone tone) const {
    QStringList found;
    for (const Banner* banner : banners_) {
        if (banner->tone() == tone) {
            found << banner->message();
        }
    }
    return found;
}

void BannerStack::dismiss(Banner* banner) {
    std::erase(banners_, banner);
    banner->hide();
    banner->deleteLater();
    place();
}

void BannerStack::place() {
    constexpr int widest = 820;
    constexpr int margin = 16;
    const QSize room = parentWidget()->size();
    const int across = std::min(widest, room.width() - 2 * margin);
    layout()->invalidate();
    const int down = std::max(layout()->totalHeightForWidth(across), 0);
    setGeometry((room.width() - across) / 2, room.height() - down - margin, across, down);
    setVisible(!banners_.empty());
    raise();
}

bool BannerStack::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        place();
    }
    return QWidget::eventFilter(watched, event);
}

} // namespace lutra
