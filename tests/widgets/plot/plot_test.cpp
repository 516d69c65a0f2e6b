#include "widgets/plot/plot.hpp"

#include "core/base/files.hpp"
#include "core/run/metrics/metrics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "widgets/plot/mark_layer.hpp"
#include "widgets/plot/plot_export.hpp"
#include "widgets/plot/roc_plot.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"

#include <QCategoryAxis>
#include <QChartView>
#include <QSignalSpy>
#include <QTest>
#include <gmock/gmock.h>

#include <cmath>

namespace lutra {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Style = PlotSeries::Style;

std::string labelsOf(const QList<Tick>& ticks) {
    QStringList labels;
    for (const Tick& tick : ticks) {
        labels.append(tick.label);
    }
    return labels.join(' ').toStdString();
}

TEST(Ticks, AreRoundNumbers) {
    EXPECT_EQ(labelsOf(linearTicks(-0.13, 0.31, 5)), "-0.1 0 0.1 0.2 0.3");
    EXPECT_EQ(labelsOf(linearTicks(0, 1e5, 5)), "0 20k 40k 60k 80k 100k");
    EXPECT_EQ(labelsOf(linearTicks(0.94751, 0.94757, 3)), "0.94752 0.94754 0.94756");
    EXPECT_EQ(labelsOf(logarithmicTicks(1e-5, 1, 6)), "10⁻⁵ 10⁻⁴ 0.001 0.01 0.1 1");
    EXPECT_EQ(labelsOf(logarithmicTicks(1, 60, 8)), "1 2 5 10 20 50");
    EXPECT_EQ(labelsOf(logarithmicTicks(1e-9, 1, 3)), "10⁻⁹ 10⁻⁶ 0.001 1");
}

TEST(Ticks, KeepTheirDistanceOnALogarithmicAxisOfLessThanADecade) {
    constexpr int most = 14;
    for (const double low : {0.031, 0.05, 0.12, 0.25}) {
        const QList<Tick> ticks = logarithmicTicks(low, 0.3, most);
        ASSERT_GE(ticks.size(), 3) << low;
        const double lastGap = std::log(ticks.back().value / ticks[ticks.size() - 2].value);
        EXPECT_GE(lastGap, std::log(0.3 / low) / most) << low;
    }
}

TEST(Ticks, AnEmptyOrInfiniteRangeHasNone) {
    EXPECT_TRUE(linearTicks(1, 1, 5).isEmpty());
    EXPECT_TRUE(linearTicks(0, INFINITY, 5).isEmpty());
    EXPECT_TRUE(logarithmicTicks(0, 1, 5).isEmpty());
}

class PlotTest : public ::testing::Test {
protected:
    void show(const PlotData& data) {
        plot.resize(560, 360);
        plot.setPlot(data);
        plot.show();
        QCoreApplication::processEvents();
    }
    QColor colorAt(const QPointF& point) { return plot.grab().toImage().pixelColor(plot.positionOf(point)); }

