#pragma once

#include "core/hardware/schedule/parts.hpp"

#include <QDialog>

#include <functional>

class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace lutra {

/// Asks for the name and size of a part.
class PartDialog : public QDialog {
    Q_OBJECT

public:
    /// OK calls `save`. If that throws an Error, the dialog shows it and stays open.
    PartDialog(const Part& start, std::function<void(const Part&)> save, QWidget* parent = nullptr);

    Part part() const;
    void accept() override;

private:
    std::function<void(const Part&)> save_;
    QLineEdit* name_;
    QLineEdit* board_;
    QComboBox* family_;
    QSpinBox* lut_;
    QSpinBox* ff_;
    QSpinBox* dsp_;
    QSpinBox* bram18_;
    QSpinBox* uram_;
    QLabel* problem_;
};

} // namespace lutra
