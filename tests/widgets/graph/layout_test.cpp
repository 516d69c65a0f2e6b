#include "widgets/graph/layout/layout.hpp"

#include "core/base/utility.hpp"
#include "tests/support/random_models.hpp"
#include "widgets/graph/layout/columns.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace lutra {
namespace {

using testing::Dice;

struct Sketch {
    std::vector<QSizeF> nodes;
    std::vector<GraphEdge> edges;

    int add(const std::vector<int>& sources, QSizeF size = {200, 60}) {
        for (const int source : sources) {
            edges.push_back({source, sizeOf(nodes)});
        }
        nodes.push_back(size);
        return sizeOf(nodes) - 1;
    }
    int chain(int from, int length) {
        for (int i = 0; i < length; ++i) {
            from = add({from});
        }
        return from;
    }
    GraphLayout laidOut() const { return layOut(nodes, edges); }
};

/// With several sources and sinks, repeated edges, loose nodes and nodes of any size.
Sketch randomSketch(unsigned seed) {
    Dice dice(seed);
    Sketch sketch;
    const int count = dice.between(1, 40);
    const int reach = dice.pick({2, 5, 40});
    for (int node = 0; node < count; ++node) {
        std::vector<int> sources(node == 0 ? 0 : dice.pick({0, 1, 1, 1, 1, 2, 2, 4}));
        for (int& source : sources) {
            source = dice.between(std::max(0, node - reach), node - 1);
        }
        sketch.add(sources, QSizeF(dice.between(40, 300), dice.between(20, 120)));
    }
    return sketch;
}

/// Blocks in series and in parallel, as networks are built. It can be drawn without a crossing.
int addBlock(Sketch& sketch, Dice& dice, int from, int depth) {
    if (depth == 0 || dice.oneIn(5)) {
        return sketch.chain(from, dice.between(1, 3));
    }
    if (dice.oneIn(2)) {
        return addBlock(sketch, dice, addBlock(sketch, dice, from, depth - 1), depth - 1);
    }
    std::vector<int> ends(dice.between(1, 3));
    for (int& end : ends) {
        end = addBlock(sketch, dice, from, depth - 1);
    }
    if (dice.oneIn(2)) {
        ends.push_back(from);
    }
    return sketch.add(ends);
}

double xAt(const GraphLayout::Route& route, double y) {
    const auto below =
        std::find_if(route.points.begin() + 1, route.points.end(), [y](const QPointF& at) { return at.y() >= y; });
    const QPointF& above = *(below - 1);
    return above.x() + (below->x() - above.x()) * (y - above.y()) / (below->y() - above.y());
}

/// The pairs of edges that change sides.
int crossingsOf(const GraphLayout& layout) {
    int crossings = 0;
    for (auto one = layout.routes.begin(); one != layout.routes.end(); ++one) {
        for (auto other = layout.routes.begin(); other != one; ++other) {
            const double top = std::max(one->points.front().y(), other->points.front().y());
            const double bottom = std::min(one->points.back().y(), other->points.back().y());
            bool isLeft = false;
            bool isRight = false;
            for (const auto& route : {one, other}) {
                for (const QPointF& point : route->points) {
                    if (point.y() >= top && point.y() <= bottom) {
                        const double apart = xAt(*one, point.y()) - xAt(*other, point.y());
                        isLeft = isLeft || apart < -0.01;
                        isRight = isRight || apart > 0.01;
                    }
                }
            }
            crossings += isLeft && isRight ? 1 : 0;
        }
    }
    return crossings;
}

double xOf(const GraphLayout& layout, int node) {
    return layout.nodes[node].center().x();
}

void expectSound(const Sketch& sketch, const GraphLayout& layout) {
    ASSERT_EQ(layout.nodes.size(), sketch.nodes.size());
    ASSERT_EQ(layout.routes.size(), sketch.edges.size());
    const QRectF bounds = layout.bounds.adjusted(-0.01, -0.01, 0.01, 0.01);
    for (int node = 0; node < sizeOf(layout.nodes); ++node) {
        ASSERT_EQ(layout.nodes[node].size(), sketch.nodes[node]);
        ASSERT_TRUE(bounds.contains(layout.nodes[node]));
        for (int other = 0; other < node; ++other) {
            ASSERT_FALSE(layout.nodes[node].adjusted(-20, -20, 20, 20).intersects(layout.nodes[other]));
        }
    }
    std::set<std::pair<int, double>> ports;
    for (int edge = 0; edge < sizeOf(sketch.edges); ++edge) {
        const std::vector<QPointF>& points = layout.routes[edge].points;
        const QRectF& from = layout.nodes[sketch.edges[edge].from];
        const QRectF& to = layout.nodes[sketch.edges[edge].to];
        ASSERT_EQ(points.front(), QPointF(from.center().x(), from.bottom()));
        ASSERT_EQ(points.back().y(), to.top());
        ASSERT_TRUE(points.back().x() > to.left() && points.back().x() < to.right());
        ASSERT_TRUE(ports.emplace(sketch.edges[edge].to, points.back().x()).second) << "two edges share an arrow";
        for (std::size_t i = 1; i < points.size(); ++i) {
            ASSERT_LT(points[i - 1].y(), points[i].y());
            ASSERT_TRUE(bounds.contains(points[i]));
            const QRectF swept = QRectF(points[i - 1], points[i]).normalized().adjusted(-8, 0.01, 8, -0.01);
            ASSERT_TRUE(std::none_of(layout.nodes.begin(), layout.nodes.end(),
                                     [&](const QRectF& node) { return node.intersects(swept); }));
        }
    }
}

TEST(Layout, KeepsNodesApartAndEdgesClearOfThem) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        const Sketch sketch = randomSketch(seed);
        ASSERT_NO_FATAL_FAILURE(expectSound(sketch, sketch.laidOut()));
    }
}

