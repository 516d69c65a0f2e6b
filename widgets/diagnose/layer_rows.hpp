#pragma once

#include <QTreeWidget>

#include <optional>
#include <vector>

namespace lutra {

/// A sortable table of figures, each row of which is about one layer.
class LayerRows : public QTreeWidget {
    Q_OBJECT

public:
    struct Column {
        QString title;
        QString help;
    };
    struct Cell {
        QString text;
        /// A cell with a number sorts by it, and is aligned to the right.
        std::optional<double> number;
        /// Of the text, if it is valid.
        QColor color;
    };
    struct Row {
        int layer = 0;
        QList<Cell> cells;
        /// Gives its last cell a check box.
        std::optional<bool> checked;
    };

    explicit LayerRows(const QList<Column>& columns, QWidget* parent = nullptr);

    /// The first column, the layer's name, sorts in the order given here.
    void setRows(const QList<Row>& rows);
    /// Selects the rows of these layers, now and after setRows.
    void setSelectedLayers(const std::vector<int>& layers);
    /// The headings and all rows in their present order, with tabs between the cells.
    QString toText() const;

signals:
    void layerChosen(int layer);
    /// `row` is an index into what setRows was given.
    void rowChecked(int row, bool checked);

private:
    void showSelectedLayers();

    std::vector<int> selectedLayers_;
};

} // namespace lutra
