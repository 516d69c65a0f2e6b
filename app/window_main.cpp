#include "app/window/main_window.hpp"
#include "app/window/prompts.hpp"
#include "app/window/view_controller.hpp"
#include "widgets/theme/labels.hpp"

#include <QApplication>
#include <QCommandLineParser>

#include <cstdio>

namespace {

/// Without a display Qt aborts, with a message about plugins.
bool hasDisplay() {
#if defined(Q_OS_UNIX) && !defined(Q_OS_MACOS)
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
    return true;
#endif
}

} // namespace

int main(int argc, char** argv) {
    const bool canShow = hasDisplay();
    const std::unique_ptr<QCoreApplication> application =
        canShow ? std::make_unique<QApplication>(argc, argv) : std::make_unique<QCoreApplication>(argc, argv);
    QCoreApplication::setOrganizationName("lutra");
    QCoreApplication::setApplicationName("lutra");
    QCoreApplication::setApplicationVersion(LUTRA_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("An explorer for putting neural networks on FPGAs.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addOption({"example", "Opens digits-dense, digits-conv, digits-lstm or anomaly-trigger.", "NAME"});
    parser.addPositionalArgument("FILE", "A model or a project, and any data, configs and reports for it.",
                                 "[FILE...]");
    if (!parser.parse(QCoreApplication::arguments())) {
        std::fprintf(stderr, "lutra: %s\n", qPrintable(parser.errorText()));
        return 2;
    }
    parser.process(*application);
    if (!canShow) {
        std::fputs("lutra: there is no display; lutra-cli works without one\n", stderr);
        return 1;
    }

    QGuiApplication::setDesktopFileName("lutra");
    lutra::applyChosenTheme();
    lutra::Prompts prompts;
    lutra::MainWindow window(prompts);
    window.show();
    if (parser.isSet("example")) {
        window.openExample(parser.value("example"));
    } else {
        std::vector<std::filesystem::path> files;
        for (const QString& argument : parser.positionalArguments()) {
            files.push_back(lutra::toPath(argument));
        }
        window.openFiles(files);
    }
    return QCoreApplication::exec();
}
