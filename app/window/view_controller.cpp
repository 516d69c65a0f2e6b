#include "app/window/view_controller.hpp"

#include "app/window/command_bars.hpp"
#include "app/window/commands.hpp"
#include "app/window/document.hpp"
#include "core/project/store/project.hpp"
#include "widgets/frame/work_area.hpp"
#include "widgets/theme/theme.hpp"

#include <QActionGroup>
#include <QMenu>
#include <QSettings>

namespace lutra {
namespace {

constexpr const char* themeKey = "theme";
constexpr const char* tabKey = "window.tab";
constexpr const char* selectionKey = "window.selection";

QString chosenTheme() {
    return QSettings().value(themeKey, "system").toString();
}

} // namespace

ViewController::ViewController(Shell& shell, CommandBars& bars, WorkArea& workArea)
    : QObject(&shell), shell_(shell), workArea_(workArea) {
    const auto addTab = [&](Shell::Tab tab, const char* name, const QString& title, WorkArea::Surroundings round) {
        workArea.addTab(title, round);
        const QKeySequence shortcut = tr("Ctrl+%1").arg(static_cast<int>(tab) + 1);
        shell.addCommand(
            makeCommand(this, name, title, [this, tab] { shell_.showTab(tab); }, shortcut), Shell::Menu::View);
    };
    addTab(Shell::Tab::Design, "showDesign", tr("Design"), {.panels = true, .sideBar = true});
    addTab(Shell::Tab::Diagnose, "showDiagnose", tr("Diagnose"), {.sideBar = true});
    addTab(Shell::Tab::Explore, "showExplore", tr("Explore"), {});
    addTab(Shell::Tab::Code, "showCode", tr("Code"), {.panels = true, .sideBar = true});
    addTab(Shell::Tab::Trigger, "showTrigger", tr("Trigger"), {.sideBar = true});
    bars.addSeparator(Shell::Menu::View);
    bars.addLast(workArea.sideBarAction(), Shell::Menu::View);
    bars.addLast(workArea.panelsAction(), Shell::Menu::View);
    addThemeMenu(bars);

    const Document& document = shell.document();
    connect(&document, &Document::saved, this, &ViewController::keepView);
    connect(&document, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
            shell_.document().store([](const Project& project) { return project.viewValues(); },
                                    [this](Values values) { restoreView(std::move(values)); });
        }
    });
}

void ViewController::addThemeMenu(CommandBars& bars) {
    auto* menu = new QMenu(tr("&Theme"), &shell_);
    auto* group = new QActionGroup(this);
    const auto add = [&](const char* id, const QString& text) {
        QAction* action = makeCommand(this, id, text, [id] {
            QSettings().setValue(themeKey, id);
            applyChosenTheme();
        });
        action->setCheckable(true);
        action->setChecked(chosenTheme() == id);
        menu->addAction(group->addAction(action));
    };
    add("system", tr("As the &System"));
    add("light", tr("&Light"));
    add("dark", tr("&Dark"));
    bars.addLast(menu->menuAction(), Shell::Menu::View);
}

void ViewController::keepView() const {
    const Document& document = shell_.document();
    if (!document.isOpen() || document.project()->isDraft()) {
        return;
    }
    QStringList selection;
    for (const LayerId layer : document.selection()) {
        selection << QString::number(layer);
    }
    const Values values{{tabKey, std::to_string(workArea_.currentTab())},
                        {selectionKey, selection.join(' ').toStdString()}};
    shell_.document().store([values](Project& project) { project.setViewValues(values); });
}

void ViewController::restoreView(Values values) {
    Document& document = shell_.document();
    workArea_.showTab(QString::fromStdString(values[tabKey]).toInt());
    std::vector<LayerId> selection;
    for (const QString& word : QString::fromStdString(values[selectionKey]).split(' ', Qt::SkipEmptyParts)) {
        if (const uint layer = word.toUInt(); layer < document.model().layers.size()) {
            selection.push_back(static_cast<LayerId>(layer));
        }
    }
    if (!selection.empty()) {
        document.select(std::move(selection));
    }
}

void applyChosenTheme() {
    const QString id = chosenTheme();
    theme::apply(id == "dark" ? theme::Mode::Dark : id == "light" ? theme::Mode::Light : theme::Mode::System);
}

} // namespace lutra
