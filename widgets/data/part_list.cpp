#include "widgets/data/part_list.hpp"

#include "core/base/quantity.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/several_files.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTreeWidget>

#include <cmath>

namespace lutra {
namespace {

enum PartColumn { PartFile, PartLabel, PartWeight };

class NoEditor : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;
    QWidget* createEditor(QWidget*, const QStyleOptionViewItem&, const QModelIndex&) const override { return nullptr; }
};

std::filesystem::path fileOf(const DataSource& part) {
    return part.inputs.empty() ? std::filesystem::path() : part.inputs.front().path;
}

DataSource taggedAs(const DataSource& tagged, DataSource arrays) {
    arrays.fileLabel = tagged.fileLabel;
    arrays.fileWeight = tagged.fileWeight;
    return arrays;
}

} // namespace

PartList::PartList(QWidget* parent) : QWidget(parent), list_(new QTreeWidget) {
    list_->setObjectName("parts");
    list_->setAccessibleName(tr("Files of the data set"));
    list_->setHeaderLabels({tr("File"), tr("Label of all its samples"), tr("Weight of each")});
    list_->setRootIsDecorated(false);
    list_->setTextElideMode(Qt::ElideLeft);
    list_->setEditTriggers(QAbstractItemView::AllEditTriggers);
    list_->setItemDelegateForColumn(PartFile, new NoEditor(this));
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(PartFile, QHeaderView::Stretch);
    list_->setFixedHeight(7 * fontMetrics().lineSpacing());
    auto* remove = new QPushButton(tr("Remo&ve"));
    remove->setObjectName("removePart");
    remove->setAutoDefault(false);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(list_, 1);
    layout->addWidget(remove, 0, Qt::AlignTop);
    connect(remove, &QPushButton::clicked, this, &PartList::removeCurrent);
    connect(list_, &QTreeWidget::itemChanged, this, &PartList::takeEdit);
    connect(list_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        current_ = std::max(list_->indexOfTopLevelItem(item), 0);
        emit currentChanged();
    });
    fill();
}

std::vector<DataSource> PartList::parts() const {
    std::vector<DataSource> parts = parts_;
    for (DataSource& part : parts) {
        part.fileLabel = part.labels ? "" : part.fileLabel;
    }
    return parts;
}

void PartList::setParts(std::vector<DataSource> parts) {
    parts_ = std::move(parts);
    current_ = 0;
    fill();
    emit currentChanged();
}

void PartList::setCurrentArrays(DataSource arrays) {
    for (std::size_t index = 1; index < parts_.size() && current_ == 0; ++index) {
        DataSource& part = parts_[index];
        if (part == taggedAs(part, partLike(parts_.front(), fileOf(part)))) {
            part = taggedAs(part, partLike(arrays, fileOf(part)));
        }
    }
    parts_[current_] = taggedAs(parts_[current_], std::move(arrays));
    fill();
}

void PartList::addFiles(const std::vector<std::filesystem::path>& files) {
    std::vector<DataSource> parts = parts_;
    for (const std::filesystem::path& file : files) {
        if (fileOf(parts.front()).empty()) {
            parts.front().inputs.front().path = file;
        } else {
            parts.push_back(taggedAs({}, partLike(parts.front(), file)));
        }
    }
    for (DataSource& part : parts) {
        if (parts.size() > 1 && part.fileLabel.empty()) {
            part.fileLabel = fileOf(part).stem().string();
        }
    }
    setParts(std::move(parts));
}

void PartList::fill() {
    const QSignalBlocker quiet(list_);
    list_->clear();
    for (const DataSource& part : parts_) {
        auto* item = new QTreeWidgetItem(list_, {pathToQString(fileOf(part)),
                                                 part.labels ? tr("(from Labels)") : toQString(part.fileLabel),
                                                 toQString(fmt::format("{}", part.fileWeight))});
        item->setFlags(item->flags() | Qt::ItemIsEditable);
    }
    list_->setCurrentItem(list_->topLevelItem(current_));
    setVisible(parts_.size() > 1 || taggedAs({}, parts_.front()) != parts_.front());
}

void PartList::takeEdit() {
    for (int index = 0; index < sizeOf(parts_); ++index) {
        DataSource& part = parts_[index];
        const QTreeWidgetItem& item = *list_->topLevelItem(index);
        part.fileLabel = part.labels ? part.fileLabel : item.text(PartLabel).trimmed().toStdString();
        // Reading refuses a weight that is no number, and names the file.
        part.fileWeight = parseAmount(item.text(PartWeight).toStdString()).value_or(HUGE_VAL);
    }
    emit edited();
}

void PartList::removeCurrent() {
    std::vector<DataSource> parts = parts_;
    if (parts.size() > 1) {
        parts.erase(parts.begin() + current_);
    }
    if (parts.size() == 1) {
        parts.front() = taggedAs({}, parts.front());
    }
    setParts(std::move(parts));
    emit edited();
}

} // namespace lutra
