#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/frame/banner_stack.hpp"
#include "widgets/frame/manual_window.hpp"
#include "widgets/frame/work_area.hpp"
#include "widgets/theme/theme.hpp"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QAccessible>
#include <QAction>
#include <QComboBox>
#include <QDirIterator>
#include <QLineEdit>
#include <QRegularExpression>
#include <QTextBrowser>
#include <QToolBar>

namespace lutra::testing {
namespace {

using Frame = WindowTest;

constexpr std::array tabCommands{"showDesign", "showDiagnose", "showExplore", "showCode"};

bool isControl(const QWidget* widget) {
    const QWidget* parent = widget->parentWidget();
    const bool isPart = qobject_cast<const QComboBox*>(parent) || qobject_cast<const QAbstractSpinBox*>(parent);
    return !isPart && widget->focusPolicy() != Qt::NoFocus &&
           (qobject_cast<const QAbstractButton*>(widget) || qobject_cast<const QComboBox*>(widget) ||
            qobject_cast<const QAbstractSpinBox*>(widget) || qobject_cast<const QLineEdit*>(widget) ||
            qobject_cast<const QAbstractItemView*>(widget));
}

TEST_F(Frame, EveryTabFitsASmallScreen) {
    openExample("digits-conv");
    document().select({1});
    for (const char* command : tabCommands) {
        trigger(command);
        settle();
        EXPECT_LE(window->minimumSizeHint().width(), 1366) << command;
        // The rest is for the title bar and the desktop's panel.
        EXPECT_LE(window->minimumSizeHint().height(), 700) << command;
    }
    EXPECT_LE(find<QToolBar>("toolBar").sizeHint().width(), 1366);
}

TEST_F(Frame, EveryControlHasAnAccessibleName) {
    openExample();
    document().select({1});
    for (const char* command : tabCommands) {
        trigger(command);
        settle();
        for (QWidget* widget : window->findChildren<QWidget*>()) {
            if (widget->isVisible() && isControl(widget)) {
                EXPECT_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
                    << widget->metaObject()->className() << " " << widget->objectName().toStdString() << " in "
                    << widget->parentWidget()->metaObject()->className();
            }
        }
    }
}

TEST_F(Frame, NoTwoCommandsShareAShortcut) {
    openExample();
    std::map<QKeySequence, QString> owners;
    for (const QAction* action : window->findChildren<QAction*>()) {
        if (action->shortcutContext() != Qt::WindowShortcut) {
            continue;
        }
        for (const QKeySequence& keys : action->shortcuts()) {
            const auto [owner, isNew] = owners.emplace(keys, action->text());
            EXPECT_TRUE(isNew) << owner->second.toStdString() << " and " << action->text().toStdString();
        }
    }
    EXPECT_GT(owners.size(), 15U);
}

TEST_F(Frame, LayoutAndThemeAreRemembered) {
    find<WorkArea>().panelsAction()->trigger();
    trigger("dark");
    EXPECT_TRUE(theme::isDark());
    restart();
    EXPECT_FALSE(find<WorkArea>().panelsAction()->isChecked());
    EXPECT_TRUE(find<QAction>("dark").isChecked());
    trigger("light");
    EXPECT_FALSE(theme::isDark());
}

TEST_F(Frame, BannersAreBoundedAndKeepErrorsLongest) {
    window->showError("first");
    for (int count = 0; count < 5; ++count) {
        window->showNotices({"notice " + std::to_string(count)});
    }
    window->showError("first");
    EXPECT_EQ(errors(), "first");
    EXPECT_EQ(notices(), "notice 3\nnotice 4");
    openExample();
    EXPECT_EQ(errors(), "");
}

TEST_F(Frame, AnOfferEndsWithTheDesignThatItWasAbout) {
    openExample();
    window->offer("Fit?", "Fit", [] {});
    window->showError("stays");
    Design design = document().design();
    design.set(Scope::model(), knobs::reuse, 2);
    document().setDesign(design, "Reuse");
    EXPECT_EQ(offers(), "");
    EXPECT_EQ(errors(), "stays");
}

TEST_F(Frame, TheManualOpensAndItsLinksLeadSomewhere) {
    trigger("manual");
    EXPECT_TRUE(find<ManualWindow>().findChild<QTextBrowser*>()->toPlainText().contains("FPGA"));

    const QRegularExpression link(R"(\]\(([^)#:]+)[)#])");
    int links = 0;
    for (QDirIterator pages(":/", {"*.md"}, QDir::Files, QDirIterator::Subdirectories); pages.hasNext();) {
        QFile page(pages.next());
        ASSERT_TRUE(page.open(QIODevice::ReadOnly));
        for (const QRegularExpressionMatch& match : link.globalMatch(QString::fromUtf8(page.readAll()))) {
            const QString target = QDir::cleanPath(pages.fileInfo().dir().filePath(match.captured(1)));
            EXPECT_TRUE(QFile::exists(target)) << page.fileName().toStdString() << " links to " << target.toStdString();
            ++links;
        }
    }
    EXPECT_GT(links, 10);
}

TEST_F(Frame, ABannerMovesNothingNotEvenTheOtherBanners) {
    openExample();
    const auto placeOf = [&](const QWidget& widget) {
        return QRect(widget.mapTo(window.get(), QPoint()), widget.size());
    };
    const QRect before = placeOf(find<WorkArea>());
    window->showError("first");
    QCoreApplication::processEvents();
    const QWidget& closing = *find<BannerStack>().findChildren<QWidget*>("dismiss").back();
    const QRect first = placeOf(closing);
    EXPECT_GT(first.height(), 10);
    window->showNotices({"second", "and long"});
    QCoreApplication::processEvents();
    EXPECT_EQ(placeOf(find<WorkArea>()), before);
    EXPECT_EQ(placeOf(closing), first);
    EXPECT_EQ(window->childAt(first.center()), &closing);
}

} // namespace
} // namespace lutra::testing
