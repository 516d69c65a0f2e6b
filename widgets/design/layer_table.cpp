#include "widgets/design/layer_table.hpp"

#include "widgets/design/layer_table_model.hpp"
#include "widgets/design/setting_words.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/tables.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>
#include <QTableView>

#include <algorithm>

namespace lutra {
namespace {

class NameAndKindFilter : public QSortFilterProxyModel {
public:
    using QSortFilterProxyModel::QSortFilterProxyModel;

protected:
    bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override {
        const auto matches = [&](int column) {
            return sourceModel()->index(row, column).data().toString().contains(filterRegularExpression());
        };
        return matches(LayerTableModel::Name) || matches(LayerTableModel::Kind);
    }

    bool lessThan(const QModelIndex& first, const QModelIndex& second) const override {
        return readsBefore(first.data().toString(), second.data().toString());
    }
};

} // namespace

/// An editor is filled once, so that an evaluation that arrives does not wipe out what is being typed.
class LayerTable::CellEditors : public QStyledItemDelegate {
public:
    explicit CellEditors(LayerTable& table) : QStyledItemDelegate(&table), table_(table) {}

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                          const QModelIndex& cell) const override {
        const SettingSummary summary =
            table_.model_->sheet()->summarise(table_.subjectAt(cell), table_.model_->knobAt(cell.column()));
        if (!isPicked(summary.knob)) {
            auto* line = new QLineEdit(valueText(summary), parent);
            line->setPlaceholderText(LayerTable::tr("mixed"));
            line->setMinimumWidth(line->fontMetrics().horizontalAdvance("ap_ufixed<16,6,AP_RND_CONV,AP_SAT>"));
            return line;
        }
        auto* list = new QComboBox(parent);
        list->setPlaceholderText(LayerTable::tr("mixed"));
        const std::vector<SettingChoice> choices = choicesOf(summary);
        for (const SettingChoice& choice : choices) {
            list->addItem(choice.label);
        }
        list->setCurrentIndex(currentChoice(summary, choices));
        list->setMinimumWidth(list->sizeHint().width());
        connect(list, &QComboBox::activated, list, [this, choices, place = QPersistentModelIndex(cell)](int index) {
            table_.edit(place, choices.at(index).value);
        });
        return list;
    }

    void setEditorData(QWidget* /*editor*/, const QModelIndex& /*cell*/) const override {}

    void setModelData(QWidget* editor, QAbstractItemModel* /*model*/, const QModelIndex& cell) const override {
        auto* line = qobject_cast<QLineEdit*>(editor);
        if (line == nullptr || !line->isModified() || line->text().trimmed().isEmpty()) {
            return;
        }
        line->setModified(false);
        try {
            table_.edit(cell, parseSetting(table_.model_->knobAt(cell.column()), line->text().toStdString()));
        } catch (const Error& error) {
            table_.showRefusal(toQString(error.what()));
        }
    }

protected:
    bool editorEvent(QEvent* event, QAbstractItemModel* /*model*/, const QStyleOptionViewItem& option,
                     const QModelIndex& cell) override {
        if (event->type() != QEvent::MouseButtonRelease || cell.data(Qt::DecorationRole).isNull()) {
            return false;
        }
        const auto* click = static_cast<QMouseEvent*>(event);
        QStyleOptionViewItem filled = option;
        initStyleOption(&filled, cell);
        const QRect padlock = table_.style()->subElementRect(QStyle::SE_ItemViewItemDecoration, &filled, option.widget);
        if (click->button() != Qt::LeftButton || click->modifiers() != Qt::NoModifier ||
            !padlock.contains(click->position().toPoint())) {
            return false;
        }
        table_.edit(cell, LockEdit{false});
        return true;
    }

private:
    LayerTable& table_;
};

