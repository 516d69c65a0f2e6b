#include "widgets/design/backend_choice.hpp"

#include "widgets/design/input_manners.hpp"
#include "widgets/theme/labels.hpp"

namespace lutra {

BackendChoice::BackendChoice(QWidget* parent) : QComboBox(parent) {
    const Knob& knob = knobOf(knobs::backend);
    setObjectName("backendChoice");
    setAccessibleName(toQString(knob.label));
    setToolTip(plainToolTip(toQString(knob.help)));
    mindManners(this);
    addItem(tr("Vitis HLS"), "vitis");
    addItem(tr("Vivado HLS"), "vivado");
    addItem(tr("Verilog"), "verilog");
    connect(this, &QComboBox::currentIndexChanged, this,
            [this] { emit edited(knobs::backend, currentData().toString().toStdString()); });
}

void BackendChoice::setDesign(const Design& design) {
    const QSignalBlocker quiet(this);
    setCurrentIndex(findData(toQString(toString(design.resolve(knobs::backend).value))));
}

} // namespace lutra
