#include "widgets/theme/icons.hpp"

#include "core/base/resources.hpp"
#include "widgets/theme/theme.hpp"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

#include <string>

namespace lutra {
namespace {

class ThemedIcon : public QIconEngine {
public:
    explicit ThemedIcon(std::string_view svg) : svg_(svg.data(), static_cast<qsizetype>(svg.size())) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const QColor ink = mode == QIcon::Selected
                               ? QGuiApplication::palette().color(QPalette::HighlightedText)
                               : theme::blend(theme::surface(), theme::text(), mode == QIcon::Disabled ? 0.35 : 0.85);
        QSvgRenderer(QByteArray(svg_).replace("currentColor", ink.name().toLatin1())).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    QIconEngine* clone() const override {
        return new ThemedIcon({svg_.constData(), static_cast<std::size_t>(svg_.size())});
    }

private:
    QByteArray svg_;
};

} // namespace

QIcon icon(const char* name) {
    return QIcon(new ThemedIcon(resource(std::string("icons/") + name + ".svg")));
}

} // namespace lutra
