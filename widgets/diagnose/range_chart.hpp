#pragma once

#include "widgets/diagnose/octave_strip.hpp"

#include <QWidget>

#include <memory>
#include <vector>

namespace lutra {

struct Diagnosis;

/// The distributions of weights and values, one row a type, each under its window and all on one log2 axis.
class RangeChart : public QWidget {
    Q_OBJECT

public:
    explicit RangeChart(QWidget* parent = nullptr);

    /// Shows the types of the given layers, or of all if there are none. The diagnosis may be null.
    void setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis, const std::vector<int>& layers);
    /// Tints the rows of these layers, and returns where the first lies; nothing if there is none.
    QRect highlight(const std::vector<int>& layers);
    int rowCount() const { return static_cast<int>(rows_.size()); }

signals:
    void layerChosen(int layer);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void moveEvent(QMoveEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    int rowHeight() const;
    const TypeTrace* rowAt(int y) const;
    QString nameOfRow(const TypeTrace& row) const;

    std::shared_ptr<const Diagnosis> diagnosis_;
    std::vector<const TypeTrace*> rows_;
    std::vector<int> highlighted_;
    int widestName_ = 0;
    OctaveStrip strip_;
};

} // namespace lutra
