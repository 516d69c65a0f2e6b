#pragma once

#include "core/model/model.hpp"
#include "widgets/design/type_decorator.hpp"

#include <QObject>
#include <QPointer>

#include <memory>

class QAction;
class QPoint;

namespace lutra {

class BackendChoice;
class Document;
class Inspector;
class InspectorPopup;
class JobRunner;
class LayerTable;
class Scoreboard;
class SettingSheet;
class Shell;
class TargetBar;
struct DesignEdit;
struct Plan;
struct Schedule;

/// Joins the editors of a design, and the scoreboard that follows them, to the Document.
class DesignController : public QObject {
    Q_OBJECT

public:
    explicit DesignController(Shell& shell);

    /// The window places these three.
    QWidget* inspector() const;
    QWidget* scoreboard() const;
    QWidget* targetBar() const;
    QWidget* backendChoice() const;

    void setTypeDecorator(TypeDecorator decorator);
    /// Selects the layer and opens its settings in a popup.
    void editAt(LayerId layer, const QPoint& globalPosition);

protected:
    /// Takes the Copy and Paste keys that no widget had a use for.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addCommands();
    void connectEditors();
    void startProject();
    void showDesign();
    void showScores();
    void showSelection();
    void mapWidths();
    void showUnlockCommands();
    void listParts();
    void showIn(Inspector& editor) const;
    void apply(const DesignEdit& edit);
    void copy();
    void paste();

    Shell& shell_;
    Document& document_;
    Inspector* inspector_;
    Scoreboard* scoreboard_;
    TargetBar* targetBar_;
    BackendChoice* backendChoice_;
    LayerTable* table_;
    JobRunner* mapper_;
    QPointer<InspectorPopup> popup_;
    QAction* copy_ = nullptr;
    QAction* paste_ = nullptr;
    QAction* reset_ = nullptr;
    QAction* unlock_ = nullptr;
    QAction* unlockAll_ = nullptr;
    TypeDecorator decorator_;
    std::shared_ptr<const SettingSheet> sheet_;
    /// Tells which evaluation the sheet was made from.
    std::shared_ptr<const Schedule> sheetSchedule_;
    /// The Plan and the layer whose widths were last asked for.
    std::pair<std::shared_ptr<const Plan>, LayerId> mapped_;
};

} // namespace lutra
