#include "widgets/explore/result_list.hpp"

#include "core/base/utility.hpp"
#include "core/explore/results/result_text.hpp"
#include "core/explore/results/result_view.hpp"
#include "widgets/explore/result_look.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTimer>

#include <algorithm>
#include <set>

namespace lutra {
namespace {

/// For each row of `table`, whether its result is among these rows of an older one. Empty if there are none of those.
std::vector<char> marksIn(const ResultTable& table, const ResultTable& older, const std::vector<int>& rows) {
    std::vector<char> marks(rows.empty() ? 0 : table.rows().size());
    // Rows keep their places while results come in, and move only when the project is read again.
    std::set<RowId> moved;
    for (const int row : rows) {
        if (row < table.rowCount() && table.row(row).id == older.row(row).id) {
            marks[row] = 1;
        } else {
            moved.insert(older.row(row).id);
        }
    }
    for (int row = 0; !moved.empty() && row < table.rowCount(); ++row) {
        marks[row] = moved.erase(table.row(row).id) > 0 ? char{1} : marks[row];
    }
    return marks;
}

} // namespace

class ResultList::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    const ResultView& view() const { return *view_; }
    RowId idAt(int position) const { return view_->table().row(view_->listed[position]).id; }

    /// Resets only if the columns have changed, and returns whether they have.
    bool setView(std::shared_ptr<const ResultView> next) {
        const auto sameId = [](const Column* a, const Column* b) { return a->id == b->id; };
        const int count = sizeOf(next->listed);
        if (!std::ranges::equal(view_->columns, next->columns, sameId)) {
            beginResetModel();
            view_ = std::move(next);
            rows_ = count;
            endResetModel();
            return true;
        }
        if (count < rows_) {
            beginRemoveRows({}, count, rows_ - 1);
            rows_ = count;
            endRemoveRows();
        }
        view_ = std::move(next);
        if (rows_ > 0) {
            emit dataChanged(index(0, 0), index(rows_ - 1, columnCount({}) - 1));
        }
        if (count > rows_) {
            beginInsertRows({}, rows_, count - 1);
            rows_ = count;
            endInsertRows();
        }
        return false;
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : sizeOf(view_->columns); }

    QVariant data(const QModelIndex& cell, int role) const override {
        if (!cell.isValid()) {
            return {};
        }
        const Column& column = *view_->columns[cell.column()];
        const int row = view_->listed[cell.row()];
        const Result& result = view_->table().row(row);
        switch (role) {
        case Qt::DisplayRole:
            return toQString(column.id == "name" ? view_->table().titleOf(row) : valueText(column, column.values[row]));
        case Qt::ToolTipRole:
            return plainToolTip(describeRow(*view_, row));
        case Qt::TextAlignmentRole:
            return alignmentOf(column);
        case Qt::DecorationRole:
            return column.id == "name" && result.pinned ? QVariant(pin_) : QVariant();
        case Qt::ForegroundRole:
            return result.outcome.failed() ? QVariant(theme::danger())
                   : view_->table().isStale(row) || view_->table().isOutdated(row) ||
                           (column.id == "name" && result.name.empty())
                       ? QVariant(theme::mutedText())
                       : QVariant();
        case Qt::FontRole: {
            QFont font;
            font.setBold(view_->isOnFront[row]);
            return font;
        }
        default:
            return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) {
            return {};
        }
        const Column& column = *view_->columns[section];
        if (role == Qt::ToolTipRole) {
            return plainToolTip(ResultList::tr("%1\nIn a filter: %2").arg(columnTitle(column), toQString(column.id)));
        }
        return role == Qt::DisplayRole         ? toQString(column.label)
               : role == Qt::TextAlignmentRole ? alignmentOf(column)
                                               : QVariant();
    }

private:
    static QVariant alignmentOf(const Column& column) {
        const Qt::Alignment across = column.kind == Column::Kind::Text ? Qt::AlignLeft
                                     : column.words.empty()            ? Qt::AlignRight
                                                                       : Qt::AlignHCenter;
        return static_cast<int>(Qt::AlignVCenter | across);
    }

    std::shared_ptr<const ResultView> view_ = std::make_shared<const ResultView>();
    /// Fewer than the view lists while one view gives way to the next.
    int rows_ = 0;
    QIcon pin_ = icon("pin");
};

ResultList::ResultList(QWidget* parent) : QTableView(parent), model_(new Model(this)) {
    setModel(model_);
    setAccessibleName(tr("Results"));
    setSelectionBehavior(SelectRows);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSortIndicatorShown(true);
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this, &ResultList::requestSort);
    connect(this, &QTableView::doubleClicked, this,
            [this](const QModelIndex& cell) { emit rowDoubleClicked(model_->view().listed[cell.row()]); });
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!isUpdating_) {
            emit choiceChanged();
        }
    });
}

