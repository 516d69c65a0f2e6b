#pragma once

#include "core/model/design/design.hpp"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;

namespace lutra {

struct Part;

/// Part, clock period and I/O type in a row, for the tool bar.
class TargetBar : public QWidget {
    Q_OBJECT

public:
    explicit TargetBar(QWidget* parent = nullptr);

    /// The parts to pick from. Any other can be typed.
    void setParts(const std::vector<Part>& parts);
    void setDesign(const Design& design);

signals:
    void edited(const std::string& knob, const lutra::Setting& value);

private:
    void readPart();
    void showPart();

    QComboBox* part_;
    QDoubleSpinBox* clock_;
    QComboBox* io_;
    QString partName_;
};

} // namespace lutra
