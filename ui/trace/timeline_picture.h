// Paints a timeline, for the window and for reports alike.
#pragma once

#include "trace/views/timeline.h"
#include "ui/charts/painting.h"

namespace clscope {

QColor colourOf(trace::Activity activity, const Theme& theme);
/// A swatch and a label for each, in a row from the box's left.
void paintKey(QPainter& painter, const QRectF& box, const std::vector<std::pair<trace::Activity, std::string>>& entries,
              const Theme& theme);

struct TimelinePicture {
    static constexpr double namesWidth = 170;
    static constexpr double laneHeight = 28;
    static constexpr double rulerHeight = 24;
    static constexpr double memoryHeight = 48;

    const trace::Timeline& timeline;
    QSizeF size;
    trace::Span view;
    Theme theme;
    std::size_t firstLane = 0;
    const trace::Search* search = nullptr; ///< what does not match is faded

    /// The height that shows this many lanes.
    static double heightFor(std::size_t lanes);
    /// Where the events go: between the names, the ruler and the key.
    QRectF plot() const;
    std::size_t lanesShown() const;
    double xOf(trace::Time time) const;
    trace::Time timeAt(double x) const;
    std::optional<std::size_t> laneAt(double y) const;
    /// Nothing if its lane is not shown. It may lie outside the plot's sides.
    std::optional<QRectF> boxOf(const trace::Event& event) const;

    void paint(QPainter& painter) const;

private:
    QRectF laneBox(std::size_t lane) const;
    void paintRuler(QPainter& painter) const;
    void paintLane(QPainter& painter, std::size_t lane) const;
    void paintMemory(QPainter& painter) const;
};

} // namespace clscope
