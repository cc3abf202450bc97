#include "ui/charts/painting.h"

#include "ui/qt_text.h"

#include <cmath>

namespace clscope {

QColor Theme::shade(double strength) const
{
    const auto mix = [&](float from, float to) { return std::lerp(from, to, static_cast<float>(strength)); };
    return QColor::fromRgbF(mix(background.redF(), text.redF()), mix(background.greenF(), text.greenF()),
                            mix(background.blueF(), text.blueF()));
}

QColor Theme::colour(std::size_t index) const
{
    static constexpr QRgb colours[]{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x777777, 0xb5a810};
    const QColor colour(colours[index % std::size(colours)]);
    return dark() ? colour.lighter(120) : colour;
}

QColor Theme::failure() const
{
    return dark() ? QColor(0xff7b72) : QColor(0xc01c28);
}

QPointF Geometry::place(double xValue, double yValue) const
{
    return {plot.left() + plot.width() * x.share(xValue), plot.bottom() - plot.height() * y.share(yValue)};
}

void Canvas::write(const QRectF& box, std::string_view text, Qt::Alignment alignment, const QColor& colour) const
{
    painter.setPen(colour.isValid() ? colour : theme.text);
    painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
                     QFontMetricsF(painter.font()).elidedText(qt(oneLine(text)), Qt::ElideRight, box.width() + 1));
}

double Canvas::widthOf(std::string_view text) const
{
    return QFontMetricsF(painter.font()).horizontalAdvance(qt(text)) + 2;
}

void Canvas::setFont(int pixels, bool bold) const
{
    QFont font;
    font.setPixelSize(pixels);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting); // so that text is as wide at any scale
    painter.setFont(font);
}

Geometry paintFigure(QPainter& painter, const QRectF& area, const Figure& figure, const Theme& theme)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(area, theme.background);
    Canvas canvas{painter, figure, theme};
    const auto inner = area.adjusted(16, 10, -16, -10);
    canvas.setFont(16, true);
    canvas.write({inner.left(), inner.top(), inner.width(), 24}, figure.title);
    canvas.setFont(12);
    canvas.write({inner.left(), inner.top() + 24, inner.width(), textLine}, figure.subtitle, Qt::AlignLeft,
                 theme.shade(0.7));
    const auto paint = figure.picture == Picture::Curves    ? paintCurves
                       : figure.picture == Picture::Matrix  ? paintMatrix
                       : figure.picture == Picture::HeatMap ? paintHeatMap
                       : figure.picture == Picture::Checks  ? paintChecks
                                                            : paintBars;
    paint(canvas, inner.adjusted(0, 50, 0, 0));
    painter.restore();
    return canvas.geometry;
}

QSize naturalSize(const Figure& figure)
{
    const int rows = static_cast<int>(std::min<std::size_t>(figure.curves.size(), 200));
    if (figure.picture == Picture::Curves)
        return {900, 440 + 18 * ((rows + 1) / 2)};
    return {900, figure.picture == Picture::Matrix || figure.picture == Picture::HeatMap
                     ? std::clamp(240 + 6 * rows, 300, 900)
                     : 130 + 40 * rows};
}

} // namespace clscope
