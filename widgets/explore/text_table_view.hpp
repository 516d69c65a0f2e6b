#pragma once

#include "core/base/text_table.hpp"

#include <QTableWidget>

namespace lutra {

/// Shows a TextTable, and copies it as Markdown or LaTeX.
class TextTableView : public QTableWidget {
    Q_OBJECT

public:
    explicit TextTableView(QWidget* parent = nullptr);

    /// A heading gets a line for each of its parts between commas.
    void setTable(TextTable table);
    const TextTable& table() const { return table_; }
    /// At which no column is out of sight.
    int wholeWidth() const;

private:
    TextTable table_;
};

} // namespace lutra
