#include "widgets/frame/manual_window.hpp"

#include <QBoxLayout>
#include <QPushButton>
#include <QTextBrowser>

namespace lutra {
namespace {

constexpr int pageWidth = 900;

class PageView : public QTextBrowser {
public:
    /// A screenshot is wider than the page, and Markdown cannot give it a size.
    QVariant loadResource(int type, const QUrl& name) override {
        QVariant resource = QTextBrowser::loadResource(type, name);
        if (type != QTextDocument::ImageResource) {
            return resource;
        }
        QImage picture = QImage::fromData(resource.toByteArray());
        const int room = qRound((pageWidth - 100) * devicePixelRatioF());
        if (picture.width() > room) {
            picture = picture.scaledToWidth(room, Qt::SmoothTransformation);
        }
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture;
    }
};

} // namespace

ManualWindow::ManualWindow(const QUrl& contents, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Lutra Manual"));
    resize(pageWidth, 680);
    auto* view = new PageView;
    view->setAccessibleName(windowTitle());
    view->setOpenExternalLinks(true);
    view->document()->setDocumentMargin(20);

    auto* back = new QPushButton(tr("&Back"));
    back->setEnabled(false);
    connect(back, &QPushButton::clicked, view, &QTextBrowser::backward);
    connect(view, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    auto* home = new QPushButton(tr("&Contents"));
    connect(home, &QPushButton::clicked, view, [view, contents] { view->setSource(contents); });
    auto* buttons = new QHBoxLayout;
    for (QPushButton* button : {back, home}) {
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addStretch();

    auto* column = new QVBoxLayout(this);
    column->addLayout(buttons);
    column->addWidget(view);
    view->setSource(contents);
    view->setFocus();
}

} // namespace lutra
