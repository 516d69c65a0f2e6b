#pragma once

#include <QDialog>

class QUrl;

namespace lutra {

/// Shows Markdown pages, and follows the links between them.
class ManualWindow : public QDialog {
    Q_OBJECT

public:
    ManualWindow(const QUrl& contents, QWidget* parent = nullptr);
};

} // namespace lutra
