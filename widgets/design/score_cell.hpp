#pragma once

#include <QWidget>

#include <optional>

namespace lutra {

/// One figure of the scoreboard, in words.
struct Reading {
    enum class Tone { Plain, Warning, Danger };
    /// Each is a share of the bar's length.
    struct Bar {
        double value = 0;
        /// The top of the likely range.
        double high = 0;
        std::optional<double> budget;
    };

    /// The first line: "LUT", "85.1k", "4.9%".
    QString caption;
    QString value;
    QString aside;
    /// The second line, which says what kind of figure it is.
    QString detail;
    Tone tone = Tone::Plain;
    std::optional<Bar> bar;
    /// Rich text.
    QString toolTip;
    /// It is of an earlier design.
    bool isStale = false;
};

/// Paints a Reading in two lines. A stale one is faint, and says so in place of its detail.
class ScoreCell : public QWidget {
    Q_OBJECT

public:
    explicit ScoreCell(QWidget* parent = nullptr);

    void setReading(const Reading& reading);
    const Reading& reading() const { return reading_; }

    /// It never shrinks for a shorter reading, so that the strip holds still while the user edits.
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;
    /// Lets it shrink again.
    void forgetWidth();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QFont valueFont() const;
    QFont detailFont() const;
    QColor inkOf(const QColor& plain) const;
    void paintBar(QPainter& painter, const QRectF& track) const;

    Reading reading_;
    int width_ = 0;
};

} // namespace lutra
