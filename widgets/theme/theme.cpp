#include "widgets/theme/theme.hpp"

#include <QApplication>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

#include <algorithm>
#include <array>
#include <cmath>

namespace lutra::theme {
namespace {

QColor pick(QRgb light, QRgb dark) {
    return {isDark() ? dark : light};
}

bool looksDark(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

QPalette makePalette(bool dark) {
    const auto colour = [&](QRgb whenLight, QRgb whenDark) { return QColor(dark ? whenDark : whenLight); };
    const QColor window = colour(0xf3f4f6, 0x25282e);
    const QColor ink = colour(0x1c2128, 0xe4e7ec);
    QPalette palette(colour(0xf7f8fa, 0x33373f), window);
    palette.setColor(QPalette::Base, colour(0xffffff, 0x1b1d22));
    palette.setColor(QPalette::AlternateBase, colour(0xf6f7f9, 0x22252b));
    palette.setColor(QPalette::ToolTipBase, colour(0xffffff, 0x33373f));
    palette.setColor(QPalette::Highlight, colour(0x0b6bb8, 0x2f7fc9));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, colour(0x0b6bb8, 0x6cb6f5));
    palette.setColor(QPalette::PlaceholderText, blend(window, ink, 0.64));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, ink);
        palette.setColor(QPalette::Disabled, role, blend(window, ink, 0.42));
    }
    return palette;
}

/// Fusion outlines a check box in a darker shade of the window's colour, which vanishes on a dark window.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
        if (!button || !isDark() || (element != PE_IndicatorCheckBox && element != PE_IndicatorRadioButton)) {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
            return;
        }
        QStyleOptionButton outlined = *button;
        outlined.palette.setColor(QPalette::Window, mutedText());
        QProxyStyle::drawPrimitive(element, &outlined, painter, widget);
    }
};

} // namespace

void apply(Mode mode) {
    static const bool systemIsDark = looksDark(QApplication::palette());
    QApplication::setStyle(new Style);
    const QPalette palette = makePalette(mode == Mode::System ? systemIsDark : mode == Mode::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

bool isDark() {
    return looksDark(QApplication::palette());
}

QColor surface() {
    return QApplication::palette().color(QPalette::Base);
}

QColor text() {
    return QApplication::palette().color(QPalette::Text);
}

QColor mutedText() {
    return blend(surface(), text(), 0.66);
}

QColor line() {
    return blend(surface(), text(), 0.18);
}

QColor accent() {
    return pick(0x0b6bb8, 0x6cb6f5);
}

QColor good() {
    return pick(0x007a59, 0x3fc79e);
}

QColor warning() {
    return pick(0xa86a00, 0xf0b13c);
}

QColor danger() {
    return pick(0xc04400, 0xff8a55);
}

QColor floatColour() {
    return mutedText();
}

QColor fixedColour() {
    return accent();
}

QColor series(int index) {
    constexpr std::array<QRgb, 8> light{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x9c8f00, 0x555555};
    constexpr std::array<QRgb, 8> dark{0x56b4e9, 0xe69f00, 0x2bbf93, 0xcc79a7, 0xf07a2a, 0x3584c9, 0xf0e442, 0xbbbbbb};
    const auto slot = static_cast<std::size_t>(index) % light.size();
    return pick(light.at(slot), dark.at(slot));
}

QColor sequential(double share) {
    constexpr std::array<QRgb, 5> stops{0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725};
    const double place = (std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0)) * (stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return blend(stops.at(below), stops.at(below + 1), place - static_cast<double>(below));
}

QColor textOn(const QColor& background) {
    return qGray(background.rgb()) > 140 ? QColor(0x1c2128) : QColor(Qt::white);
}

QColor blend(const QColor& base, const QColor& over, double share) {
    const auto mix = [&](int from, int to) { return qRound(from + (to - from) * share); };
    return {mix(base.red(), over.red()), mix(base.green(), over.green()), mix(base.blue(), over.blue())};
}

} // namespace lutra::theme
