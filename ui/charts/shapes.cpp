// The pictures with a row for each curve: bars, stacked phases and the list of checks.
#include "ui/charts/painting.h"

namespace clscope {
namespace {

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
