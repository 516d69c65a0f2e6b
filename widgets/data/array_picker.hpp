#pragma once

#include "core/read/data/data_source.hpp"

#include <QWidget>

class QLineEdit;

namespace lutra {

/// One row of the data dialog: a file, and the array or the columns to take from it.
class ArrayPicker : public QWidget {
    Q_OBJECT

public:
    /// `role` says what the array is for, as in "Labels".
    explicit ArrayPicker(const QString& role, QWidget* parent = nullptr);

    /// For a QFileDialog.
    static QString fileFilter();

    const QString& role() const { return role_; }
    /// Nothing while no file is named.
    std::optional<ArraySource> source() const;
    void setSource(const std::optional<ArraySource>& source);

signals:
    void changed();
    /// The user has turned to this row.
    void entered();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void browse();
    void choose(const QString& path);

    QString role_;
    QLineEdit* path_;
    QLineEdit* selector_;
};

} // namespace lutra
