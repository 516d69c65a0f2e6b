// Edits a design in the real window, alone and during a sweep, and prints the delays as JSON. run.py drives it.
#include "app/window/document.hpp"
#include "app/window/main_window.hpp"
#include "app/window/prompts.hpp"
#include "core/project/store/project.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "widgets/theme/theme.hpp"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QPushButton>
#include <QTimer>
#include <fmt/ranges.h>

#include <cstdio>

namespace lutra::benchmarks {
namespace {

constexpr int editCount = 20;

double secondsOn(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

void runUntil(const std::function<bool()>& isDone) {
    constexpr int patienceSeconds = 120;
    QTimer waker;
    waker.start(10);
    QElapsedTimer waited;
    for (waited.start(); !isDone();) {
        if (secondsOn(waited) > patienceSeconds) {
            fail("the window did not answer within {} s", patienceSeconds);
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

void runFor(double seconds) {
    QElapsedTimer timer;
    timer.start();
    runUntil([&] { return secondsOn(timer) >= seconds; });
}

template <typename T>
T& childOf(const QObject& parent, const char* name) {
    T* child = parent.findChild<T*>(name);
    if (child == nullptr) {
        fail("the window has no '{}'", name);
    }
    return *child;
}

void open(MainWindow& window, const std::filesystem::path& model, const DataSource& source) {
    window.openFiles({model});
    runUntil([&] { return !window.isBusy(); });
    if (!window.document().isOpen()) {
        fail("{} did not open", model.string());
    }
    const DataSet data = loadDataSet(source, window.document().model());
    window.document().attachData(source, data, data.hash());
    window.document().select({window.document().model().inputs.front()});
    runUntil([&] { return !window.isBusy(); });
}

/// Gives the input a type that it has not had, so that every layer is emulated, and waits for the painted scores.
double timeEdit(Document& document, int number) {
    constexpr int widths = 8;
    Design design = document.design();
    design.set(Scope::layer(document.model().layers[document.model().inputs.front()].name), knobs::result,
               FixedType{15 - number % widths, 4 + number / widths});
    QElapsedTimer timer;
    timer.start();
    document.setDesign(design, "Edit");
    runUntil([&] { return document.freshness() == Document::Freshness::Current; });
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    return secondsOn(timer);
}

/// Thousands of points, each with numbers of its own.
void startSweep(MainWindow& window) {
    childOf<QAction>(window, "sweep").trigger();
    auto& start = childOf<QPushButton>(window, "startSweep");
    const QList<QComboBox*> settings = start.window()->findChildren<QComboBox*>("knob");
    const QList<QLineEdit*> values = start.window()->findChildren<QLineEdit*>("values");
    const std::array axes{std::pair("weight_bits", "2:32"), std::pair("value_bits", "2:32"),
                          std::pair("rounding", "all")};
    for (int row = 0; const auto& [setting, text] : axes) {
        settings.at(row)->setCurrentIndex(settings.at(row)->findData(setting));
        values.at(row++)->setText(text);
    }
    runFor(0.3);
    start.click();
}

void run(const std::filesystem::path& model, const DataSource& source) {
    Prompts prompts;
    MainWindow window(prompts);
    window.resize(1366, 768);
    window.show();
    open(window, model, source);

    std::vector<double> edits;
    for (int edit = 0; edit < editCount; ++edit) {
        edits.push_back(timeEdit(window.document(), edit));
        runUntil([&] { return !window.isBusy(); });
        runFor(0.05);
    }

    startSweep(window);
    std::vector<double> turns;
    QElapsedTimer sinceBeat;
    QTimer heartbeat;
    heartbeat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heartbeat, &QTimer::timeout, [&] {
        turns.push_back(secondsOn(sinceBeat));
        sinceBeat.start();
    });
    sinceBeat.start();
    heartbeat.start(1);
    // First with the results arriving in view, and then while the user edits.
    runFor(5);
    window.showTab(Shell::Tab::Design);
    std::vector<double> editsInSweep;
    for (int edit = editCount; edit < 2 * editCount; ++edit) {
        runFor(0.15);
        editsInSweep.push_back(timeEdit(window.document(), edit));
    }
    heartbeat.stop();

    const std::vector<SweepRecord> sweeps = window.document().project()->sweeps();
    if (sweeps.empty() || sweeps.front().finished == 0 || sweeps.front().finished == sweeps.front().points) {
        fail("the sweep did not run throughout the measurement");
    }
    fmt::print(R"({{"edits": {}, "edits_in_sweep": {}, "turns_in_sweep": {}}})"
               "\n",
               edits, editsInSweep, turns);
}

} // namespace
} // namespace lutra::benchmarks

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("lutra-benchmark");
    if (argc != 4) {
        std::fputs("usage: lutra-window-benchmark MODEL INPUT LABELS\n", stderr);
        return 2;
    }
    try {
        lutra::theme::apply(lutra::theme::Mode::Light);
        lutra::benchmarks::run(argv[1], {.inputs = {{argv[2]}}, .labels = lutra::ArraySource{argv[3]}});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
