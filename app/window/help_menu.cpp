#include "app/window/help_menu.hpp"

#include "app/window/commands.hpp"
#include "widgets/frame/manual_window.hpp"

#include <QCoreApplication>
#include <QMenu>
#include <QMessageBox>
#include <QUrl>

namespace lutra {
namespace {

void showManual(QWidget& window) {
    auto* manual = window.findChild<ManualWindow*>();
    if (!manual) {
        manual = new ManualWindow(QUrl("qrc:/README.md"), &window);
    }
    manual->show();
    manual->raise();
}

void showAbout(QWidget& window) {
    QMessageBox::about(
        &window, QObject::tr("About Lutra"),
        QObject::tr("<h3>Lutra %1</h3><p>An explorer for putting neural networks on FPGAs.</p>"
                    "<p>The source is under the Apache License 2.0. This program uses Qt Charts, and so is under the "
                    "GNU GPL 3, without any warranty. The projects that it exports carry no obligation (0BSD).</p>")
            .arg(QCoreApplication::applicationVersion()));
}

} // namespace

void fillHelpMenu(QMenu& menu, QWidget& window) {
    menu.addAction(makeCommand(&menu, "manual", QObject::tr("&Manual"), [&window] { showManual(window); }, Qt::Key_F1));
    menu.addAction(makeCommand(&menu, "about", QObject::tr("&About Lutra"), [&window] { showAbout(window); }));
}

} // namespace lutra
