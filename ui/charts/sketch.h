// The dashboard's small charts, for the window and for reports.
#pragma once

#include "analysis/dashboard.h"
#include "ui/charts/figure_scene.h"

namespace clscope {

/// `run` holds the tile's series, and only its device.
Figure sketchOf(const Tile& tile, const RunPtr& run);
void paintSketch(QPainter& painter, const QRectF& area, const Figure& figure, const Series* leader, const Theme& theme);
/// The tiles that were measured, with their headlines.
Drawing dashboardDrawing(const Run& run, const Device& device);

} // namespace clscope
