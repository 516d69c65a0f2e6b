#pragma once

#include <QFrame>

namespace lutra {

class Inspector;

/// An Inspector that opens at the pointer. A click elsewhere or Escape closes it, and it then deletes itself.
class InspectorPopup : public QFrame {
    Q_OBJECT

public:
    explicit InspectorPopup(QWidget* parent);

    Inspector& inspector() const { return *inspector_; }
    /// Beside the point, and wholly on its screen.
    void showAt(const QPoint& globalPosition);

private:
    Inspector* inspector_;
};

} // namespace lutra