TEST(Layout, OfNothingIsEmpty) {
    EXPECT_TRUE(layOut({}, {}).bounds.isEmpty());
}

TEST(Layout, DrawsNestedBranchesWithoutCrossings) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        Sketch sketch;
        addBlock(sketch, dice, sketch.add({}), 4);
        const GraphLayout layout = sketch.laidOut();
        ASSERT_NO_FATAL_FAILURE(expectSound(sketch, layout));
        EXPECT_EQ(crossingsOf(layout), 0);
    }
}

TEST(Layout, CrossesOnlyWhereItMust) {
    Sketch shuffled;
    for (int input = 0; input < 5; ++input) {
        shuffled.add({});
    }
    for (const auto& pair : {std::vector{3, 0}, {1, 4}, {2, 3}, {4, 2}}) {
        shuffled.add(pair);
    }
    EXPECT_EQ(crossingsOf(shuffled.laidOut()), 0);

    Sketch complete;
    const std::vector<int> inputs{complete.add({}), complete.add({})};
    complete.add(inputs);
    complete.add(inputs);
    EXPECT_EQ(crossingsOf(complete.laidOut()), 1);
}

TEST(Layout, KeepsTheMainPathOfResidualBlocksStraight) {
    Sketch sketch;
    std::vector<int> path{sketch.add({})};
    for (int block = 0; block < 125; ++block) {
        const int fork = path.back();
        const int shortcut = block % 4 == 0 ? sketch.add({fork}) : fork;
        path.push_back(sketch.add({fork}));
        path.push_back(sketch.chain(path.back(), 2));
        path.push_back(sketch.add({shortcut, path.back()}));
    }
    const GraphLayout layout = sketch.laidOut();
    ASSERT_NO_FATAL_FAILURE(expectSound(sketch, layout));
    for (const int node : path) {
        ASSERT_EQ(xOf(layout, node), xOf(layout, 0));
    }
    EXPECT_LT(layout.bounds.width(), 450);
    EXPECT_EQ(crossingsOf(layout), 0);
}

TEST(Layout, CentresAForkOverItsBranches) {
    Sketch sketch;
    const int fork = sketch.add({});
    const int left = sketch.chain(fork, 2);
    const int right = sketch.chain(fork, 2);
    const int merge = sketch.add({left, right});
    const GraphLayout layout = sketch.laidOut();
    EXPECT_LT(xOf(layout, left), xOf(layout, right));
    EXPECT_NEAR(xOf(layout, fork), (xOf(layout, left) + xOf(layout, right)) / 2, 1);
    EXPECT_EQ(xOf(layout, merge), xOf(layout, fork));
}

TEST(Layout, HangsTheStepsOfAnUnrolledLoopFromOneTrunk) {
    Sketch sketch;
    const int input = sketch.add({});
    int state = sketch.add({input});
    for (int step = 0; step < 100; ++step) {
        state = sketch.chain(sketch.add({state, sketch.add({input})}), 2);
    }
    const GraphLayout layout = sketch.laidOut();
    EXPECT_LT(layout.bounds.width(), 3 * 200) << "the first two steps stand side by side, and no more";
    EXPECT_EQ(crossingsOf(layout), 0);
}

TEST(Layout, CutsTheLongestEdgesWhenThereAreTooManyToRoute) {
    Sketch sketch;
    std::vector<int> all{sketch.add({})};
    while (all.size() < 3000) {
        all.push_back(sketch.add({all.back()}));
    }
    sketch.add(all);
    const GraphLayout layout = sketch.laidOut();
    for (int edge = 0; edge < sizeOf(sketch.edges); ++edge) {
        const int span = sketch.edges[edge].to - sketch.edges[edge].from;
        ASSERT_TRUE(layout.routes[edge].isCut ? span > 300 : span < 500) << span;
    }
}

TEST(GraphColumns, FitTheRoomWithEdgesThatJoinTheirNodesAndMeetNoOther) {
    const QSizeF room(1300, 520);
    int broken = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
        Dice dice(seed);
        Sketch sketch;
        sketch.chain(addBlock(sketch, dice, sketch.chain(sketch.add({}), 4), 2), 2);
        const GraphLayout layout = inColumns(sketch.laidOut(), sketch.edges, room, 0.75);
        if (layout.bounds == sketch.laidOut().bounds) {
            continue;
        }
        ++broken;
        EXPECT_TRUE(0.75 * layout.bounds.width() <= room.width() && 0.75 * layout.bounds.height() <= room.height())
            << seed;
        for (const QRectF& node : layout.nodes) {
            EXPECT_EQ(std::ranges::count_if(layout.nodes, [&](const QRectF& other) { return other.intersects(node); }),
                      1)
                << seed;
        }
        for (std::size_t edge = 0; edge < sketch.edges.size(); ++edge) {
            const std::vector<QPointF>& points = layout.routes[edge].points;
            EXPECT_EQ(points.front().y(), layout.nodes[sketch.edges[edge].from].bottom()) << seed;
            EXPECT_TRUE(layout.nodes[sketch.edges[edge].to].contains(points.back())) << seed;
            for (std::size_t i = 1; i < points.size(); ++i) {
                const QRectF box = QRectF(points[i - 1], points[i]).normalized().adjusted(-0.1, -0.1, 0.1, 0.1);
                const auto meets = [&](const QRectF& node) { return node.adjusted(1, 1, -1, -1).intersects(box); };
                EXPECT_TRUE(std::ranges::none_of(layout.nodes, meets)) << seed;
            }
        }
    }
    EXPECT_GT(broken, 100);
}

} // namespace
} // namespace lutra
