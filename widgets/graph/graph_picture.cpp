#include "widgets/graph/graph_picture.hpp"

#include "widgets/graph/colour_legend.hpp"
#include "widgets/graph/graph_scene.hpp"
#include "widgets/graph/scene_painter.hpp"
#include "widgets/plot/plot_export.hpp"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr int margin = 20;
/// A PNG has twice this many pixels each way, which is as far as QPainter reaches. A larger graph is scaled down.
constexpr double longestSide = 16000;
constexpr double largestArea = 12e6;

class GraphPicture : public QWidget {
public:
    explicit GraphPicture(GraphScene scene) : scene_(std::move(scene)) {
        scene_.selection.clear();
        const QSizeF whole = scene_.layout.bounds.size().expandedTo({1, 1});
        scale_ = std::min({1.0, longestSide / std::max(whole.width(), whole.height()),
                           std::sqrt(largestArea / (whole.width() * whole.height()))});
        QSize legendSize(0, 0);
        if (scene_.isColoured()) {
            auto* legend = new ColourLegend(this);
            legend->setColouring(scene_.colouring);
            legendSize = legend->sizeHint();
            legend->setGeometry({QPoint(margin, margin / 2), legendSize});
        }
        const QSize graphSize = (whole * scale_).toSize();
        const int innerWidth = std::max(graphSize.width(), legendSize.width());
        corner_ = {margin + (innerWidth - graphSize.width()) / 2, margin + legendSize.height()};
        resize(innerWidth + 2 * margin, corner_.y() + graphSize.height() + margin);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.fillRect(rect(), palette().base());
        painter.translate(corner_);
        painter.scale(scale_, scale_);
        painter.translate(-scene_.layout.bounds.topLeft());
        paintScene(painter, scene_, scene_.layout.bounds, 1);
    }

private:
    GraphScene scene_;
    double scale_ = 1;
    QPoint corner_;
};

} // namespace

void saveGraphPicture(const GraphScene& scene, const QString& path) {
    GraphPicture picture(scene);
    savePlot(picture, path);
}

} // namespace lutra
