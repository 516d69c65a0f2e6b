#pragma once

#include "app/window/document.hpp"
#include "app/window/main_window.hpp"
#include "app/window/prompts.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <deque>

namespace lutra::testing {

/// Answers the window's blocking questions from queues. A question without an answer fails the test.
class ScriptedPrompts : public Prompts {
public:
    /// For files to open, files to save and folders alike. An empty one cancels.
    std::deque<std::filesystem::path> paths;
    /// Texts of buttons. "Cancel" cancels.
    std::deque<QString> answers;
    QStringList questions;

    std::filesystem::path fileToOpen(QWidget*, const QString& title, const QString&) override;
    std::filesystem::path fileToSave(QWidget*, const QString& title, const QString&, const QString&) override;
    std::filesystem::path folder(QWidget*, const QString& title) override;
    int choose(QWidget*, const QString& question, const QStringList& offered) override;
};

/// The real window, shown at 1366x768, with settings and a state folder of its own.
class WindowTest : public ::testing::Test {
protected:
    WindowTest();
    ~WindowTest() override;

    /// A file of resources/examples, such as "digits-dense/x.npy".
    static std::filesystem::path exampleFile(std::string_view relative);
    /// Runs the event loop until the condition holds. False if it has not within two minutes.
    static bool waitUntil(const std::function<bool()>& condition);

    Document& document() const { return window->document(); }
    /// Each of these returns once the window has settled.
    void openExample(const QString& name = "digits-dense");
    void openFiles(const std::vector<std::filesystem::path>& files);
    /// Closes the window as a user would, and starts another.
    void restart();
    /// Waits until no job that the status bar watches is running.
    void settle();

    /// Triggers the action of this objectName, which must exist and be enabled.
    void trigger(const char* name);
    /// The window's descendant of this type, and of this objectName if one is given. Throws if there is none.
    template <typename T>
    T& find(const QString& name = {}) const {
        T* found = window->findChild<T*>(name);
        if (!found) {
            throw std::logic_error(std::string("the window has no ") + T::staticMetaObject.className() + " " +
                                   name.toStdString());
        }
        return *found;
    }
    /// The banners on show, one a line.
    std::string errors() const;
    std::string notices() const;
    std::string offers() const;
    /// Presses the button of the newest offer.
    void acceptOffer();

    ScratchFolder scratch;
    ScriptedPrompts prompts;
    std::unique_ptr<MainWindow> window;

private:
    void start();
};

} // namespace lutra::testing
