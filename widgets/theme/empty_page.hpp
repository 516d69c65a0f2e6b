#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace lutra {

/// Says why a view has nothing to show, and offers to attach data where that would help.
class EmptyPage : public QWidget {
    Q_OBJECT

public:
    /// The label and the button are named after `view`.
    explicit EmptyPage(const QString& view);

    void setReason(const QString& reason);
    void setLacksData(bool lacksData);

signals:
    void dataRequested();

private:
    QLabel* reason_;
    QPushButton* attach_;
};

} // namespace lutra
