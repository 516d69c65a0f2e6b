#pragma once

#include "app/window/cluster_controller.hpp"
#include "app/window/compress_controller.hpp"
#include "app/window/result_feed.hpp"
#include "app/window/search_controller.hpp"
#include "app/window/sweep_controller.hpp"
#include "core/explore/results/comparison.hpp"
#include "core/explore/results/view_settings.hpp"

namespace lutra {

/// The Explore tab, and what can be done with its results. It owns the controllers that produce them.
class ExploreController : public QObject {
    Q_OBJECT

public:
    explicit ExploreController(Shell& shell);

private:
    void connectCommands();
    void follow(const Document::Change& change);
    void takeSettings(const ViewSettings& settings);
    void showResults();
    void showGuides();
    /// Gives the labelled points their error bars.
    void measureMargins();
    void layOut();
    void keepSettings();

    /// Reads the designs of some rows from the project, each under its row's title.
    void withDesigns(const std::vector<int>& rows, std::function<void(const std::vector<MarkedDesign>&)> use);
    void askName(const QString& title, const QString& name, std::function<void(const std::string&)> use);
    /// Gives pinned results with quick figures those of their exports.
    void searchPinned();
    void mark(Marking marking);
    std::vector<Hash> selectedDesigns() const;
    void adopt(int row);
    void nameSelected();
    void keepCurrent();
    void compare();
    void remove(const SweepRecord& sweep);
    /// As CSV with every digit, or as Markdown or LaTeX, by the suffix that the user gives.
    void saveTable(const QString& suggestedName, std::function<std::string()> makeCsv,
                   std::function<TextTable()> makeTable);
    void copyTable(std::string (*format)(const TextTable&));
    void savePicture(QWidget& plot, const QString& suggestedName);

    Shell& shell_;
    Document& document_;
    ExploreView* view_;
    /// It outlives the jobs that feed it.
    ResultFeed feed_;
    ClusterController cluster_;
    SweepController sweep_;
    SearchController search_;
    CompressController compress_;

    std::map<std::string, std::string> keptSettings_;
    /// The results or the settings have changed since the last layout began.
    bool needsLayout_ = false;
    /// On the present data.
    std::map<RowId, LossMargins> margins_;
    std::pair<std::vector<RowId>, std::vector<std::string>> marginsAsked_;
    JobRunner marginMeasurer_{JobRunner::Priority::Background};
    JobRunner layouter_;
    JobRunner settingsReader_;
    JobRunner settingsKeeper_;
    JobRunner designReader_;
    JobRunner comparer_;
    std::set<Hash> searchedPins_;
    JobRunner pinSearcher_{JobRunner::Priority::Background};
    JobRunner designKeeper_;
    JobRunner fileWriter_;
    JobRunner tableCopier_;
};

} // namespace lutra
