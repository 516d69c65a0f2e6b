#include "widgets/theme/tables.hpp"

#include <QHeaderView>
#include <QRegularExpression>

#include <vector>

namespace lutra {
namespace {

/// Each number, with the words before it; then the rest.
std::vector<std::pair<QString, double>> sortKeyOf(const QString& text) {
    static const QRegularExpression number(R"(((?<![\w.])-)?\d+(\.\d+)?)");
    std::vector<std::pair<QString, double>> key;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : number.globalMatch(text)) {
        key.emplace_back(text.sliced(done, match.capturedStart() - done).toLower(), match.captured().toDouble());
        done = match.capturedEnd();
    }
    if (done < text.size()) {
        key.emplace_back(text.sliced(done).toLower(), 0);
    }
    return key;
}

} // namespace

bool readsBefore(const QString& first, const QString& second) {
    return sortKeyOf(first) < sortKeyOf(second);
}

void sortOnRequest(QHeaderView& header) {
    header.setSortIndicator(-1, Qt::AscendingOrder);
    header.setSortIndicatorClearable(true);
}

QSize RoomyCells::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return QStyledItemDelegate::sizeHint(option, index) + QSize(12, 4);
}

void RoomyCells::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const {
    QStyledItemDelegate::initStyleOption(option, index);
    if (option->displayAlignment.testFlag(Qt::AlignRight)) {
        option->text += QChar(QChar::Nbsp);
    }
}

} // namespace lutra
