#pragma once

#include "core/model/design/design.hpp"

#include <QComboBox>

namespace lutra {

/// Chooses what builds the hardware, beside the Export button.
class BackendChoice : public QComboBox {
    Q_OBJECT

public:
    explicit BackendChoice(QWidget* parent = nullptr);

    void setDesign(const Design& design);

signals:
    void edited(const std::string& knob, const lutra::Setting& value);
};

} // namespace lutra
