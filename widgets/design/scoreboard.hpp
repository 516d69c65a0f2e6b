#pragma once

#include "core/explore/search/loss_limit.hpp"
#include "core/hardware/estimate/budget.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QToolButton;

namespace lutra {

class ScoreCell;
struct DataSet;
struct Evaluation;
struct Metric;

/// One strip with a design's quality, latency and resources.
class Scoreboard : public QWidget {
    Q_OBJECT

public:
    /// It is read at once; nothing in it is kept.
    struct State {
        const Model& model;
        const Evaluation& evaluation;
        Budget budget;
        /// Both are null without data.
        const DataSet* data = nullptr;
        const Metric* headline = nullptr;
        /// Whether these parts of the evaluation are of the current design.
        bool isEstimateCurrent = true;
        bool areScoresCurrent = true;
        /// Why they will not become so, or nothing.
        QString problem;
        /// A loss within its limit is no cause for a warning.
        LossLimits lossLimits;
    };

    explicit Scoreboard(QWidget* parent = nullptr);

    void setState(const State& state);
    /// For when there is no model, and before another.
    void clear();

signals:
    void metricChosen(const std::string& id);
    void dataRequested();
    void retryRequested();

private:
    QWidget* makeDataHint();
    QWidget* makeProblemLine();
    void showScores(const State& state);
    void showNotices(const State& state);

    QComboBox* metricList_;
    ScoreCell* headline_;
    ScoreCell* companion_;
    PerFigure<ScoreCell*> figures_;
    QToolButton* notices_;
    QLabel* problem_;
    QWidget* dataHint_;
    QWidget* problemLine_;
    std::vector<const Metric*> metrics_;
};

} // namespace lutra
