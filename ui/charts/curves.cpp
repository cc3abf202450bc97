// Curves with their interval bands, axes and legend.
#include "ui/charts/painting.h"

namespace clscope {
namespace {

QPen penOf(const Canvas& canvas, const Curve& curve)
{
    static constexpr Qt::PenStyle styles[]{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine,
                                           Qt::DashDotDotLine};
    return {canvas.figure.shows(curve) ? canvas.theme.colour(curve.colour) : canvas.theme.shade(0.25), 2,
            styles[curve.style % std::size(styles)], Qt::FlatCap, Qt::RoundJoin};
}

/// Below the plot, in as many columns as fit. Returns its height.
double paintLegend(Canvas& canvas, const QRectF& area)
{
    const auto& figure = canvas.figure;
    double widest = 1;
    for (const auto& curve : figure.curves)
        widest = std::max(widest, 56 + canvas.widthOf(curve.label + "  " + figure.legendOf(curve)));
    const auto mostRows = static_cast<std::size_t>(std::max(1.0, area.height() * 0.45 / textLine));
    const auto columns = std::max(
        {std::size_t{1}, static_cast<std::size_t>(area.width() / widest), divideUp(figure.curves.size(), mostRows)});
    const double width = std::min(widest, area.width() / static_cast<double>(columns));
    const double height = textLine * static_cast<double>(divideUp(figure.curves.size(), columns));
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
        const auto& curve = figure.curves[i];
        const std::size_t row = i / columns;
        const QRectF box(area.left() + width * static_cast<double>(i % columns),
                         area.bottom() - height + textLine * static_cast<double>(row), width - 8, textLine);
        canvas.painter.setPen(penOf(canvas, curve));
        canvas.painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.left() + 24, box.center().y()));
        canvas.write(box.adjusted(30, 0, 0, 0), curve.label, Qt::AlignLeft,
                     canvas.theme.shade(figure.shows(curve) ? 1 : 0.45));
        canvas.write(box.adjusted(38 + canvas.widthOf(curve.label), 0, 0, 0), figure.legendOf(curve), Qt::AlignLeft,
                     curve.series->status == Status::Failed ? canvas.theme.failure() : canvas.theme.shade(0.65));
        canvas.geometry.legend.emplace_back(box, i);
    }
    return height;
}

void paintAxes(Canvas& canvas, const QRectF& area)
{
    const auto& figure = canvas.figure;
    auto& geometry = canvas.geometry;
    geometry.x = xScale(figure, static_cast<int>(area.width() / 80));
    Samples values;
    for (const auto& curve : figure.curves)
        for (const auto& point : curve.series->points)
            if (const auto reading = figure.readingOf(curve, point);
                reading && point.x && figure.shows(curve) &&
                std::abs(geometry.x.share(static_cast<double>(*point.x)) - 0.5) <= 0.5)
                values.push_back(reading->value);
    append(values, mapped(figure.markers, &Marker::value));
    geometry.y = valueScale(values, figure.logarithmic, static_cast<int>(area.height() / 48));
    double margin = 20;
    for (const auto& tick : geometry.y.ticks)
        margin = std::max(margin, canvas.widthOf(tick.label));
    const auto plot = geometry.plot = area.adjusted(margin + 8, textLine + 6, -14, -2 * textLine - 10);
    const auto muted = canvas.theme.shade(0.7);
    const auto rule = [&](QPointF from, QPointF to) {
        canvas.painter.setPen(QPen(canvas.theme.shade(0.12), 1));
        canvas.painter.drawLine(from, to);
    };
    for (const auto& tick : geometry.y.ticks) {
        const double y = geometry.place(geometry.x.low, tick.value).y();
        rule({plot.left(), y}, {plot.right(), y});
        canvas.write({area.left(), y - textLine / 2, margin, textLine}, tick.label, Qt::AlignRight, muted);
    }
    for (const auto& tick : geometry.x.ticks) {
        const double x = geometry.place(tick.value, geometry.y.high).x();
        rule({x, plot.top()}, {x, plot.bottom()});
        canvas.write({x - 50, plot.bottom() + 3, 100, textLine}, tick.label, Qt::AlignHCenter, muted);
    }
    canvas.write({area.left(), area.top() - 4, area.width(), textLine}, figure.unit, Qt::AlignLeft, muted);
    canvas.write({plot.left(), plot.bottom() + textLine + 2, plot.width(), textLine}, figure.experiment.axisLabel,
                 Qt::AlignHCenter, muted);
    if (values.empty())
        canvas.write(plot, "No figures to draw", Qt::AlignHCenter, muted);
}

/// SVG does not clip, so what leaves the plot is cut off here.
void paintCurve(Canvas& canvas, const Curve& curve)
{
    auto& painter = canvas.painter;
    const auto& geometry = canvas.geometry;
    const auto& plot = geometry.plot;
    const auto pen = penOf(canvas, curve);
    QPolygonF middle;
    QPolygonF band;
    const auto flush = [&] {
        auto tint = pen.color();
        tint.setAlphaF(0.14F);
        painter.setPen(Qt::NoPen);
        painter.setBrush(tint);
        painter.drawPolygon(band);
        painter.setPen(pen);
        painter.drawPolyline(middle);
        painter.setPen(Qt::NoPen);
        painter.setBrush(pen.color());
        for (const auto& point : middle)
            painter.drawEllipse(point, 3, 3);
        middle.clear();
        band.clear();
    };
    for (const auto& point : curve.series->points) {
        const auto x = static_cast<double>(point.x.value_or(0));
        if (x < geometry.x.low || x > geometry.x.high)
            continue;
        const auto place = [&](double value) {
            return geometry.place(x, std::clamp(value, geometry.y.low, geometry.y.high));
        };
        if (const auto reading = canvas.figure.readingOf(curve, point)) {
            const auto interval = reading->interval.value_or(Interval{reading->value, reading->value});
            middle << place(reading->value);
            band.prepend(place(interval.low));
            band << place(interval.high);
            continue;
        }
        flush();
        const QPointF at(place(geometry.y.low).x(), plot.bottom() - 8);
        painter.setBrush(Qt::NoBrush);
        painter.setPen(QPen(point.status == Status::Failed ? canvas.theme.failure() : pen.color(), 2));
        if (point.status == Status::Failed) {
            painter.drawLine(at - QPointF(5, 5), at + QPointF(5, 5));
            painter.drawLine(at - QPointF(5, -5), at + QPointF(5, -5));
        } else if (point.status == Status::Skipped || point.status == Status::Unsupported) {
            painter.drawEllipse(at, 4, 4);
        }
    }
    flush();
}

} // namespace

void paintCurves(Canvas& canvas, QRectF area)
{
    area.setBottom(area.bottom() - paintLegend(canvas, area));
    paintAxes(canvas, area);
    for (const auto& curve : canvas.figure.curves)
        if (canvas.figure.shows(curve))
            paintCurve(canvas, curve);
    for (const auto& marker : canvas.figure.markers)
        if (const auto at = canvas.geometry.place(marker.x, marker.value); canvas.geometry.plot.contains(at)) {
            canvas.painter.setPen(Qt::NoPen);
            canvas.painter.setBrush(canvas.theme.colour(4));
            canvas.painter.drawPolygon(
                QPolygonF({at + QPointF(7, 0), at + QPointF(0, 7), at - QPointF(7, 0), at - QPointF(0, 7)}));
            canvas.write({at.x() + 10, at.y() - textLine / 2, area.right() - at.x(), textLine}, marker.label);
        }
}

} // namespace clscope
