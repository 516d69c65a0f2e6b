#include "widgets/graph/edge_tracer.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr double stubLength = 16;

/// De Casteljau's steps, each at its own t. Three equal ones give a point of the curve; mixing the two ends of a
/// stretch gives the control points of that stretch.
QPointF blossom(std::array<QPointF, 4> points, const std::array<double, 3>& steps) {
    for (std::size_t step = 0; step < steps.size(); ++step) {
        for (std::size_t i = 0; i + step < steps.size(); ++i) {
            points[i] += (points[i + 1] - points[i]) * steps[step];
        }
    }
    return points[0];
}

/// The least t from which on the curve's points satisfy `holds`, or 1.
template <typename Holds>
double firstWhere(const std::array<QPointF, 4>& curve, const Holds& holds) {
    if (holds(curve.front()) || !holds(curve.back())) {
        return holds(curve.front()) ? 0 : 1;
    }
    constexpr int halvings = 30;
    double low = 0;
    double high = 1;
    for (int step = 0; step < halvings; ++step) {
        const double t = (low + high) / 2;
        (holds(blossom(curve, {t, t, t})) ? high : low) = t;
    }
    return high;
}

QPointF pullBetween(const QPointF& from, const QPointF& to) {
    return {0, (to.y() - from.y()) * 0.8};
}

/// Only small graphs have such routes, so they are not cut to the view.
QPainterPath withRoundCorners(std::vector<QPointF> points, double shortBy) {
    constexpr double cornerReach = 8;
    points.back().ry() -= shortBy;
    QPainterPath path(points.front());
    for (std::size_t i = 1; i < points.size(); ++i) {
        const QPointF from = points[i - 1];
        const QPointF at = points[i];
        const auto towards = [&](const QPointF& other) {
            return at + (other - at) * (cornerReach / QLineF(at, other).length());
        };
        if (i + 1 < points.size() && (from.y() == at.y() || points[i + 1].y() == at.y())) {
            path.lineTo(towards(from));
            path.quadTo(at, towards(points[i + 1]));
        } else if (from.x() == at.x()) {
            path.lineTo(at);
        } else {
            path.cubicTo(from + pullBetween(from, at), at - pullBetween(from, at), at);
        }
    }
    return path;
}

} // namespace

QPainterPath EdgeTracer::trace(const GraphLayout::Route& route, double shortBy) {
    if (route.turnsBack) {
        return withRoundCorners(route.points, shortBy);
    }
    QPainterPath path;
    const auto join = [&](const QPointF& from, const QPointF& to) {
        const QPointF pull = pullBetween(from, to);
        add({from, from + pull, to - pull, to}, path);
    };
    for (std::size_t i = 1; i < route.points.size() && route.points[i - 1].y() <= area_.bottom(); ++i) {
        const QPointF from = route.points[i - 1];
        const QPointF to = route.points[i] - QPointF(0, i + 1 == route.points.size() ? shortBy : 0);
        if (route.isCut) {
            join(from, from + QPointF(0, stubLength));
            join(to - QPointF(0, stubLength - shortBy), to);
        } else {
            join(from, to);
        }
    }
    return path;
}

void EdgeTracer::add(const Curve& curve, QPainterPath& path) {
    const bool goesRight = curve.back().x() >= curve.front().x();
    const double from = firstWhere(curve, [&](const QPointF& point) {
        return point.y() >= area_.top() && (goesRight ? point.x() >= area_.left() : point.x() <= area_.right());
    });
    const double to = firstWhere(curve, [&](const QPointF& point) {
        return point.y() > area_.bottom() || (goesRight ? point.x() > area_.right() : point.x() < area_.left());
    });
    if (from >= to) {
        return;
    }
    const Curve seen{blossom(curve, {from, from, from}), blossom(curve, {from, from, to}),
                     blossom(curve, {from, to, to}), blossom(curve, {to, to, to})};
    std::array<long, 8> pixels{};
    for (std::size_t i = 0; i < seen.size(); ++i) {
        pixels[2 * i] = std::lround(seen[i].x() / pixel_);
        pixels[2 * i + 1] = std::lround(seen[i].y() / pixel_);
    }
    if (!given_.insert(pixels).second) {
        return;
    }
    if (path.isEmpty() || path.currentPosition() != seen[0]) {
        path.moveTo(seen[0]);
    }
    if (seen[0].x() == seen[3].x()) {
        path.lineTo(seen[3]);
    } else {
        path.cubicTo(seen[1], seen[2], seen[3]);
    }
}

} // namespace lutra
