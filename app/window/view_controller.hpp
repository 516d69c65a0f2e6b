#pragma once

#include <QObject>

#include <map>
#include <string>

namespace lutra {

class CommandBars;
class Shell;
class WorkArea;

/// The View menu's tabs, panels and theme. It keeps the tab and the selection in the project.
class ViewController : public QObject {
    Q_OBJECT

public:
    ViewController(Shell& shell, CommandBars& bars, WorkArea& workArea);

    void keepView() const;

private:
    void addThemeMenu(CommandBars& bars);
    using Values = std::map<std::string, std::string>;

    void restoreView(Values values);

    Shell& shell_;
    WorkArea& workArea_;
};

/// Applies the theme that the user chose last.
void applyChosenTheme();

} // namespace lutra
