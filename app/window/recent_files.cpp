#include "app/window/recent_files.hpp"

#include "widgets/theme/labels.hpp"

#include <QFileInfo>
#include <QSettings>

namespace lutra {
namespace {

constexpr const char* recentKey = "recentFiles";
constexpr int mostRecent = 6;

QString entryOf(const std::filesystem::path& file) {
    return QFileInfo(pathToQString(file)).absoluteFilePath();
}

QStringList entriesWithout(const std::filesystem::path& file) {
    QStringList entries = QSettings().value(recentKey).toStringList();
    entries.removeAll(entryOf(file));
    return entries;
}

} // namespace

std::vector<std::filesystem::path> recentFiles() {
    std::vector<std::filesystem::path> files;
    for (const QString& entry : QSettings().value(recentKey).toStringList()) {
        files.push_back(toPath(entry));
    }
    return files;
}

void rememberRecent(const std::filesystem::path& file) {
    QStringList entries = entriesWithout(file);
    entries.prepend(entryOf(file));
    QSettings().setValue(recentKey, entries.mid(0, mostRecent));
}

void forgetRecent(const std::filesystem::path& file) {
    QSettings().setValue(recentKey, entriesWithout(file));
}

} // namespace lutra
