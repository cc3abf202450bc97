#include "ui/charts/sketch.h"

#include "ui/charts/pictures.h"

namespace clscope {

Figure sketchOf(const Tile& tile, const RunPtr& run)
{
    auto figure = tile.planned ? figureOf({run}, tile.experiment) : Figure();
    for (const auto& curve : figure.curves)
        if (tile.series && curve.series->unit != tile.series->unit)
            figure.options.hidden.push_back(curve.label);
    return figure;
}

void paintSketch(QPainter& painter, const QRectF& area, const Figure& figure, const Series* leader, const Theme& theme)
{
    if (std::ranges::none_of(figure.curves, [](const Curve& curve) { return curve.series->status == Status::Ok; }))
        return;
    QGraphicsScene scene(area);
    const bool curves = figure.picture == Picture::Curves;
    auto geometry = curves ? sketchCurves(scene, figure, leader, theme, area) : chartBars(scene, figure, theme, area);
    scene.render(&painter, area, area);
    Canvas canvas{painter, figure, theme, geometry};
    canvas.setFont(12);
    if (const auto* leading = findBy(figure.curves, &Curve::series, leader); leading && curves)
        markCutBand(canvas, *leading);
    if (!curves)
        labelBars(canvas, area);
    else if (figure.options.asTime) // the headline gives any other unit
        canvas.write({geometry.plot.left() + 4, 8, 40, textLine}, figure.unit, Qt::AlignLeft, theme.shade(0.7));
}

Drawing dashboardDrawing(const Run& run, const Device& device)
{
    constexpr int columns = 3;
    constexpr QSize each(300, 190);
    const auto own = vitalsOf(run, device);
    auto tiles = dashboardOf(*own, device);
    std::erase_if(tiles, [](const Tile& tile) { return !tile.planned; });
    return {{columns * each.width(), static_cast<int>(divideUp(tiles.size(), std::size_t{columns})) * each.height()},
            [=](QPainter& painter) {
                const Theme theme;
                for (int place = 0; const auto& tile : tiles) {
                    const auto figure = sketchOf(tile, own);
                    const QRectF line(0, 0, each.width() - 16, textLine);
                    Geometry none;
                    const Canvas canvas{painter, figure, theme, none};
                    painter.save();
                    painter.setRenderHint(QPainter::Antialiasing);
                    const auto [row, column] = std::div(place, columns);
                    painter.translate(each.width() * column, each.height() * row);
                    canvas.setFont(13, true);
                    canvas.write(line, tile.title + ": " + tile.headline);
                    painter.translate(0, textLine);
                    paintSketch(painter, {0, 0, line.width(), each.height() - 2 * textLine}, figure, tile.series,
                                theme);
                    painter.restore();
                    ++place;
                }
            }};
}

} // namespace clscope
