#pragma once

#include "core/model/design/design.hpp"
#include "core/model/model.hpp"
#include "widgets/graph/overlay.hpp"

#include <QObject>

#include <memory>

class QPoint;
class QTimer;
class QWidget;

namespace lutra {

class GraphPage;
class Shell;
struct Estimate;
struct Schedule;

/// Keeps the graph in step with the document, and adds the graph's commands to the window.
class GraphController : public QObject {
    Q_OBJECT

public:
    explicit GraphController(Shell& shell);

    /// The graph with its bar of controls, for the Design tab.
    QWidget* page() const;

    void setColouring(const QString& name, const Colouring& colouring);
    void showColouring(const QString& name);
    void setBadges(const std::vector<Badge>& badges);

signals:
    /// A double click or Enter on a node.
    void editRequested(lutra::LayerId layer, const QPoint& globalPosition);

private:
    void addCommands();
    void showModel();
    void showEvaluation();
    void showMenu(LayerId layer, const QPoint& globalPosition);
    void exportPicture();

    Shell& shell_;
    GraphPage* page_;
    /// Greys the settings if an evaluation takes long enough to notice.
    QTimer* staleTimer_;
    /// What the nodes and the colourings were made from.
    std::shared_ptr<const Schedule> shownSchedule_;
    std::shared_ptr<const Estimate> shownEstimate_;
    std::set<Design::Key> shownLocks_;
};

} // namespace lutra
