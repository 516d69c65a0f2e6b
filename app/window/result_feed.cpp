#include "app/window/result_feed.hpp"

#include "core/workbench/exploring.hpp"

#include <QElapsedTimer>
#include <QThreadPool>

#include <algorithm>
#include <utility>

namespace lutra {
namespace {

constexpr int leastRestMilliseconds = 250;
/// Updates take no more than one part in so many of a core from the sweep.
constexpr int restFactor = 5;

struct Update {
    std::shared_ptr<const ResultSet> results;
    QStringList errors;
    int milliseconds = 0;
};

/// Freeing a large set takes long, and the window's thread is usually the last to let go of it.
std::shared_ptr<const ResultSet> shared(ResultSet results) {
    return {new ResultSet(std::move(results)),
            [](const ResultSet* old) { QThreadPool::globalInstance()->start([old] { delete old; }); }};
}

Update updateOf(const Workbench& bench, ResultTable::Rows rows, const std::vector<ResultFeed::Edit>& edits) {
    QElapsedTimer clock;
    clock.start();
    Update update;
    for (const ResultFeed::Edit& edit : edits) {
        try {
            rows = edit(*bench.project(), rows);
        } catch (const Error& error) {
            update.errors.append(QString::fromUtf8(error.what()));
        }
    }
    update.results = shared(resultsOf(bench, std::move(rows)));
    update.milliseconds = static_cast<int>(clock.elapsed());
    return update;
}

} // namespace

ResultFeed::ResultFeed(Document& document) : document_(document) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &ResultFeed::work);
    connect(&document, &Document::changed, this, &ResultFeed::follow);
    connect(&document, &Document::evaluated, this, [this] {
        const auto reported = &Comparison::reported;
        if (!std::ranges::equal(reports_, document_.comparisons(), {}, reported, reported)) {
            refresh();
        }
    });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        isLoading_ = false;
        emit failed(message);
        emit updated();
    });
}

void ResultFeed::follow(const Document::Change& change) {
    if (change.project) {
        runner_.cancel();
        edits_.clear();
        ++generation_;
        results_ = std::make_shared<const ResultSet>();
        isLoading_ = document_.isOpen();
        reload();
        emit updated();
    } else if (change.data || change.metric) {
        refresh();
    }
}

void ResultFeed::edit(Edit change) {
    if (document_.isOpen()) {
        edits_.push_back(std::move(change));
        isUrgent_ = true;
        // Not at once: those who read a little of a project as it opens should not have to wait for its results.
        timer_.start(0);
    }
}

void ResultFeed::refresh() {
    edit([](Project&, ResultTable::Rows rows) { return rows; });
}

void ResultFeed::reload() {
    edit([](Project& project, const ResultTable::Rows&) { return shareRows(project.results()); });
}

std::function<void(const std::vector<Result>&)> ResultFeed::listener() {
    return [this, generation = generation_](const std::vector<Result>& results) {
        const auto take = [this, generation, fresh = std::make_shared<const std::vector<Result>>(results)] {
            if (generation != generation_) {
                return;
            }
            edits_.emplace_back([fresh](Project&, ResultTable::Rows rows) { return merged(std::move(rows), *fresh); });
            if (!timer_.isActive()) {
                timer_.start(std::max(restMilliseconds_, leastRestMilliseconds));
            }
        };
        QMetaObject::invokeMethod(this, take, Qt::QueuedConnection);
    };
}

void ResultFeed::work() {
    if (runner_.isBusy() || edits_.empty()) {
        return;
    }
    isUrgent_ = false;
    reports_ = document_.comparisons();
    runner_.start([bench = document_.bench(), before = results_, edits = std::exchange(edits_, {})](
                      const Job&) { return updateOf(bench, before->table.rows(), edits); },
                  [this](const Update& update) {
                      results_ = update.results;
                      restMilliseconds_ = std::exchange(isLoading_, false) ? 0 : restFactor * update.milliseconds;
                      timer_.start(isUrgent_ ? 0 : std::max(restMilliseconds_, leastRestMilliseconds));
                      if (!update.errors.isEmpty()) {
                          emit failed(update.errors.join('\n'));
                      }
                      emit updated();
                  });
}

} // namespace lutra
