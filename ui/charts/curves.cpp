// Curves with their interval bands, axes and legend.
#include "ui/charts/pictures.h"

#include "ui/charts/plot.h"

namespace clscope {
namespace {

using Places = QList<QPointF>;

QPen penOf(const Figure& figure, const Theme& theme, const Curve& curve, bool hasBand)
{
    static constexpr Qt::PenStyle styles[]{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine,
                                           Qt::DashDotDotLine};
    return {figure.shows(curve) ? theme.colour(curve.colour) : theme.shade(0.25), hasBand ? 2.4 : 1.4,
            styles[curve.style % std::size(styles)], Qt::FlatCap, Qt::RoundJoin};
}

/// At the bottom of the area, in as many columns as fit. Returns its height.
double layOutLegend(const Figure& figure, const QRectF& area, Geometry& geometry)
{
    double widest = 1;
    for (const auto& curve : figure.curves)
        widest = std::max(widest, 56 + textWidth(curve.label + "  " + figure.legendOf(curve)));
    const auto mostRows = static_cast<std::size_t>(std::max(1.0, area.height() * 0.45 / textLine));
    const auto columns = std::max(
        {std::size_t{1}, static_cast<std::size_t>(area.width() / widest), divideUp(figure.curves.size(), mostRows)});
    const double width = std::min(widest, area.width() / static_cast<double>(columns));
    const double height = textLine * static_cast<double>(divideUp(figure.curves.size(), columns));
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
        const std::size_t row = i / columns;
        geometry.legend.emplace_back(QRectF(area.left() + width * static_cast<double>(i % columns),
                                            area.bottom() - height + textLine * static_cast<double>(row), width - 8,
                                            textLine),
                                     i);
    }
    return height;
}

bool isInView(const Scale& scale, const Point& point)
{
    const auto x = static_cast<double>(point.x.value_or(0));
    return x >= scale.low && x <= scale.high;
}

Samples valuesInView(const Figure& figure, const Scale& x)
{
    auto values = mapped(figure.markers, &Marker::value);
    for (const auto& curve : figure.curves)
        for (const auto& point : curve.series->points)
            if (const auto reading = figure.readingOf(curve, point);
                reading && figure.shows(curve) && isInView(x, point))
                values.push_back(reading->value);
    return values;
}

double widestLabel(const Scale& scale)
{
    double widest = 20;
    for (const auto& tick : scale.ticks)
        widest = std::max(widest, textWidth(tick.label));
    return widest;
}

Geometry layOutCurves(const Figure& figure, QRectF area)
{
    Geometry geometry;
    area.setBottom(area.bottom() - layOutLegend(figure, area, geometry));
    geometry.x = xScale(figure, static_cast<int>(area.width() / 80));
    geometry.y = valueScale(valuesInView(figure, geometry.x), figure.logarithmic, static_cast<int>(area.height() / 48));
    geometry.plot = area.adjusted(widestLabel(geometry.y) + 8, textLine + 6, -14, -2 * textLine - 10);
    return geometry;
}

/// A point without a figure breaks the line, so that nothing seems measured there.
struct Stretch {
    Places middle, lows, highs;
};

void addCurve(Plot& plot, const Figure& figure, const Curve& curve, const QPen& pen, bool hasBand, const Theme& theme,
              const Geometry& geometry)
{
    const double floor = geometry.y.valueAt(8 / geometry.plot.height()); // just above the x axis
    std::vector<Stretch> stretches(1);
    Places measured, failed, absent;
    for (const auto& point : curve.series->points) {
        if (!isInView(geometry.x, point))
            continue;
        const auto x = static_cast<double>(*point.x);
        if (const auto reading = figure.readingOf(curve, point)) {
            const auto interval = reading->interval.value_or(Interval{reading->value, reading->value});
            stretches.back().middle.emplace_back(x, reading->value);
            if (!reading->unsteady)
                measured.emplace_back(x, reading->value);
            stretches.back().lows.emplace_back(x, interval.low);
            stretches.back().highs.emplace_back(x, interval.high);
            continue;
        }
        stretches.emplace_back();
        if (point.status == Status::Failed)
            failed.emplace_back(x, floor);
        else if (point.status == Status::Skipped || point.status == Status::Unsupported)
            absent.emplace_back(x, floor);
    }

    auto tint = pen.color();
    tint.setAlphaF(theme.dark() ? 0.26F : 0.14F);
    for (const auto& stretch : stretches)
        if (stretch.middle.size() > 1) {
            if (hasBand)
                plot.addBand(stretch.lows, stretch.highs, tint);
            plot.addLine(stretch.middle, pen);
        }
    plot.addPoints(measured, Qt::NoPen, pen.color(), 3 * pen.widthF());
    plot.addPoints(absent, QPen(pen.color(), 2), theme.background, 8);
    plot.addPoints(failed, Qt::NoPen, theme.failure(), 13, QScatterSeries::MarkerShapeTriangle);
}

/// After all curves, so that none covers these marks.
void addUnsteadyPoints(Plot& plot, const Figure& figure, const Curve& curve, const QPen& pen, const Theme& theme,
                       const Geometry& geometry)
{
    Places places;
    for (const auto& point : curve.series->points)
        if (const auto reading = figure.readingOf(curve, point);
            reading && reading->unsteady && isInView(geometry.x, point))
            places.emplace_back(static_cast<double>(*point.x), reading->value);
    plot.addPoints(places, QPen(pen.color(), 1.2), theme.background, 4 + 2 * pen.widthF(),
                   QScatterSeries::MarkerShapeRotatedRectangle);
}

/// To the right of a ring or else to its left, and as little above it as the other labels allow.
QRectF placeOfLabel(const QPointF& ring, double width, const QRectF& area, const std::vector<QRectF>& taken)
{
    const double right = ring.x() + 10;
    const double left = ring.x() - 10 - width;
    std::vector<double> sides;
    if (right + width <= area.right())
        sides.push_back(right);
    if (sides.empty() || left >= area.left())
        sides.push_back(left);
    for (double top = ring.y() - textLine - 4;; top -= 2)
        for (const double side : sides)
            if (const QRectF box(side, top, width, textLine);
                std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(box); }))
                return box;
}

