#include "tests/support/files.hpp"
#include "widgets/theme/theme.hpp"

#include <QApplication>
#include <gtest/gtest.h>

int main(int argc, char** argv) {
    // Settings, drafts and caches go to a scratch folder, never to the user's own.
    const lutra::testing::ScratchFolder home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"}) {
        qputenv(variable, home.path().string().c_str());
    }
    std::filesystem::permissions(home.path(), std::filesystem::perms::owner_all);
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    testing::InitGoogleTest(&argc, argv);
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("lutra");
    lutra::theme::apply(lutra::theme::Mode::Light);
    return RUN_ALL_TESTS();
}
