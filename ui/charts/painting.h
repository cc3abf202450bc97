// What the pictures share: colours, text, and where things lie.
#pragma once

#include "ui/charts/scales.h"

#include <QPainter>
#include <QPalette>

namespace clscope {

/// The height of a line of text.
inline constexpr double textLine = 18;

struct Theme {
    QColor background = Qt::white;
    QColor text{0x20, 0x24, 0x28};

    static constexpr std::size_t colours = 8;

    static Theme of(const QPalette& palette) { return {palette.color(QPalette::Base), palette.color(QPalette::Text)}; }

    bool dark() const { return background.lightness() < 128; }
    /// Between the background, at 0, and the text, at 1.
    QColor shade(double strength) const;
    /// Okabe and Ito's colours, which stay apart under colour blindness.
    QColor colour(std::size_t index) const;
    QColor failure() const;
};

/// Where things were painted, for the mouse.
struct Geometry {
    QRectF plot;
    Scale x;
    Scale y;
    std::vector<std::pair<QRectF, std::size_t>> legend; ///< with the index of each entry's curve
    std::vector<std::pair<QRectF, std::size_t>> marks;  ///< bars and cells, likewise

    QPointF place(double xValue, double yValue) const;
};

/// What the picture's painters share.
struct Canvas {
    QPainter& painter;
    const Figure& figure;
    const Theme& theme;
    Geometry& geometry;

    /// One line, elided to the box. Never markup.
    void write(const QRectF& box, std::string_view text, Qt::Alignment alignment = Qt::AlignLeft,
               const QColor& colour = {}) const;

    void setFont(int pixels, bool bold = false) const;
};

QFont chartFont(int pixels = 12, bool bold = false);
double textWidth(std::string_view text);
std::string elidedInTheMiddle(std::string_view text, double width);
/// For pictures with a row for each curve: the room for their labels, and one row.
double labelWidth(const Figure& figure, const QRectF& area);
QRectF rowOf(const QRectF& area, std::size_t index, std::size_t count);

/// What to say of a curve with no figure at the figure's x, and in which colour.
std::string absenceOf(const Figure& figure, const Curve& curve);
QColor absenceColour(const Canvas& canvas, const Curve& curve);

} // namespace clscope
