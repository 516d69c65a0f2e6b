#pragma once

#include "core/explore/compress/compression.hpp"

#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace lutra {

class Plot;

/// The designs of a compression as they come: their loss against their LUTs, and all that is known of the chosen one.
class CompressPanel : public QWidget {
    Q_OBJECT

public:
    explicit CompressPanel(QWidget* parent = nullptr);

    /// Forgets the designs, and invites the user to start.
    void reset();
    /// The same, for a run that has begun.
    void begin(const QString& status);
    void setStatus(const QString& status);
    void setProgress(double share);
    /// Adds a design, or brings it up to date. Until the user chooses one, the smallest that meets the goal is chosen.
    void showDesign(const CompressedDesign& design);
    void end(const QString& status);

signals:
    void startRequested();
    void stopRequested();
    void adoptRequested(const lutra::Design& design);

private:
    void setRunning(bool running);
    void choose(int index);
    void redraw();

    std::vector<CompressedDesign> designs_;
    std::optional<int> chosen_;
    bool isUsersChoice_ = false;

    Plot* plot_;
    QLabel* status_;
    QLabel* details_;
    QProgressBar* progress_;
    QPushButton* start_;
    QPushButton* stop_;
    QPushButton* adopt_;
};

} // namespace lutra