/// In the text's colour, which no curve has, and over the axes too.
void paintMarkers(Canvas& canvas, const QRectF& area)
{
    auto backing = canvas.theme.background;
    backing.setAlphaF(0.85F);
    std::vector<QRectF> taken;
    for (const auto& marker : canvas.figure.markers) {
        const auto at = canvas.geometry.place(marker.x, marker.value);
        if (!canvas.geometry.plot.contains(at))
            continue;
        const QRectF box = placeOfLabel(at, textWidth(marker.label), area, taken);
        // A label that is so far off could pass for another ring's.
        if (!marker.label.empty() && box.bottom() < at.y() - textLine) {
            canvas.painter.setPen(canvas.theme.text);
            canvas.painter.drawLine(at - QPointF(0, 7), box.left() > at.x() ? box.bottomLeft() : box.bottomRight());
        }
        taken.push_back(box);
        if (!marker.label.empty())
            canvas.painter.fillRect(box, backing);
        canvas.write(box, marker.label);
        canvas.painter.setPen(QPen(canvas.theme.text, 2.5));
        canvas.painter.setBrush(Qt::NoBrush);
        canvas.painter.drawEllipse(at, 7, 7);
    }
}

void paintLegend(Canvas& canvas, const std::vector<const Curve*>& banded)
{
    const auto& figure = canvas.figure;
    for (const auto& [box, index] : canvas.geometry.legend) {
        const auto& curve = figure.curves[index];
        canvas.painter.setPen(penOf(figure, canvas.theme, curve, contains(banded, &curve)));
        canvas.painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.left() + 24, box.center().y()));
        // The label gives way to the figure, in its middle: it starts with the variant, and ends with the run.
        const auto facts = figure.legendOf(curve);
        const auto label =
            elidedInTheMiddle(curve.label, std::max(box.width() / 2, box.width() - 40 - textWidth(facts)));
        canvas.write(box.adjusted(30, 0, 0, 0), label, Qt::AlignLeft,
                     canvas.theme.shade(figure.shows(curve) ? 1 : 0.45));
        canvas.write(box.adjusted(38 + textWidth(label), 0, 0, 0), facts, Qt::AlignLeft, absenceColour(canvas, curve));
    }
}

} // namespace

