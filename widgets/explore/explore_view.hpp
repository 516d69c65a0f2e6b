#pragma once

#include "core/explore/results/view_settings.hpp"
#include "widgets/explore/result_scatter.hpp"

#include <QWidget>

class QBoxLayout;
class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QMenu;
class QStackedWidget;

namespace lutra {

class InfluenceView;
class JobList;
class ParallelPlot;
class Plot;
class ResultList;

/// The Explore tab: a scatter plot, parallel coordinates and a table of the same results, with one selection.
class ExploreView : public QWidget {
    Q_OBJECT

public:
    /// The view enables each when it applies, and its owner carries it out.
    struct Commands {
        QAction* adopt = nullptr;
        QAction* pin = nullptr;
        QAction* name = nullptr;
        QAction* compare = nullptr;
        QAction* exportFirmware = nullptr;
        QAction* synthesise = nullptr;
        QAction* saveTable = nullptr;
        QAction* copyMarkdown = nullptr;
        QAction* copyLatex = nullptr;
        QAction* saveScatter = nullptr;
        QAction* saveParallel = nullptr;
    };
    /// Why there are no results to show.
    enum class Emptiness { Loading, NoData, NothingRun };

    explicit ExploreView(QWidget* parent = nullptr);

    const Commands& commands() const { return commands_; }
    QWidget& scatter() const;
    QWidget& parallelPlot() const;
    /// A place above the results.
    JobList& addJobList();

    const ViewSettings& settings() const { return settings_; }
    void setSettings(const ViewSettings& settings);
    const std::shared_ptr<const ResultView>& view() const { return view_; }
    void setView(std::shared_ptr<const ResultView> view);
    void setGuides(ScatterGuides guides);
    void setEmptiness(Emptiness emptiness);

    /// Rows of the view's table.
    const std::vector<int>& selectedRows() const { return selected_; }
    /// Selects a design's row, as soon as one is listed. Nothing withdraws that wish.
    void selectDesign(std::optional<Hash> design);
    /// The selected rows if there are several, and else the listed ones.
    const std::vector<int>& rowsForTable() const;

signals:
    /// The user has changed settings(), and a view for them is wanted.
    void settingsEdited();
    /// The view or the selection has changed.
    void selectionChanged();
    void adoptRequested(int row);
    void dataRequested();
    void sweepRequested();
    void searchRequested();
    void resumeRequested(const lutra::SweepRecord& sweep);
    void removeRequested(const lutra::SweepRecord& sweep);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void makeCommands();
    QWidget* makeEmptyPage();
    QWidget* makeResultsPage();
    QBoxLayout* makePlotBar();
    QBoxLayout* makeListBar();
    QComboBox* addColumnBox(QBoxLayout& bar, const QString& label, const char* name, std::string ViewSettings::* field);
    QCheckBox* addSwitch(QBoxLayout& bar, const QString& label, const char* name, bool ViewSettings::* field);
    QLineEdit* makeField(const QString& label, const char* name, std::string& (*field)(ViewSettings&));
    void linkViews();

    void fillSweepMenu(QMenu& menu);
    void showColumns();
    void showCount();
    void followSelection();
    void drawPlots();

    ViewSettings settings_;
    std::shared_ptr<const ResultView> view_;
    ScatterGuides guides_;
    std::vector<int> selected_;
    std::optional<Hash> wantedDesign_;
    Commands commands_;

    QBoxLayout* jobs_ = nullptr;
    QStackedWidget* pages_ = nullptr;
    QLabel* advice_ = nullptr;
    QWidget* starters_ = nullptr;
    QWidget* attach_ = nullptr;
    QComboBox* x_ = nullptr;
    QComboBox* y_ = nullptr;
    QComboBox* colour_ = nullptr;
    QCheckBox* logX_ = nullptr;
    QCheckBox* logY_ = nullptr;
    QCheckBox* frontOnly_ = nullptr;
    QLineEdit* query_ = nullptr;
    QLineEdit* limit_ = nullptr;
    QLineEdit* title_ = nullptr;
    QLabel* mattered_ = nullptr;
    InfluenceView* influences_ = nullptr;
    QLabel* count_ = nullptr;
    QLabel* problem_ = nullptr;
    Plot* scatter_ = nullptr;
    ParallelPlot* parallel_ = nullptr;
    ResultList* list_ = nullptr;
};

} // namespace lutra
