#pragma once

#include <QDialog>

#include <string>
#include <vector>

namespace lutra {

/// Shows what replacing a model did to the designs.
class ReplacementDialog : public QDialog {
    Q_OBJECT

public:
    struct Content {
        std::string headline;
        /// The headings first. A row may have one more cell than they, which is a note.
        std::vector<std::vector<std::string>> rows;
        std::string caption;
        std::vector<std::string> notices;
    };

    explicit ReplacementDialog(const Content& content, QWidget* parent = nullptr);

signals:
    void bringBackRequested();
};

} // namespace lutra