Geometry chartCurves(QGraphicsScene& scene, const Figure& figure, const Theme& theme, const QRectF& area)
{
    const auto geometry = layOutCurves(figure, area);
    Plot plot(scene, geometry, theme);
    const auto banded = figure.bandedCurves();
    for (const auto& curve : figure.curves)
        if (figure.shows(curve))
            addCurve(plot, figure, curve, penOf(figure, theme, curve, contains(banded, &curve)),
                     contains(banded, &curve), theme, geometry);
    for (const auto& curve : figure.curves)
        if (figure.shows(curve))
            addUnsteadyPoints(plot, figure, curve, penOf(figure, theme, curve, contains(banded, &curve)), theme,
                              geometry);
    return geometry;
}

Geometry sketchCurves(QGraphicsScene& scene, const Figure& figure, const Series* leader, const Theme& theme,
                      const QRectF& area)
{
    Geometry geometry{.x = xScale(figure, static_cast<int>(area.width() / 90))};
    geometry.y = valueScale(valuesInView(figure, geometry.x), figure.logarithmic, static_cast<int>(area.height() / 36));
    geometry.plot = area.adjusted(widestLabel(geometry.y) + 8, 8, -24, -textLine - 6);
    Plot plot(scene, geometry, theme);
    for (const bool leads : {false, true}) // the leader lies on top
        for (const auto& curve : figure.curves)
            if (figure.shows(curve) && (curve.series == leader) == leads) {
                const auto pen = leads ? QPen(theme.colour(curve.colour), 2) : QPen(theme.shade(0.4), 1);
                addCurve(plot, figure, curve, pen, leads, theme, geometry);
                addUnsteadyPoints(plot, figure, curve, pen, theme, geometry);
            }
    return geometry;
}

void markCutBand(Canvas& canvas, const Curve& curve)
{
    const auto& geometry = canvas.geometry;
    const auto markAt = [&](const Point& point, double edge, double outwards) {
        const auto tip = geometry.place(static_cast<double>(*point.x), edge) + QPointF(0, 6 * outwards);
        canvas.painter.drawPolyline(Places{tip - QPointF(4, 5 * outwards), tip, tip - QPointF(-4, 5 * outwards)});
    };
    canvas.painter.setPen(QPen(canvas.theme.colour(curve.colour), 2));
    for (const auto& point : curve.series->points) {
        const auto reading = canvas.figure.readingOf(curve, point);
        if (!reading || !reading->interval || !isInView(geometry.x, point))
            continue;
        if (reading->interval->high > geometry.y.high)
            markAt(point, geometry.y.high, -1);
        if (reading->interval->low < geometry.y.low)
            markAt(point, geometry.y.low, 1);
    }
}

void labelCurves(Canvas& canvas, const QRectF& area)
{
    const auto& figure = canvas.figure;
    const auto& plot = canvas.geometry.plot;
    const auto muted = canvas.theme.shade(0.7);
    canvas.write({area.left(), area.top() - 4, area.width(), textLine}, figure.unit, Qt::AlignLeft, muted);
    canvas.write({plot.left(), plot.bottom() + textLine + 6, plot.width(), textLine}, figure.experiment.axisLabel,
                 Qt::AlignHCenter, muted);
    if (valuesInView(figure, canvas.geometry.x).empty())
        canvas.write(plot, "No figures to draw", Qt::AlignHCenter, muted);
    const auto banded = figure.bandedCurves();
    for (const auto* curve : banded)
        if (figure.shows(*curve))
            markCutBand(canvas, *curve);
    paintMarkers(canvas, area);
    paintLegend(canvas, banded);
}

} // namespace clscope
