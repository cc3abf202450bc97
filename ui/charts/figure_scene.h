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

/// At its natural size, in the light theme.
void paintFigure(QPainter& painter, const Figure& figure);
/// A size at which the figure reads well in a file.
QSize naturalSize(const Figure& figure);

} // namespace clscope
