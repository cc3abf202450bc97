// The pictures that are not curves: bars, stacked phases, the matrix of device pairs and the list of checks.
#include "ui/charts/painting.h"

namespace clscope {
namespace {

/// For a curve with no figure at the figure's x.
std::string absenceOf(const Figure& figure, const Curve& curve)
{
    const auto& series = *curve.series;
    const auto* point = figure.pointOf(curve);
    if (point || series.status != Status::Ok)
        return outcomeOf(series, point ? *point : Point{.status = series.status, .reason = series.reason});
    return "not measured here";
}

QColor absenceColour(const Canvas& canvas, const Curve& curve)
{
    return curve.series->status == Status::Failed ? canvas.theme.failure() : canvas.theme.shade(0.65);
}

double labelWidth(const Canvas& canvas, const QRectF& area)
{
    double widest = 0;
    for (const auto& curve : canvas.figure.curves)
        widest = std::max(widest, canvas.widthOf(curve.label));
    return std::min(widest, area.width() * 0.45) + 12;
}

QRectF rowOf(const QRectF& area, std::size_t index, std::size_t count)
{
    const double height = std::min(44.0, area.height() / static_cast<double>(count));
    return {area.left(), area.top() + height * static_cast<double>(index), area.width(), height};
}

void paintPhases(const Canvas& canvas, const QRectF& bar, const Point& point)
{
    const auto& phases = canvas.figure.experiment.phases;
    const auto secondsIn = [&](const std::string& phase) {
        return point.phases.contains(phase) ? std::max(0.0, point.phases.at(phase)) : 0;
    };
    double total = 1e-12;
    for (const auto& phase : phases)
        total += secondsIn(phase);
    double left = bar.left();
    for (std::size_t i = 0; i < phases.size(); ++i) {
        const double width = bar.width() * secondsIn(phases[i]) / total;
        canvas.painter.fillRect(QRectF(left, bar.top(), width, bar.height()), canvas.theme.colour(i));
        left += width;
    }
}

} // namespace

void paintBars(Canvas& canvas, QRectF area)
{
    const auto& figure = canvas.figure;
    const bool stacked = figure.picture == Picture::Phases;
    const double left = area.left() + labelWidth(canvas, area);
    if (stacked) {
        double x = left;
        for (std::size_t i = 0; i < figure.experiment.phases.size(); ++i) {
            const auto& phase = figure.experiment.phases[i];
            canvas.painter.fillRect(QRectF(x, area.top() + 3, 12, 12), canvas.theme.colour(i));
            canvas.write({x + 16, area.top(), canvas.widthOf(phase), textLine}, phase);
            x += 32 + canvas.widthOf(phase);
        }
        area.setTop(area.top() + textLine + 6);
    }
    const auto readingOf = [&](const Curve& curve) {
        return figure.pointOf(curve) ? figure.readingOf(curve, *figure.pointOf(curve)) : std::nullopt;
    };
    double most = 1e-30;
    for (const auto& curve : figure.curves)
        most = std::max(most, readingOf(curve).value_or(Reading{0}).value);
    const double room = std::max(40.0, area.right() - left - 210);
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
        const auto& curve = figure.curves[i];
        const auto row = rowOf(area, i, figure.curves.size());
        canvas.write({row.left(), row.top(), left - row.left() - 10, row.height()}, curve.label, Qt::AlignRight);
        canvas.geometry.marks.emplace_back(row, i);
        const auto reading = readingOf(curve);
        if (!reading) {
            canvas.write(row.adjusted(left - row.left(), 0, 0, 0), absenceOf(figure, curve), Qt::AlignLeft,
                         absenceColour(canvas, curve));
            continue;
        }
        const auto at = [&](double value) { return left + std::min(room + 30, room * value / most); };
        const QRectF bar(left, row.top() + row.height() * 0.2, std::max(1.0, at(reading->value) - left),
                         row.height() * 0.6);
        if (stacked)
            paintPhases(canvas, bar, *figure.pointOf(curve));
        else
            canvas.painter.fillRect(bar, canvas.theme.colour(curve.colour));
        const auto interval = reading->interval.value_or(Interval{reading->value, reading->value});
        canvas.painter.setPen(QPen(canvas.theme.text, 1.2));
        canvas.painter.drawLine(QPointF(at(interval.low), row.center().y()),
                                QPointF(at(interval.high), row.center().y()));
        canvas.write(row.adjusted(at(interval.high) + 8 - row.left(), 0, 0, 0), formatReading(*reading, figure.unit));
    }
}

