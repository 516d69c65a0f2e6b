#include "widgets/theme/labels.hpp"

#include <QLabel>

#include <cmath>

namespace lutra {

QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString pathToQString(const std::filesystem::path& path) {
    return QString::fromStdU16String(path.u16string());
}

std::filesystem::path toPath(const QString& text) {
    return text.toStdU16String();
}

QLabel* plainLabel(const QString& text, QWidget* parent) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* hintLabel(const QString& text, QWidget* parent) {
    QLabel* label = plainLabel(text, parent);
    label->setForegroundRole(QPalette::PlaceholderText);
    label->setWordWrap(true);
    return label;
}

QLabel* headingLabel(const QString& text, double scale) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString compactNumber(double value) {
    const double magnitude = std::abs(value);
    if (magnitude >= 999500) {
        return QString::number(value / 1e6, 'f', 1) + 'M';
    }
    if (magnitude >= 1000) {
        return QString::number(value / 1e3, 'f', magnitude < 99950 ? 1 : 0) + 'k';
    }
    return QString::number(value, 'g', 3);
}

} // namespace lutra
