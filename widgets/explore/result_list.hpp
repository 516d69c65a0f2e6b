#pragma once

#include <QTableView>

#include <memory>

namespace lutra {

struct ResultView;

/// The table of results. Its rows are named as in the view's table, whatever their order on the screen.
class ResultList : public QTableView {
    Q_OBJECT

public:
    explicit ResultList(QWidget* parent = nullptr);

    /// The same results stay selected, as far as they are listed, and no signal is emitted.
    void setView(std::shared_ptr<const ResultView> view);
    /// In the order of the list.
    std::vector<int> chosenRows() const;
    /// Selects a row and scrolls to it. With `toggle` the other rows stay as they are.
    void choose(int row, bool toggle = false);

signals:
    void choiceChanged();
    void sortRequested(const QString& column, bool descending);
    void rowDoubleClicked(int row);

private:
    class Model;

    void fitColumns(bool afresh);
    void requestSort(int section);
    void showSortOrder();

    Model* model_;
    bool isUpdating_ = false;
};

} // namespace lutra