void paintMatrix(Canvas& canvas, QRectF area)
{
    const auto& figure = canvas.figure;
    const auto panelOf = [&](const Curve& curve) {
        const bool manyRuns = figure.curves.front().run != figure.curves.back().run;
        return curve.run->variantOf(*curve.series).title + (manyRuns ? " · " + runLabel(*curve.run) : "");
    };
    Strings panels;
    Strings ids;
    double most = 1e-30;
    for (const auto& curve : figure.curves) {
        addOnce(panels, panelOf(curve));
        for (const auto& id : curve.series->devices)
            addOnce(ids, id);
        if (const auto* point = figure.pointOf(curve))
            most = std::max(most, figure.readingOf(curve, *point).value_or(Reading{0}).value);
    }
    if (ids.size() < 2)
        return paintBars(canvas, area);
    canvas.write({area.left(), area.bottom() - textLine, area.width(), textLine},
                 "Rows are sources and columns destinations; " + figure.unit, Qt::AlignLeft, canvas.theme.shade(0.7));
    const std::size_t across = ids.size() > 3 ? std::min<std::size_t>(2, panels.size()) : panels.size();
    const QSizeF panel(area.width() / static_cast<double>(across),
                       (area.height() - textLine) / static_cast<double>(divideUp(panels.size(), across)));
    const auto count = static_cast<double>(ids.size());
    const QSizeF cell(std::min(110.0, (panel.width() - 56) / count),
                      std::min(64.0, (panel.height() - 2 * textLine - 8) / count));
    const auto cellAt = [&](std::size_t index, std::size_t row, std::size_t column) {
        const std::size_t down = index / across;
        return QRectF(QPointF(area.left() + panel.width() * static_cast<double>(index % across) + 42 +
                                  cell.width() * static_cast<double>(column),
                              area.top() + panel.height() * static_cast<double>(down) + 2 * textLine +
                                  cell.height() * static_cast<double>(row)),
                      cell);
    };
    for (std::size_t index = 0; index < panels.size(); ++index) {
        const auto corner = cellAt(index, 0, 0).topLeft();
        canvas.write({corner.x(), corner.y() - 2 * textLine, panel.width() - 46, textLine}, panels[index]);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            canvas.write({cellAt(index, 0, i).left(), corner.y() - textLine, cell.width(), textLine}, ids[i],
                         Qt::AlignHCenter, canvas.theme.shade(0.7));
            canvas.write({corner.x() - 42, cellAt(index, i, 0).top(), 38, cell.height()}, ids[i], Qt::AlignRight,
                         canvas.theme.shade(0.7));
        }
    }
    const auto indexIn = [](const Strings& list, const std::string& item) {
        return static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
    };
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
        const auto& curve = figure.curves[i];
        const auto box = cellAt(indexIn(panels, panelOf(curve)), indexIn(ids, curve.series->devices.front()),
                                indexIn(ids, curve.series->devices.back()))
                             .adjusted(1, 1, -1, -1);
        const auto* point = figure.pointOf(curve);
        const auto reading = point ? figure.readingOf(curve, *point) : std::nullopt;
        auto tint = reading ? canvas.theme.colour(0) : canvas.theme.shade(0.06);
        tint.setAlphaF(reading ? static_cast<float>(0.1 + 0.45 * reading->value / most) : 1);
        canvas.painter.fillRect(box, tint);
        const bool noOp = hasNote(curve.series->notes, note::noOp);
        canvas.write(box,
                     noOp      ? note::noOp
                     : reading ? formatNumber(reading->value)
                               : split(absenceOf(figure, curve), ':').front(),
                     Qt::AlignHCenter, reading ? canvas.theme.text : absenceColour(canvas, curve));
        canvas.geometry.marks.emplace_back(box, i);
    }
}

void paintChecks(Canvas& canvas, QRectF area)
{
    const auto& curves = canvas.figure.curves;
    const double width = labelWidth(canvas, area);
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

} // namespace clscope
