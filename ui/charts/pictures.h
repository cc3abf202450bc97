// The kinds of picture that a FigureScene is made of.
#pragma once

#include "ui/charts/painting.h"

class QGraphicsScene;

namespace clscope {

// These add a chart to the scene, and say where its parts lie. Their partners then paint the words around it.
Geometry chartCurves(QGraphicsScene& scene, const Figure& figure, const Theme& theme, const QRectF& area);
void labelCurves(Canvas& canvas, const QRectF& area);
/// The scale fits the figures and not their bands. An arrowhead at the plot's edge shows where a band goes on.
void markCutBand(Canvas& canvas, const Curve& curve);
/// With no words but the axes', and all but the `leader` in grey.
Geometry sketchCurves(QGraphicsScene& scene, const Figure& figure, const Series* leader, const Theme& theme,
                      const QRectF& area);
Geometry chartBars(QGraphicsScene& scene, const Figure& figure, const Theme& theme, const QRectF& area);
void labelBars(Canvas& canvas, const QRectF& area);

// These are painted whole.
void paintMatrix(Canvas& canvas, QRectF area);
void paintHeatMap(Canvas& canvas, QRectF area);
void paintChecks(Canvas& canvas, QRectF area);

/// The devices along either side of a matrix.
Strings matrixSides(const Figure& figure);

} // namespace clscope
