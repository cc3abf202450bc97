// Paints a Figure. The window and every exported file use this one path.
#pragma once

#include "ui/charts/scales.h"

#include <QPainter>

namespace clscope {

/// The height of a line of text.
inline constexpr double textLine = 18;

struct Theme {
    QColor background = Qt::white;
    QColor text{0x20, 0x24, 0x28};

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
    Geometry geometry;

    /// One line, elided to the box. Never markup.
    void write(const QRectF& box, std::string_view text, Qt::Alignment alignment = Qt::AlignLeft,
               const QColor& colour = {}) const;
    double widthOf(std::string_view text) const;
    void setFont(int pixels, bool bold = false) const;
};

Geometry paintFigure(QPainter& painter, const QRectF& area, const Figure& figure, const Theme& theme = {});
/// A size at which the figure reads well in a file.
QSize naturalSize(const Figure& figure);

/// What to say of a curve with no figure at the figure's x, and in which colour.
std::string absenceOf(const Figure& figure, const Curve& curve);
QColor absenceColour(const Canvas& canvas, const Curve& curve);

void paintCurves(Canvas& canvas, QRectF area);
void paintBars(Canvas& canvas, QRectF area);
void paintMatrix(Canvas& canvas, QRectF area);
void paintHeatMap(Canvas& canvas, QRectF area);
void paintChecks(Canvas& canvas, QRectF area);

} // namespace clscope