class LayerTable::View : public QTableView {
public:
    explicit View(LayerTable& table) : table_(table) {}

protected:
    /// The first click of a double click on a setting must not shrink the selection that it is about to edit.
    void mousePressEvent(QMouseEvent* event) override {
        const QModelIndex cell = indexAt(event->position().toPoint());
        keepsSelection_ = event->modifiers() == Qt::NoModifier && cell.flags().testFlag(Qt::ItemIsEditable) &&
                          selectionModel()->isSelected(cell);
        QTableView::mousePressEvent(event);
    }

    QItemSelectionModel::SelectionFlags selectionCommand(const QModelIndex& cell, const QEvent* event) const override {
        return keepsSelection_ && event != nullptr && event->isPointerEvent()
                   ? QItemSelectionModel::NoUpdate
                   : QTableView::selectionCommand(cell, event);
    }

    void keyPressEvent(QKeyEvent* event) override {
        const bool isOnSetting = currentIndex().flags().testFlag(Qt::ItemIsEditable) && state() != EditingState;
        if (event->matches(QKeySequence::Copy) || event->matches(QKeySequence::Paste)) {
            // The window copies and pastes whole layers' settings.
            event->ignore();
        } else if (event->matches(QKeySequence::Delete) && isOnSetting) {
            table_.edit(currentIndex(), ResetEdit());
        } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && isOnSetting) {
            edit(currentIndex());
        } else {
            QTableView::keyPressEvent(event);
        }
    }

private:
    LayerTable& table_;
    bool keepsSelection_ = false;
};

LayerTable::LayerTable(QWidget* parent)
    : QWidget(parent), model_(new LayerTableModel(this)), filtered_(new NameAndKindFilter(this)),
      filter_(new QLineEdit), hint_(plainLabel()), view_(new View(*this)) {
    setObjectName("layerTable");
    setWindowTitle(tr("Layers"));
    filtered_->setSourceModel(model_);
    filtered_->setFilterCaseSensitivity(Qt::CaseInsensitive);
    filtered_->setDynamicSortFilter(false);

    filter_->setObjectName("filter");
    filter_->setAccessibleName(tr("Filter the layers"));
    filter_->setPlaceholderText(tr("Filter by name or kind"));
    filter_->setClearButtonEnabled(true);
    filter_->setFixedWidth(28 * fontMetrics().averageCharWidth());
    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        const QScopedValueRollback updating(isUpdating_, true);
        filtered_->setFilterFixedString(text.trimmed());
        showSelection();
    });
    hint_->setObjectName("hint");
    hint_->setMinimumWidth(1);
    showRefusal({});

    view_->setAccessibleName(tr("Settings of the layers"));
    view_->setModel(filtered_);
    view_->setItemDelegate(new CellEditors(*this));
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view_->setAlternatingRowColors(true);
    view_->setShowGrid(false);
    view_->setIconSize(QSize(1, 1) * fontMetrics().ascent());
    view_->setWordWrap(false);
    view_->setTabKeyNavigation(false);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    view_->horizontalHeader()->setHighlightSections(false);
    view_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    view_->horizontalHeader()->setResizeContentsPrecision(30);
    sortOnRequest(*view_->horizontalHeader());
    view_->setSortingEnabled(true);
    connect(model_, &QAbstractItemModel::modelReset, this, &LayerTable::fitColumns);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!isUpdating_) {
            selection_ = selectedLayers();
            emit selectionEdited(std::vector(selection_));
        }
    });

    auto* tools = new QHBoxLayout;
    tools->addWidget(filter_);
    tools->addWidget(hint_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 4);
    layout->setSpacing(4);
    layout->addLayout(tools);
    layout->addWidget(view_, 1);
}

