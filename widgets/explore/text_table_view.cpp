#include "widgets/explore/text_table_view.hpp"

#include "core/base/utility.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QScrollBar>

namespace lutra {

TextTableView::TextTableView(QWidget* parent) : QTableWidget(parent) {
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    setShowGrid(false);
    setWordWrap(false);
    setAlternatingRowColors(true);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    horizontalHeader()->setSectionsClickable(false);
    horizontalHeader()->setResizeContentsPrecision(-1);
    const auto addCopy = [this](const char* name, const QString& text, std::string (*format)(const TextTable&)) {
        addAction(text, this, [this, format] {
            QGuiApplication::clipboard()->setText(toQString(format(table_)));
        })->setObjectName(name);
    };
    addCopy("copyAsMarkdown", tr("Copy as &Markdown"), toMarkdown);
    addCopy("copyAsLatex", tr("Copy as &LaTeX"), toLatex);
    setContextMenuPolicy(Qt::ActionsContextMenu);
}

void TextTableView::setTable(TextTable table) {
    constexpr int widestHeadingLine = 150;
    table_ = std::move(table);
    clear();
    setColumnCount(sizeOf(table_.headings));
    setRowCount(sizeOf(table_.rows));
    const auto itemOf = [this](const QString& text, int column) {
        auto* made = new QTableWidgetItem(text);
        made->setTextAlignment(Qt::AlignVCenter | (table_.alignment[column] == 'r' ? Qt::AlignRight : Qt::AlignLeft));
        return made;
    };
    for (int column = 0; column < columnCount(); ++column) {
        const QString heading = toQString(table_.headings[column]);
        QStringList lines;
        for (const QString& part : heading.split(", ")) {
            lines.append(fontMetrics().elidedText(part, Qt::ElideMiddle, widestHeadingLine));
        }
        setHorizontalHeaderItem(column, itemOf(lines.join('\n'), column));
        horizontalHeaderItem(column)->setToolTip(plainToolTip(heading));
    }
    QFont bold = font();
    bold.setBold(true);
    for (int row = 0; row < rowCount(); ++row) {
        for (int column = 0; column < sizeOf(table_.rows[row]); ++column) {
            const TextTable::Cell& cell = table_.rows[row][column];
            setItem(row, column, itemOf(toQString(cell.text), column));
            item(row, column)->setFont(cell.isBold ? bold : font());
        }
    }
    resizeColumnsToContents();
    for (int column = 0; column < columnCount(); ++column) {
        setColumnWidth(column, columnWidth(column) + fontMetrics().averageCharWidth() * 2);
    }
}

int TextTableView::wholeWidth() const {
    return horizontalHeader()->length() + verticalScrollBar()->sizeHint().width() + 2 * frameWidth();
}

} // namespace lutra
