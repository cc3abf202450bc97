// A bar for each curve, whole or stacked from its phases, with its interval as a whisker.
#include "ui/charts/pictures.h"

#include "ui/charts/plot.h"

#include <QBarSet>
#include <QHorizontalStackedBarSeries>

namespace clscope {
namespace {

/// Past the longest bar: for its whisker, and then for its figure.
constexpr double whiskerRoom = 30;
constexpr double figureGap = 8;

std::optional<Reading> barOf(const Figure& figure, const Curve& curve)
{
    const auto* point = figure.pointOf(curve);
    return point ? figure.readingOf(curve, *point) : std::nullopt;
}

double figureRoom(const Figure& figure, bool withIntervals)
{
    double widest = 0;
    for (const auto& curve : figure.curves)
        if (const auto reading = barOf(figure, curve))
            widest = std::max(
                widest, textWidth(formatReading(withIntervals ? *reading : Reading{reading->value}, figure.unit)));
    return figureGap + widest + 2;
}

/// Whether the figures have room for their intervals.
bool isWide(const Figure& figure, const QRectF& area)
{
    return 2 * figureRoom(figure, true) < area.width();
}

Interval whiskerOf(const Reading& reading)
{
    return reading.interval.value_or(Interval{reading.value, reading.value});
}

/// The bar's length in each colour. Phases are medians, which need not add up, so they only share the bar out.
std::map<std::size_t, double> piecesOf(const Figure& figure, const Curve& curve, double length)
{
    if (figure.picture != Picture::Phases)
        return {{curve.colour, length}};
    const auto& measured = figure.pointOf(curve)->phases;
    std::map<std::size_t, double> pieces;
    double total = 1e-12;
    for (const auto& phase : figure.experiment.phases)
        total += pieces.emplace(pieces.size(), measured.contains(phase) ? std::max(0.0, measured.at(phase)) : 0)
                     .first->second;
    for (auto& [colour, piece] : pieces)
        piece *= length / total;
    return pieces;
}

Geometry layOutBars(const Figure& figure, QRectF area)
{
    if (figure.picture == Picture::Phases)
        area.setTop(area.top() + textLine + 6); // for their key
    double most = 1e-30;
    for (const auto& curve : figure.curves)
        most = std::max(most, barOf(figure, curve).value_or(Reading{0}).value);
    const auto rows = std::max<std::size_t>(1, figure.curves.size());
    const double left = area.left() + labelWidth(figure, area);
    const double room = std::max(40.0, area.right() - left - whiskerRoom - figureRoom(figure, isWide(figure, area)));
    return {.plot = {left, area.top(), room + whiskerRoom, rowOf(area, 0, rows).height() * static_cast<double>(rows)},
            .x = {0, most * (room + whiskerRoom) / room},
            .y = {-0.5, static_cast<double>(rows) - 0.5}};
}

void paintPhaseKey(Canvas& canvas, double top)
{
    double x = canvas.geometry.plot.left();
    std::size_t colour = 0;
    for (const auto& phase : canvas.figure.experiment.phases) {
        canvas.painter.fillRect(QRectF(x, top + 3, 12, 12), canvas.theme.colour(colour++));
        canvas.write({x + 16, top, textWidth(phase), textLine}, phase);
        x += 32 + textWidth(phase);
    }
}

/// For a whisker that goes on beyond the plot.
void paintArrowhead(Canvas& canvas, const QPointF& tip)
{
    canvas.painter.setPen(QPen(canvas.theme.text, 1.2));
    canvas.painter.drawPolyline(QPolygonF{tip + QPointF(-6, -4), tip, tip + QPointF(-6, 4)});
}

} // namespace

Geometry chartBars(QGraphicsScene& scene, const Figure& figure, const Theme& theme, const QRectF& area)
{
    const auto geometry = layOutBars(figure, area);
    Plot plot(scene, geometry, theme);

    // Qt Charts colours by set, and counts rows from the bottom. So each colour is a set, with zeros in other rows.
    const auto rows = std::ssize(figure.curves);
    std::map<std::size_t, QList<double>> lengths;
    QList<QList<QPointF>> whiskers;
    for (qsizetype row = 0; row < rows; ++row) {
        const auto& curve = figure.curves[static_cast<std::size_t>(rows - 1 - row)];
        const auto reading = barOf(figure, curve);
        if (!reading)
            continue;
        for (const auto& [colour, length] : piecesOf(figure, curve, reading->value))
            lengths.try_emplace(colour % Theme::colours, rows, 0.0).first->second[row] += length;
        const auto y = static_cast<double>(row);
        whiskers.push_back({{whiskerOf(*reading).low, y}, {whiskerOf(*reading).high, y}});
    }
    auto* bars = new QHorizontalStackedBarSeries;
    bars->setBarWidth(0.6);
    for (const auto& [colour, values] : lengths) {
        auto* set = new QBarSet({});
        set->append(values);
        set->setPen(Qt::NoPen);
        set->setBrush(theme.colour(colour));
        bars->append(set);
    }
    plot.add(bars);
    for (const auto& whisker : whiskers)
        plot.addLine(whisker, QPen(theme.text, 1.2));
    return geometry;
}

void labelBars(Canvas& canvas, const QRectF& area)
{
    const auto& figure = canvas.figure;
    const auto& plot = canvas.geometry.plot;
    const bool withIntervals = isWide(figure, area);
    if (figure.picture == Picture::Phases)
        paintPhaseKey(canvas, area.top());
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
        const auto& curve = figure.curves[i];
        const auto row = rowOf({area.left(), plot.top(), area.width(), plot.height()}, i, figure.curves.size());
        const auto from = [&](double left) { return row.adjusted(left - row.left(), 0, 0, 0); };
        canvas.geometry.marks.emplace_back(row, i);
        canvas.write({row.left(), row.top(), plot.left() - row.left() - 10, row.height()}, curve.label, Qt::AlignRight);
        const auto reading = barOf(figure, curve);
        if (!reading) {
            canvas.write(from(plot.left()), absenceOf(figure, curve), Qt::AlignLeft, absenceColour(canvas, curve));
            continue;
        }
        const double end = canvas.geometry.place(whiskerOf(*reading).high, 0).x();
        if (end > plot.right())
            paintArrowhead(canvas, {plot.right(), row.center().y()});
        canvas.write(from(std::min(plot.right(), end) + figureGap),
                     formatReading(withIntervals ? *reading : Reading{reading->value}, figure.unit));
    }
}

} // namespace clscope
