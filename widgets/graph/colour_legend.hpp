#pragma once

#include "widgets/graph/overlay.hpp"

#include <QWidget>

namespace lutra {

/// One line: the colours in use between their lowest and highest value, and the caption.
class ColourLegend : public QWidget {
public:
    explicit ColourLegend(QWidget* parent = nullptr);

    /// Without entries, only the caption shows.
    void setColouring(const Colouring& colouring);

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<Colouring::Entry> lowest_;
    std::optional<Colouring::Entry> highest_;
    QString caption_;
};

} // namespace lutra
