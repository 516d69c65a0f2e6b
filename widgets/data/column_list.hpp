#pragma once

#include "core/read/data/preview.hpp"

#include <QWidget>

class QLineEdit;
class QTreeWidget;

namespace lutra {

/// Lists the branches of a tree, or the columns of a Parquet file, of which there may be thousands.
class ColumnList : public QWidget {
    Q_OBJECT

public:
    explicit ColumnList(QWidget* parent = nullptr);

    void setPreview(const Preview& preview);

signals:
    /// In the order in which the user chose them.
    void columnsPicked(const std::vector<int>& columns);

private:
    void fill();
    void applyFilter();
    void pick();

    std::vector<std::string> names_;
    std::vector<PreviewedColumn> columns_;
    std::vector<int> chosen_;
    bool filling_ = false;
    QLineEdit* filter_;
    QTreeWidget* list_;
};

} // namespace lutra
