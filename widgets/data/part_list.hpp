#pragma once

#include "core/read/data/data_source.hpp"

#include <QWidget>

class QTreeWidget;

namespace lutra {

/// The files whose samples make up a data set, each with a label and a weight. It shows itself once there is more to
/// say than one file's name. One part is current, and the dialog's rows show its arrays.
class PartList : public QWidget {
    Q_OBJECT

public:
    explicit PartList(QWidget* parent = nullptr);

    /// Never none.
    std::vector<DataSource> parts() const;
    void setParts(std::vector<DataSource> parts);
    const DataSource& current() const { return parts_[current_]; }
    /// Keeps the part's label and weight. The parts that were laid out as the first follow a change of it.
    void setCurrentArrays(DataSource arrays);
    /// Adds files that are laid out as the first. Unless they hold labels, each is labelled by its name.
    void addFiles(const std::vector<std::filesystem::path>& files);

signals:
    void edited();
    /// current() is another part, or was not set by setCurrentArrays().
    void currentChanged();

private:
    void fill();
    void takeEdit();
    void removeCurrent();

    std::vector<DataSource> parts_{1};
    int current_ = 0;
    QTreeWidget* list_;
};

} // namespace lutra
