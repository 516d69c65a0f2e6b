#include "widgets/graph/edge_tracer.hpp"

#include <QImage>
#include <QPainter>
#include <gtest/gtest.h>

namespace lutra {
namespace {

QImage strokeOf(const QPainterPath& path) {
    QImage image(200, 120, QImage::Format_Grayscale8);
    image.fill(Qt::white);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(path, QPen(Qt::black, 3));
    return image;
}

TEST(EdgeTracer, DrawsWhatTheWholeCurveShowsInTheView) {
    for (const auto& [from, to] : {std::pair<QPointF, QPointF>({100, 10}, {900, 110}),
                                   {{700, -20}, {-400, 130}},
                                   {{-300, 5}, {60, 100}},
                                   {{50, -900}, {50, 900}}}) {
        const QPointF pull(0, (to.y() - from.y()) * 0.8);
        QPainterPath whole(from);
        whole.cubicTo(from + pull, to - pull, to);
        const QImage expected = strokeOf(whole);
        const QImage traced = strokeOf(EdgeTracer({-10, -10, 220, 140}, 1).trace({.points = {from, to}}, 0));
        int inked = 0;
        for (int y = 0; y < expected.height(); ++y) {
            for (int x = 0; x < expected.width(); ++x) {
                inked += qGray(expected.pixel(x, y)) < 128 ? 1 : 0;
                ASSERT_NEAR(qGray(traced.pixel(x, y)), qGray(expected.pixel(x, y)), 200) << x << ' ' << y;
            }
        }
        EXPECT_GT(inked, 200);
    }
}

TEST(EdgeTracer, TenTimesTheBranchesAddLittleToAView) {
    const auto lengthOfFan = [](int branches) {
        EdgeTracer tracer({-600, -100, 1200, 800}, 1);
        double length = 0;
        for (int branch = 0; branch < branches; ++branch) {
            length += tracer.trace({.points = {{0, 0}, {(branch - branches / 2.0) * 280, 160}}}, 7).length();
        }
        return length;
    };
    EXPECT_GT(lengthOfFan(300), 600 * 50);
    EXPECT_LT(lengthOfFan(3000), 3 * lengthOfFan(300));
}

} // namespace
} // namespace lutra
