#include "widgets/data/replacement_dialog.hpp"

#include "core/base/utility.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

namespace lutra {
namespace {

QTableWidget* tableOfChanges(const std::vector<std::vector<std::string>>& rows) {
    const int columns = sizeOf(rows.front());
    auto* table = new QTableWidget(sizeOf(rows) - 1, columns);
    table->setAccessibleName(ReplacementDialog::tr("Designs before and after"));
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->verticalHeader()->hide();
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    for (int row = 0; row < sizeOf(rows); ++row) {
        for (int column = 0; column < std::min(columns, sizeOf(rows[row])); ++column) {
            auto* item = new QTableWidgetItem(toQString(rows[row][column]));
            item->setTextAlignment(column == 0 ? Qt::AlignLeft | Qt::AlignVCenter : Qt::Alignment(Qt::AlignCenter));
            row == 0 ? table->setHorizontalHeaderItem(column, item) : table->setItem(row - 1, column, item);
        }
    }
    return table;
}

QLabel* noteLabel(const std::string& text) {
    QLabel* label = plainLabel(ReplacementDialog::tr("Note: %1.").arg(toQString(text)));
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

} // namespace

ReplacementDialog::ReplacementDialog(const Content& content, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Model Replaced"));
    setMinimumWidth(640);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(headingLabel(toQString(content.headline)));
    if (!content.rows.empty()) {
        layout->addWidget(tableOfChanges(content.rows), 1);
        layout->addWidget(hintLabel(toQString(content.caption)));
    }
    for (const std::vector<std::string>& row : content.rows) {
        if (row.size() > content.rows.front().size()) {
            layout->addWidget(noteLabel(row.front() + ": " + row.back()));
        }
    }
    for (const std::string& notice : content.notices) {
        layout->addWidget(noteLabel(notice));
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* back = buttons->addButton(tr("&Bring the Earlier Model Back"), QDialogButtonBox::ActionRole);
    back->setObjectName("bringBack");
    buttons->button(QDialogButtonBox::Close)->setDefault(true);
    layout->addWidget(buttons);
    connect(back, &QPushButton::clicked, this, &ReplacementDialog::bringBackRequested);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

} // namespace lutra
