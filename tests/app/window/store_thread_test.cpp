// SQLite may wait 20 s for a lock, so the window's thread must never call it.

#include "core/explore/results/result_view.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "tests/support/digits_project.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/explore/sweep_dialog.hpp"

#include <QInputDialog>
#include <QLineEdit>
#include <QTest>
#include <QThread>
#include <sqlite3.h>

namespace lutra::testing {
namespace {

class StoreThread : public WindowTest {
protected:
    StoreThread() {
        onWindowThread.clear();
        sqlite3_auto_extension(reinterpret_cast<void (*)()>(watchConnection));
    }
    ~StoreThread() override { sqlite3_reset_auto_extension(); }

    static void note(const char* call) {
        if (QThread::currentThread() == QCoreApplication::instance()->thread()) {
            onWindowThread.insert(call);
        }
    }

    static int watchConnection(sqlite3* connection, char** /*error*/, const sqlite3_api_routines* /*routines*/) {
        note("opening");
        const auto trace = [](unsigned event, void*, void*, void* sql) {
            note(event == SQLITE_TRACE_CLOSE ? "closing" : static_cast<const char*>(sql));
            return 0;
        };
        return sqlite3_trace_v2(connection, SQLITE_TRACE_STMT | SQLITE_TRACE_CLOSE, trace, nullptr);
    }

    void awaitRows(int count) {
        ASSERT_TRUE(waitUntil([&] { return find<ExploreView>().view()->table().rowCount() == count; })) << errors();
    }

    static inline std::set<std::string> onWindowThread;
};

TEST_F(StoreThread, AProjectsWholeLifePassesWithoutSqliteOnTheWindowsThread) {
    openExample();
    document().setHeadlineMetric("accuracy");
    trigger("sweep");
    const QList<QLineEdit*> fields = find<SweepDialog>().findChildren<QLineEdit*>("values");
    fields[0]->setText("6,8");
    fields[1]->setText("1");
    fields[2]->setText("latency");
    QTest::keyClick(&find<SweepDialog>(), Qt::Key_Return);
    awaitRows(2);
    EXPECT_TRUE(document().isModified());

    trigger("keepDesign");
    find<QInputDialog>().setTextValue("mine");
    find<QInputDialog>().accept();
    awaitRows(3);
    openFiles({scratch.write("csynth.xml", smallReport)});
    prompts.paths = {scratch / "p.lutra", scratch / "sent.lutra"};
    trigger("saveAs");
    trigger("saveCopyToSend");
    restart();

    openFiles({scratch / "p.lutra"});
    awaitRows(3);
    const Design before = document().design();
    emit find<ExploreView>().adoptRequested(0);
    ASSERT_TRUE(waitUntil([&] { return document().design() != before; }));
    for (const char* command : {"showDiagnose", "showCode", "showExplore", "save", "close"}) {
        trigger(command);
        settle();
    }
    EXPECT_THAT(onWindowThread, ::testing::IsEmpty());

    Project::open(scratch / "p.lutra")->sweeps();
    EXPECT_THAT(onWindowThread, ::testing::IsSupersetOf({"opening", "BEGIN", "closing"})) << "or nothing was watched";
}

} // namespace
} // namespace lutra::testing
