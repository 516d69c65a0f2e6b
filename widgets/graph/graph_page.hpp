#pragma once

#include "widgets/graph/overlay.hpp"

#include <QWidget>

#include <map>

class QComboBox;
class QHBoxLayout;

namespace lutra {

class ColourLegend;
class GraphView;
class LayerFinder;
class OverviewMap;
struct Model;

/// The graph under a bar with "Colour by", the legend and the search field.
class GraphPage : public QWidget {
    Q_OBJECT

public:
    explicit GraphPage(QWidget* parent = nullptr);

    GraphView& view() const { return *view_; }
    void setModel(const Model* model);
    /// Adds a choice to "Colour by", or brings one up to date.
    void setColouring(const QString& name, const Colouring& colouring);
    void showColouring(const QString& name);
    void setOverviewWanted(bool isWanted);
    void startFinding();
    /// Adds a button at the end of the bar.
    void addButton(QAction* action);

private:
    void showChosenColouring();

    GraphView* view_;
    OverviewMap* overview_;
    QComboBox* choice_;
    ColourLegend* legend_;
    LayerFinder* finder_;
    QHBoxLayout* buttons_;
    std::map<QString, Colouring> colourings_;
};

} // namespace lutra
