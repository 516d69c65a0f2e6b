#pragma once

#include "core/read/data/preview.hpp"

#include <QWidget>

class QLabel;
class QListWidget;
class QTableWidget;

namespace lutra {

class ColumnList;

/// Shows a file's arrays or trees, and the start of one. Picking an array or columns gives a selector.
class PreviewView : public QWidget {
    Q_OBJECT

public:
    explicit PreviewView(QWidget* parent = nullptr);

    void setPreview(const QString& role, Preview preview);
    /// Shows a sentence in place of a file.
    void setMessage(const QString& message);

signals:
    void selectorPicked(const std::string& selector);

private:
    void fillArrays();
    void fillTable();
    void selectChosenColumns();
    void pickColumns();

    Preview preview_;
    bool filling_ = false;
    QLabel* caption_;
    QListWidget* arrays_;
    QTableWidget* table_;
    ColumnList* columns_;
};

} // namespace lutra