void ResultList::setView(std::shared_ptr<const ResultView> view) {
    const QScopedValueRollback updating(isUpdating_, true);
    const std::vector<char> isChosen = marksIn(view->table(), model_->view().table(), chosenRows());
    const QModelIndex cursor = currentIndex();
    const RowId cursorId = cursor.isValid() ? model_->idAt(cursor.row()) : 0;

    // The list must not jump to the cursor while results come in.
    setAutoScroll(false);
    fitColumns(model_->setView(std::move(view)));
    showSortOrder();
    QItemSelection selection;
    const int count = isChosen.empty() ? 0 : model_->rowCount({});
    for (int position = 0, first = 0; position <= count; ++position) {
        const bool isSelected = position < count && isChosen[model_->view().listed[position]] != 0;
        if (isSelected && model_->idAt(position) == cursorId && position != currentIndex().row()) {
            selectionModel()->setCurrentIndex(model_->index(position, 0), QItemSelectionModel::NoUpdate);
        }
        if (!isSelected) {
            if (first < position) {
                selection.append({model_->index(first, 0), model_->index(position - 1, model_->columnCount({}) - 1)});
            }
            first = position + 1;
        }
    }
    // Replacing one selection by another would compare each range with each.
    selectionModel()->clearSelection();
    selectionModel()->select(selection, QItemSelectionModel::Select);
    setAutoScroll(true);
}

std::vector<int> ResultList::chosenRows() const {
    std::vector<std::pair<int, int>> ranges;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        ranges.emplace_back(range.top(), range.bottom());
    }
    std::sort(ranges.begin(), ranges.end());
    std::vector<int> rows;
    int next = 0;
    for (const auto& [top, bottom] : ranges) {
        for (next = std::max(next, top); next <= bottom; ++next) {
            rows.push_back(model_->view().listed[next]);
        }
    }
    return rows;
}

void ResultList::choose(int row, bool toggle) {
    const std::vector<int>& listed = model_->view().listed;
    if (const auto found = std::find(listed.begin(), listed.end(), row); found != listed.end()) {
        const QModelIndex cell = model_->index(static_cast<int>(found - listed.begin()), std::max(columnAt(0), 0));
        selectionModel()->setCurrentIndex(
            cell,
            QItemSelectionModel::Rows | (toggle ? QItemSelectionModel::Toggle : QItemSelectionModel::ClearAndSelect));
        scrollTo(cell);
        // A card may open above the list just now, and take some of its room.
        QTimer::singleShot(0, this, [this] { scrollTo(currentIndex()); });
    }
}

/// By the ends of each column's span, since measuring every cell would take long. Columns only grow while results come
/// in.
void ResultList::fitColumns(bool afresh) {
    constexpr std::size_t mostWordsMeasured = 20;
    QFont bold = font();
    bold.setBold(true);
    const QFontMetrics metrics(bold);
    const int digit = metrics.horizontalAdvance('0');
    const std::vector<ColumnScale>& spans = model_->view().spans;
    for (int section = 0; section < sizeOf(spans); ++section) {
        const Column& column = *spans[section].column;
        const auto widthOf = [&](double value) {
            return metrics.horizontalAdvance(toQString(valueText(column, value)));
        };
        int width = column.id == "name" ? 24 * digit : 0;
        for (std::size_t word = 0; word < std::min(column.words.size(), mostWordsMeasured); ++word) {
            width = std::max(width, std::min(widthOf(static_cast<double>(word)), 40 * digit));
        }
        if (column.words.empty()) {
            // A value between the ends may have more decimals than either.
            width = std::max({width, widthOf(spans[section].low), widthOf(spans[section].high),
                              spans[section].isWhole ? 0 : metrics.horizontalAdvance("0.0001234")});
        }
        const int heading = fontMetrics().horizontalAdvance(toQString(column.label)) + 2 * digit;
        setColumnWidth(section, std::max(std::max(width, heading) + 2 * digit, afresh ? 0 : columnWidth(section)));
    }
}

void ResultList::requestSort(int section) {
    const ResultView& view = model_->view();
    const Column& column = *view.columns[section];
    emit sortRequested(toQString(column.id),
                       column.id == view.settings.sortBy ? !view.settings.descending : column.higherIsBetter);
}

void ResultList::showSortOrder() {
    const ResultView& view = model_->view();
    const auto sorted = std::find(view.columns.begin(), view.columns.end(), view.table().find(view.settings.sortBy));
    horizontalHeader()->setSortIndicator(sorted == view.columns.end() ? -1
                                                                      : static_cast<int>(sorted - view.columns.begin()),
                                         view.settings.descending ? Qt::DescendingOrder : Qt::AscendingOrder);
}

} // namespace lutra
