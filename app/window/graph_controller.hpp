#pragma once

#include "core/model/model.hpp"
#include "widgets/graph/overlay.hpp"

#include <QObject>

class QPoint;
class QWidget;

namespace lutra {

class GraphPage;
class Shell;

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
    Shell& shell_;
    GraphPage* page_;
};

} // namespace lutra
