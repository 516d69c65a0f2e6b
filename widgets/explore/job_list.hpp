#pragma once

#include <QWidget>

#include <functional>
#include <optional>

namespace lutra {

/// A sweep, a search or a cluster job, as one line of plain text with its buttons.
struct JobCard {
    struct Button {
        /// Its objectName.
        const char* name = "";
        QString text;
        std::function<void()> press;
    };

    /// A result beside its limit.
    struct Cell {
        QString caption;
        QString value;
        QString detail;
        QString toolTip;
    };

    QString title;
    QString status;
    /// From 0 to 1. Without it there is no progress bar.
    std::optional<double> share;
    QList<Button> buttons;
    /// With any, the card has a second line for them.
    QList<Cell> cells;
};

/// Shows the jobs of one kind, and takes no room without any.
class JobList : public QWidget {
public:
    explicit JobList(QWidget* parent = nullptr);

    /// The widgets are kept, so that a click is not lost while the progress changes.
    void setCards(const QList<JobCard>& cards);

private:
    class Row;

    QList<Row*> rows_;
};

} // namespace lutra
