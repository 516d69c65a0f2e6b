#include "widgets/design/inspector_popup.hpp"

#include "widgets/design/inspector.hpp"

#include <QBoxLayout>
#include <QGuiApplication>
#include <QScreen>

#include <algorithm>

namespace lutra {

InspectorPopup::InspectorPopup(QWidget* parent) : QFrame(parent, Qt::Popup), inspector_(new Inspector) {
    setObjectName("inspectorPopup");
    inspector_->setObjectName("popupInspector");
    setAttribute(Qt::WA_DeleteOnClose);
    setFrameShape(QFrame::StyledPanel);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(inspector_);
}

void InspectorPopup::showAt(const QPoint& globalPosition) {
    constexpr int tallest = 560;
    constexpr int gap = 12;
    const QScreen* display = QGuiApplication::screenAt(globalPosition);
    const QRect room =
        (display != nullptr ? display : screen())->availableGeometry().marginsRemoved({gap, gap, gap, gap});
    const QSize wanted = inspector_->sizeHint() + QSize(gap, gap);
    resize(wanted.boundedTo({room.width(), std::min(tallest, room.height())}));
    move(std::max(room.left(), std::min(globalPosition.x() + gap, room.right() + 1 - width())),
         std::max(room.top(), std::min(globalPosition.y() - gap, room.bottom() + 1 - height())));
    show();
    focusNextChild();
}

} // namespace lutra
