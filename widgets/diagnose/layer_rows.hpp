#pragma once

#include <QTreeWidget>

#include <optional>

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
    };

    explicit LayerRows(const QList<Column>& columns, QWidget* parent = nullptr);

    /// The first column, the layer's name, sorts in the order given here.
    void setRows(const QList<Row>& rows);

signals:
    void layerChosen(int layer);
};

} // namespace lutra
