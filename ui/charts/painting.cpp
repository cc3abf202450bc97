#include "ui/charts/painting.h"

#include "ui/shell/qt_text.h"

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
    static constexpr QRgb palette[colours]{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                           0xd55e00, 0x56b4e9, 0x777777, 0xb5a810};
    const QColor colour(palette[index % colours]);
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

void Canvas::setFont(int pixels, bool bold) const
{
    painter.setFont(chartFont(pixels, bold));
}

QFont chartFont(int pixels, bool bold)
{
    QFont font;
    font.setPixelSize(pixels);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting); // so that text is as wide at any scale
    return font;
}

double textWidth(std::string_view text)
{
    return QFontMetricsF(chartFont()).horizontalAdvance(qt(text)) + 2;
}

std::string elidedInTheMiddle(std::string_view text, double width)
{
    return QFontMetricsF(chartFont()).elidedText(qt(text), Qt::ElideMiddle, width).toStdString();
}

double labelWidth(const Figure& figure, const QRectF& area)
{
    double widest = 0;
    for (const auto& curve : figure.curves)
        widest = std::max(widest, textWidth(curve.label));
    return std::min(widest, area.width() * 0.45) + 12;
}

QRectF rowOf(const QRectF& area, std::size_t index, std::size_t count)
{
    const double height = std::min(44.0, area.height() / static_cast<double>(count));
    return {area.left(), area.top() + height * static_cast<double>(index), area.width(), height};
}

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

} // namespace clscope
