// The pictures that Qt Charts lacks: the matrix of device pairs, the heat map of 2-D work-groups, the list of checks.
#include "ui/charts/pictures.h"

#include "model/formatted.h"

#include <algorithm>

namespace clscope {
namespace {

struct GridPosition {
    std::string panel;
    std::string row;
    std::string column;
};

struct Grid {
    std::vector<GridPosition> places; ///< one for each curve
    Strings rows;
    Strings columns;
    std::string key;
};

double indexIn(const Strings& list, const std::string& item)
{
    return static_cast<double>(std::ranges::find(list, item) - list.begin());
}

/// A curve that failed anywhere shows no figure, so that it cannot look like the best.
std::optional<Reading> cellReading(const Figure& figure, const Curve& curve)
{
    const auto* point = figure.pointOf(curve);
    return point && (figure.picture == Picture::Matrix || curve.series->status != Status::Failed)
               ? figure.readingOf(curve, *point)
               : std::nullopt;
}

void paintCell(Canvas& canvas, const QRectF& box, const Curve& curve, double best)
{
    const auto reading = cellReading(canvas.figure, curve);
    const auto status = curve.series->status;
    const bool asTime = canvas.figure.options.asTime;
    auto tint = reading ? canvas.theme.colour(0) : canvas.theme.shade(0.06);
    tint.setAlphaF(reading ? static_cast<float>(0.04 + 0.56 * std::pow(reading->value / best, asTime ? -2 : 2)) : 1);
    canvas.painter.fillRect(box, tint);
    canvas.setFont(12, reading && reading->value == best);
    canvas.write(box,
                 hasNote(curve.series->notes, note::noOp) ? note::noOp
                 : reading                                ? formatNumber(reading->value / (asTime ? 1000 : 1))
                 : status == Status::Failed               ? nameOf(status)
                 : box.width() < 90                       ? "–"
                                                          : split(absenceOf(canvas.figure, curve), ':').front(),
                 Qt::AlignHCenter, reading ? canvas.theme.text : absenceColour(canvas, curve));
}

void paintGrid(Canvas& canvas, const QRectF& area, const Grid& grid)
{
    const auto& figure = canvas.figure;
    const auto muted = canvas.theme.shade(0.7);
    Strings panels;
    for (const auto& place : grid.places)
        addOnce(panels, place.panel);
    canvas.write({area.left(), area.bottom() - textLine, area.width(), textLine},
                 (figure.options.asTime ? "ms" : figure.unit) + ". " + grid.key, Qt::AlignLeft, muted);
    const auto count = static_cast<double>(panels.size());
    const auto columns = static_cast<double>(grid.columns.size());
    const double down = std::ceil(count / std::clamp(std::floor(area.width() / (56 + 44 * columns)), 1.0, count));
    const double across = std::ceil(count / down);
    const QSizeF panel(area.width() / across, (area.height() - textLine) / down);
    const QSizeF cell(std::min(110.0, (panel.width() - 56) / columns),
                      std::min(64.0, (panel.height() - 2 * textLine - 8) / static_cast<double>(grid.rows.size())));
    const auto cellAt = [&](const GridPosition& place) {
        const double index = indexIn(panels, place.panel);
        return QRectF(area.topLeft() + QPointF(panel.width() * std::fmod(index, across) + 42 +
                                                   cell.width() * indexIn(grid.columns, place.column),
                                               panel.height() * std::floor(index / across) + 2 * textLine +
                                                   cell.height() * indexIn(grid.rows, place.row)),
                      cell);
    };
    for (const auto& name : panels) {
        const auto corner = cellAt({name, grid.rows.front(), grid.columns.front()}).topLeft();
        canvas.write({corner.x(), corner.y() - 2 * textLine, panel.width() - 46, textLine}, name);
        for (const auto& column : grid.columns)
            canvas.write({cellAt({name, "", column}).left(), corner.y() - textLine, cell.width(), textLine}, column,
                         Qt::AlignHCenter, muted);
        for (const auto& row : grid.rows)
            canvas.write({corner.x() - 42, cellAt({name, row, ""}).top(), 38, cell.height()}, row, Qt::AlignRight,
                         muted);
    }
    double best = figure.options.asTime ? INFINITY : 1e-30;
    for (const auto& curve : figure.curves)
        if (const auto reading = cellReading(figure, curve))
            best = figure.options.asTime ? std::min(best, reading->value) : std::max(best, reading->value);
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
        const auto box = cellAt(grid.places[i]).adjusted(1, 1, -1, -1);
        paintCell(canvas, box, figure.curves[i], best);
        canvas.geometry.marks.emplace_back(box, i);
    }
}

} // namespace

void paintMatrix(Canvas& canvas, QRectF area)
{
    const auto& curves = canvas.figure.curves;
    Grid grid{.key = "Rows are sources and columns destinations"};
    for (const auto& curve : curves) {
        const auto& ids = curve.series->devices;
        const auto ofRun = curves.front().run == curves.back().run ? "" : " · " + runLabel(*curve.run);
        grid.places.push_back({curve.run->variantOf(*curve.series).title + ofRun, ids.front(), ids.back()});
    }
    grid.columns = grid.rows = matrixSides(canvas.figure);
    paintGrid(canvas, area, grid);
}

Strings matrixSides(const Figure& figure)
{
    Strings sides;
    for (const auto& curve : figure.curves)
        for (const auto& id : curve.series->devices)
            addOnce(sides, id);
    return sides;
}

void paintChecks(Canvas& canvas, QRectF area)
{
    const auto& curves = canvas.figure.curves;
    const double width = labelWidth(canvas.figure, area);
    for (std::size_t i = 0; i < curves.size(); ++i) {
        const auto& series = *curves[i].series;
        const auto row = rowOf(area, i, curves.size());
        const bool passed = series.status == Status::Ok;
        canvas.setFont(12, true);
        canvas.write(row,
                     passed                            ? "✓ passed"
                     : series.status == Status::Failed ? "✗ failed"
                                                       : nameOf(series.status),
                     Qt::AlignLeft, passed ? canvas.theme.colour(2) : absenceColour(canvas, curves[i]));
        canvas.setFont(12);
        canvas.write({row.left() + 96, row.top(), width, row.height()}, curves[i].label);
        const auto* seen =
            series.points.empty() ? nullptr : findBy(series.points.front().notes, &Note::code, note::passed);
        canvas.write(row.adjusted(104 + width, 0, 0, 0), seen ? seen->text : series.reason, Qt::AlignLeft,
                     canvas.theme.shade(0.7));
        canvas.geometry.marks.emplace_back(row, i);
    }
}

void paintHeatMap(Canvas& canvas, QRectF area)
{
    Grid grid{.key = "Work-group width across, height down"};
    for (const auto& curve : canvas.figure.curves) {
        const auto& variant = curve.run->variantOf(*curve.series);
        const auto side = [&](const char* name) {
            return variant.coordinates.contains(name) ? formatted("{}", variant.coordinates.at(name)) : "auto";
        };
        Strings panel{variant.panel, curve.source};
        std::erase(panel, "");
        grid.places.push_back({join(panel, " · "), side(groupCoordinates[1]), side(groupCoordinates[0])});
        addOnce(grid.rows, grid.places.back().row);
        addOnce(grid.columns, grid.places.back().column);
    }
    for (auto* sides : {&grid.rows, &grid.columns})
        std::ranges::sort(*sides, {},
                          [](const std::string& side) { return std::pair(side == "auto" ? 0 : side.size(), side); });
    paintGrid(canvas, area, grid);
}

} // namespace clscope
