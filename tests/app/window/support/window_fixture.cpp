#include "tests/app/window/support/window_fixture.hpp"

#include "widgets/frame/banner_stack.hpp"

#include <QAction>
#include <QPushButton>
#include <QSettings>
#include <QTest>

namespace lutra::testing {

std::filesystem::path ScriptedPrompts::fileToOpen(QWidget*, const QString& title, const QString&) {
    questions << title;
    if (paths.empty()) {
        ADD_FAILURE() << "No path is scripted for: " << title.toStdString();
        return {};
    }
    std::filesystem::path path = paths.front();
    paths.pop_front();
    return path;
}

std::filesystem::path ScriptedPrompts::fileToSave(QWidget* parent, const QString& title, const QString&,
                                                  const QString&) {
    return fileToOpen(parent, title, {});
}

std::filesystem::path ScriptedPrompts::folder(QWidget* parent, const QString& title) {
    return fileToOpen(parent, title, {});
}

int ScriptedPrompts::choose(QWidget*, const QString& question, const QStringList& offered) {
    questions << question;
    if (answers.empty()) {
        ADD_FAILURE() << "No answer is scripted for: " << question.toStdString();
        return -1;
    }
    const QString answer = answers.front();
    answers.pop_front();
    EXPECT_TRUE(answer == "Cancel" || offered.contains(answer)) << offered.join(", ").toStdString();
    return static_cast<int>(offered.indexOf(answer));
}

WindowTest::WindowTest() {
    qputenv("XDG_STATE_HOME", (scratch / "state").string().c_str());
    QSettings().clear();
    start();
}

WindowTest::~WindowTest() = default;

void WindowTest::start() {
    window = std::make_unique<MainWindow>(prompts);
    window->resize(1366, 768);
    window->show();
    window->activateWindow();
    EXPECT_TRUE(QTest::qWaitForWindowExposed(window.get()));
    settle();
}

std::filesystem::path WindowTest::exampleFile(std::string_view relative) {
    return sourceFolder() / "resources" / "examples" / relative;
}

bool WindowTest::waitUntil(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, 120000);
}

void WindowTest::openExample(const QString& name) {
    window->openExample(name);
    settle();
    if (!document().isOpen()) {
        throw std::logic_error("the example did not open: " + errors());
    }
}

void WindowTest::openFiles(const std::vector<std::filesystem::path>& files) {
    window->openFiles(files);
    settle();
}

void WindowTest::restart() {
    EXPECT_TRUE(window->close());
    window.reset();
    start();
}

void WindowTest::settle() {
    QCoreApplication::processEvents();
    EXPECT_TRUE(waitUntil([this] { return !window->isBusy(); }));
    QCoreApplication::processEvents();
}

void WindowTest::trigger(const char* name) {
    auto& action = find<QAction>(name);
    ASSERT_TRUE(action.isEnabled()) << name;
    action.trigger();
}

std::string WindowTest::errors() const {
    return find<BannerStack>().messages(BannerStack::Tone::Error).join('\n').toStdString();
}

std::string WindowTest::notices() const {
    return find<BannerStack>().messages(BannerStack::Tone::Notice).join('\n').toStdString();
}

std::string WindowTest::offers() const {
    return find<BannerStack>().messages(BannerStack::Tone::Offer).join('\n').toStdString();
}

void WindowTest::acceptOffer() {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    const QList<QPushButton*> buttons = window->findChildren<QPushButton*>("acceptOffer");
    ASSERT_FALSE(buttons.isEmpty());
    buttons.back()->click();
}

} // namespace lutra::testing
