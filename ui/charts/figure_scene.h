// A Figure laid out at one size. The window and every exported file render this.
#pragma once

#include "ui/charts/painting.h"

#include <QGraphicsScene>

namespace clscope {

/// Qt Charts draws axes, lines, bands, points and bars. Titles, legends and the grids that it lacks are painted.
class FigureScene : public QGraphicsScene {
public:
    FigureScene(Figure figure, QSizeF size, const Theme& theme);

    const Geometry& geometry() const { return m_geometry; }
    void paintOn(QPainter& painter);

private:
    void paintWords(QPainter& painter);

    Figure m_figure;
    Theme m_theme;
    QRectF m_body; ///< below the titles
    Geometry m_geometry;
};

/// A picture for a file, at a size at which it reads well there, in the light theme.
struct Drawing {
    QSize size;
    std::function<void(QPainter&)> paint;
};
/// Says how a document's figures are drawn.
using Illustrator = std::function<Drawing(const Figure&)>;

Drawing drawingOf(const Figure& figure);

} // namespace clscope
