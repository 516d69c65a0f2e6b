#pragma once

#include <QScrollArea>

class QVBoxLayout;

namespace lutra {

/// What the window shows while no project is open.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    /// Something to open. Both texts are plain.
    struct Entry {
        QString title;
        QString detail;
    };

    explicit StartPage(QWidget* parent = nullptr);

    void setExamples(const std::vector<Entry>& entries);
    void setRecent(const std::vector<Entry>& entries);
    /// Work that a crash interrupted.
    void setRecoverable(const std::vector<Entry>& entries);

signals:
    void openRequested();
    void exampleChosen(int index);
    void recentChosen(int index);
    void recoveryChosen(int index);
    void recoveryDiscarded(int index);

private:
    QVBoxLayout* examples_;
    QVBoxLayout* recent_;
    QVBoxLayout* recoverable_;
};

} // namespace lutra
