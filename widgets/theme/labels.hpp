#pragma once

#include <QString>

#include <filesystem>
#include <string_view>

class QLabel;
class QWidget;

namespace lutra {

QString toQString(std::string_view text);
QString pathToQString(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& text);

/// A label that never reads its text as markup, as one that shows users' text must not.
QLabel* plainLabel(const QString& text = {}, QWidget* parent = nullptr);
/// The same, in the muted colour and wrapped, for hints and empty views.
QLabel* hintLabel(const QString& text = {}, QWidget* parent = nullptr);
/// A plain label in bold, `scale` times the usual size.
QLabel* headingLabel(const QString& text = {}, double scale = 1.15);
/// A tooltip that shows the text literally, and wraps.
QString plainToolTip(const QString& text);
/// "950", "9.1k", "1.2M".
QString compactNumber(double value);

} // namespace lutra
