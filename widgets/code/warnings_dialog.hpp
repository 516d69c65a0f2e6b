#pragma once

#include <QDialog>

#include <vector>

class QLabel;
class QScrollArea;

namespace lutra {

struct ExportWarning;
struct Remedy;

/// What is likely to make synthesis fail, each with a button that avoids it. Accepting it goes ahead regardless.
class WarningsDialog : public QDialog {
    Q_OBJECT

public:
    /// `verb` names what follows, such as "Export". `editsCopy` tells that fixes leave the open design alone.
    WarningsDialog(const QString& verb, bool editsCopy, QWidget* parent = nullptr);

    void setWarnings(const std::vector<ExportWarning>& warnings);
    /// Nothing but Cancel works until the next warnings are set.
    void setChecking();

signals:
    void remedyChosen(const lutra::Remedy& remedy);

private:
    QWidget* makeRow(const ExportWarning& warning);

    QString verb_;
    QLabel* heading_;
    QScrollArea* list_;
    QPushButton* proceed_;
};

} // namespace lutra
