#include "ui/charts/trend_view.h"

#include "ui/charts/plot.h"
#include "ui/shell/qt_text.h"

#include <QDateTime>
#include <QGraphicsScene>
#include <QKeyEvent>
#include <QPainter>

#include <cmath>

namespace clscope {
namespace {

/// Runs stand evenly apart, for they come in bursts.
Geometry layOutTrend(const Trend& trend, const QRectF& area)
{
    Samples values;
    for (const auto& point : trend.points)
        if (point.reading)
            values.push_back(point.reading->value);
    Geometry geometry{.plot = area.adjusted(70, 3 * textLine, -50, -2 * textLine - 16),
                      .x = {-0.5, static_cast<double>(trend.points.size()) - 0.5},
                      .y = valueScale(values, false, static_cast<int>(area.height() / 60))};
    const auto step =
        divideUp(trend.points.size(), static_cast<std::size_t>(std::max(1.0, geometry.plot.width() / 150)));
    for (std::size_t i = 0; i < trend.points.size(); i += step) {
        const auto started = QDateTime::fromString(qt(trend.points[i].run->started), Qt::ISODate).toLocalTime();
        auto label = started.toString("yyyy-MM-dd HH:mm").toStdString();
        while (findBy(geometry.x.ticks, &Tick::label, label)) // an axis takes no label twice
            label += ' ';
        geometry.x.ticks.push_back({static_cast<double>(i), label});
    }
    return geometry;
}

void chartTrend(QGraphicsScene& scene, const Trend& trend, const Geometry& geometry, const Theme& theme)
{
    Plot plot(scene, geometry, theme);
    QList<QPointF> line, lows, highs, measured, failed;
    auto tint = theme.colour(0);
    tint.setAlphaF(0.14F);
    const auto endLine = [&] {
        if (line.size() > 1) {
            plot.addBand(lows, highs, tint);
            plot.addLine(line, QPen(theme.colour(0), 2));
        }
        line = lows = highs = {};
    };
    double x = 0;
    for (const auto& point : trend.points) {
        if (point.unlike || !point.reading)
            endLine();
        if (!point.change.empty())
            plot.addLine({{x - 0.5, geometry.y.low}, {x - 0.5, geometry.y.high}}, QPen(theme.text, 1, Qt::DashLine));
        if (const auto& reading = point.reading) {
            const auto interval = reading->interval.value_or(Interval{reading->value, reading->value});
            line << measured.emplace_back(x, reading->value);
            lows.emplace_back(x, interval.low);
            highs.emplace_back(x, interval.high);
        } else {
            failed.emplace_back(x, geometry.y.valueAt(0.03));
        }
        ++x;
    }
    endLine();
    plot.addPoints(measured, Qt::NoPen, theme.colour(0), 7);
    plot.addPoints(failed, Qt::NoPen, theme.failure(), 13, QScatterSeries::MarkerShapeTriangle);
}

} // namespace

TrendView::TrendView()
{
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(420, 200);
}

void TrendView::setTrend(Trend trend)
{
    m_trend = std::move(trend);
    redraw();
    pointAt(static_cast<double>(m_trend.points.size()));
}

void TrendView::pointAt(double place)
{
    if (m_trend.points.empty())
        return;
    m_current =
        static_cast<std::size_t>(std::clamp(std::round(place), 0.0, static_cast<double>(m_trend.points.size() - 1)));
    update();
    Q_EMIT pointed(m_trend.points[m_current]);
}

void TrendView::draw(QPainter& painter, const Theme& theme)
{
    if (m_trend.points.empty())
        return;
    m_geometry = layOutTrend(m_trend, rect());
    QGraphicsScene scene(rect());
    chartTrend(scene, m_trend, m_geometry, theme);
    scene.render(&painter, rect(), rect());

    const Figure none;
    const Canvas canvas{painter, none, theme, m_geometry};
    const auto& plot = m_geometry.plot;
    canvas.setFont(12);
    canvas.write({16, 8, plot.width(), textLine}, m_trend.unit, Qt::AlignLeft, theme.shade(0.7));
    canvas.write({plot.left(), plot.bottom() + textLine + 6, plot.width(), textLine}, "Runs, oldest first",
                 Qt::AlignHCenter, theme.shade(0.7));
    // From the right, so that each label knows how much room the next leaves it.
    double right = plot.right();
    for (auto i = m_trend.points.size(); i-- > 0;)
        if (const auto& change = m_trend.points[i].change; !change.empty()) {
            const double left = m_geometry.place(static_cast<double>(i) - 0.5, 0).x();
            canvas.write({left + 4, plot.top() - textLine - 2, right - left - 6, textLine}, change);
            right = left;
        }
}

void TrendView::drawOver(QPainter& painter, const Theme&)
{
    if (m_trend.points.empty())
        return;
    const double x = m_geometry.place(static_cast<double>(m_current), 0).x();
    auto tint = palette().color(QPalette::Highlight);
    tint.setAlpha(hasFocus() ? 90 : 40);
    painter.fillRect(QRectF(x - 6, m_geometry.plot.top(), 12, m_geometry.plot.height()), tint);
}

void TrendView::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_geometry.plot.isEmpty())
        pointAt(m_geometry.x.valueAt((event->position().x() - m_geometry.plot.left()) / m_geometry.plot.width()));
}

void TrendView::mouseDoubleClickEvent(QMouseEvent*)
{
    if (!m_trend.points.empty())
        Q_EMIT activated(TrendPoint(m_trend.points[m_current]));
}

void TrendView::keyPressEvent(QKeyEvent* event)
{
    switch (event->key()) {
    case Qt::Key_Left: return pointAt(static_cast<double>(m_current) - 1);
    case Qt::Key_Right: return pointAt(static_cast<double>(m_current) + 1);
    case Qt::Key_Return:
    case Qt::Key_Enter: return mouseDoubleClickEvent(nullptr);
    default: Drawn::keyPressEvent(event);
    }
}

} // namespace clscope