    Plot plot;
};

TEST_F(PlotTest, DrawsFewAndManyPointsWhereItSaysTheyAre) {
    PlotSeries many{.style = Style::Points, .color = Qt::blue};
    for (int i = 0; i < 100000; ++i) {
        many.points.append({10.0 + i % 300 / 10.0, 1 + i / 1e5});
    }
    show({.x = {.logarithmic = true},
          .series = {many, {.style = Style::Points, .color = Qt::red, .points = {{1000, 3}, {0, 1}, {5, NAN}}}}});
    EXPECT_EQ(colorAt({20, 1.5}), QColor(Qt::blue));
    EXPECT_EQ(colorAt({1000, 3}), QColor(Qt::red));
}

TEST_F(PlotTest, AClickNamesThePointByItsIndexInTheData) {
    show({.series = {{.points = {{1, 1}, {3, 2}}}, {.style = Style::Points, .points = {{NAN, 0}, {1, 1}, {3, 2}}}}});
    const QSignalSpy clicks(&plot, &Plot::pointClicked);
    const QSignalSpy doubleClicks(&plot, &Plot::pointDoubleClicked);
    QTest::mouseClick(plot.viewport(), Qt::LeftButton, {}, plot.positionOf({3, 2}));
    QTest::mouseClick(plot.viewport(), Qt::LeftButton, {}, plot.positionOf({2, 1.9}));
    QTest::mouseDClick(plot.viewport(), Qt::LeftButton, {}, plot.positionOf({1, 1}));
    ASSERT_EQ(clicks.size(), 1);
    EXPECT_EQ(clicks[0], (QVariantList{1, 2}));
    ASSERT_EQ(doubleClicks.size(), 1);
    EXPECT_EQ(doubleClicks[0], (QVariantList{1, 1}));
}

TEST_F(PlotTest, DraggingZoomsUntilADoubleClick) {
    show({.series = {{.points = {{0, 0}, {10, 10}}}}});
    const int before = plot.positionOf({6, 6}).x();
    QTest::mousePress(plot.viewport(), Qt::LeftButton, {}, plot.positionOf({4, 4}));
    QTest::mouseRelease(plot.viewport(), Qt::LeftButton, {}, plot.positionOf({6, 6}));
    plot.setPlot(plot.plot());
    EXPECT_GT(plot.positionOf({6, 6}).x(), before + 100);
    QTest::mouseDClick(plot.viewport(), Qt::LeftButton, {}, plot.positionOf({5, 5}));
    EXPECT_EQ(plot.positionOf({6, 6}).x(), before);
}

TEST_F(PlotTest, SavesPngSvgAndPdfWithNamesAsText) {
    const RocCurve curve{"<b>top</b>", {{0, 0}, {0.001, 0.3}, {0.1, 0.9}, {1, 1}}, 0.93};
    show(rocPlot({curve}, {curve}));
    const testing::ScratchFolder folder;
    const auto saved = [&](const char* name) {
        savePlot(plot, pathToQString(folder / name));
        return readFile(folder / name);
    };
    EXPECT_THAT(saved("roc.png"), StartsWith("\x89PNG"));
    EXPECT_THAT(saved("roc.PDF"), StartsWith("%PDF"));
    EXPECT_THAT(saved("roc.svg"), HasSubstr("&lt;b&gt;top&lt;/b&gt;"));
    EXPECT_THAT(saved("roc.svg"), Not(HasSubstr("<image")));
    EXPECT_THAT(testing::errorOf([&] { saved("roc.gif"); }), HasSubstr(".png, .svg or .pdf"));
}

TEST(Ticks, OfCountsAreWhole) {
    EXPECT_EQ(labelsOf(linearTicks(12.9, 15.1, 12, 1)), "13 14 15");
}

TEST_F(PlotTest, LongTickLabelsKeepClearOfEachOtherBesideAWideLegend) {
    PlotData data{.x = {.logarithmic = true}};
    for (const char* name : {"A rather long name of a series", "b", "c", "d"}) {
        data.series.append({.name = name, .points = {{0.947511, 0}, {0.947569, 1}}});
    }
    show(data);
    auto* axis = qobject_cast<QCategoryAxis*>(plot.findChild<QChartView*>()->chart()->axes(Qt::Horizontal).front());
    const QStringList labels = axis->categoriesLabels();
    ASSERT_GE(labels.size(), 2);
    const int gap = plot.positionOf({labels[1].toDouble(), 0}).x() - plot.positionOf({labels[0].toDouble(), 0}).x();
    EXPECT_GT(gap, plot.fontMetrics().horizontalAdvance(labels[0]) + 10);
}

TEST(PlotLabels, OfPointsInOneCornerStayInsideAndApart) {
    const QRectF area(0, 0, 500, 300);
    const QList<QPointF> points(8, QPointF(490, 10));
    const QList<QRectF> places = placeLabels(points, QList<QSizeF>(8, {120, 16}), points, area);
    for (const QRectF& place : places) {
        EXPECT_TRUE(area.contains(place));
        EXPECT_EQ(std::ranges::count_if(places, [&](const QRectF& other) { return other.intersects(place); }), 1);
    }
}

TEST_F(PlotTest, APictureHasLabelsErrorBarsAndRulesButNotTheSelection) {
    const QList<QPointF> points{{1, 1}, {3, 2}};
    show({.series = {{.style = Style::Points, .points = points, .labels = {"mine", ""}, .errors = {{0, 0}, {0, 1}}},
                     {.style = Style::Rings, .color = QColor(0x123456), .points = points, .onScreenOnly = true}},
          .rules = {{"the limit", Qt::Vertical, 5, QColor(0x654321)}}});
    EXPECT_TRUE(plot.rect().contains(plot.positionOf({5, 3})));
    const QPoint onBar = plot.positionOf({3, 2.5});
    const QImage image = plot.grab().toImage();
    EXPECT_LT(std::min(image.pixelColor(onBar).lightness(), image.pixelColor(onBar - QPoint(1, 0)).lightness()), 160);
    const testing::ScratchFolder folder;
    savePlot(plot, pathToQString(folder / "plot.svg"));
    EXPECT_THAT(readFile(folder / "plot.svg"), ::testing::AllOf(HasSubstr(">mine<"), HasSubstr("the limit"),
                                                                HasSubstr("#654321"), Not(HasSubstr("#123456"))));
}

} // namespace
} // namespace lutra