void LayerTable::setSheet(std::shared_ptr<const SettingSheet> sheet) {
    const QScopedValueRollback updating(isUpdating_, true);
    if (!sheet || !model_->sheet() || &sheet->model() != &model_->sheet()->model()) {
        selection_.clear();
        filter_->clear();
        view_->sortByColumn(-1, Qt::AscendingOrder);
        showRefusal({});
    }
    const int row = view_->currentIndex().row();
    const int column = view_->currentIndex().column();
    const std::string knob = column >= LayerTableModel::FirstKnob ? model_->knobAt(column) : "";
    model_->setSheet(std::move(sheet));
    // An edit can add or remove a column, which resets the view.
    if (!view_->currentIndex().isValid() && !selection_.empty()) {
        view_->selectionModel()->setCurrentIndex(filtered_->index(row, model_->columnOf(knob)),
                                                 QItemSelectionModel::NoUpdate);
        showSelection();
    }
}

void LayerTable::setSelection(const std::vector<LayerId>& layers) {
    if (layers != selection_) {
        selection_ = layers;
        showSelection();
    }
}

std::vector<LayerId> LayerTable::selectedLayers() const {
    std::vector<LayerId> layers;
    for (const QItemSelectionRange& range : view_->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            layers.push_back(filtered_->mapToSource(filtered_->index(row, 0)).row());
        }
    }
    std::sort(layers.begin(), layers.end());
    layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
    return layers;
}

Subject LayerTable::subjectAt(const QModelIndex& cell) const {
    return Subject::of(view_->selectionModel()->isSelected(cell) ? selectedLayers()
                                                                 : std::vector{filtered_->mapToSource(cell).row()});
}

void LayerTable::edit(const QModelIndex& cell, const KnobEdit& edit) {
    if (cell.isValid()) {
        showRefusal({});
        emit edited(editKnob(*model_->sheet(), subjectAt(cell), model_->knobAt(cell.column()), edit));
    }
}

void LayerTable::showSelection() {
    const QScopedValueRollback updating(isUpdating_, true);
    QItemSelection rows;
    for (const LayerId layer : selection_) {
        const QModelIndex first = filtered_->mapFromSource(model_->index(layer, 0));
        if (!first.isValid()) {
            continue;
        }
        // Qt takes time quadratic in the number of ranges, so neighbours share one.
        const bool follows = !rows.isEmpty() && rows.last().bottom() + 1 == first.row();
        const QModelIndex top = follows ? QModelIndex(rows.takeLast().topLeft()) : first;
        rows.select(top, first.siblingAtColumn(filtered_->columnCount() - 1));
    }
    view_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    if (!rows.isEmpty() && !view_->selectionModel()->isSelected(view_->currentIndex())) {
        const QModelIndex cell = filtered_->index(rows.first().top(), std::max(0, view_->currentIndex().column()));
        view_->selectionModel()->setCurrentIndex(cell, QItemSelectionModel::NoUpdate);
    }
}

void LayerTable::showRefusal(const QString& refusal) {
    QPalette colours;
    colours.setColor(QPalette::WindowText, theme::danger());
    hint_->setPalette(colours);
    hint_->setForegroundRole(refusal.isEmpty() ? QPalette::PlaceholderText : QPalette::WindowText);
    hint_->setWordWrap(!refusal.isEmpty());
    hint_->setText(refusal.isEmpty() ? tr("An edit applies to all selected rows; Delete resets. Bold is set for the "
                                          "layer, italic is auto.")
                                     : refusal);
}

/// With room for what an edit may put there, so that the columns hold still.
void LayerTable::fitColumns() {
    const int widest = 36 * fontMetrics().averageCharWidth();
    view_->resizeColumnsToContents();
    for (int column = 0; column < model_->columnCount(); ++column) {
        int least = 0;
        if (column >= LayerTableModel::FirstKnob) {
            const bool isType = knobOf(model_->knobAt(column)).form == Knob::Form::Type;
            least = fontMetrics().horizontalAdvance(isType ? "<16,-1> RND SAT" : "resource") * 6 / 5 +
                    2 * view_->iconSize().width();
        }
        view_->setColumnWidth(column, std::min(std::max(view_->columnWidth(column) + 8, least), widest));
    }
}

} // namespace lutra
