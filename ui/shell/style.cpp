#include "ui/shell/style.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

namespace clscope {
namespace {

QColor faintText(const QPalette& palette)
{
    auto colour = palette.color(QPalette::Active, QPalette::Text);
    colour.setAlpha(165);
    return colour;
}

class MendedStyle : public QProxyStyle {
public:
    using QProxyStyle::polish;
    using QProxyStyle::QProxyStyle;

    /// Some desktops' dark palettes leave hints black.
    void polish(QPalette& palette) override
    {
        QProxyStyle::polish(palette);
        palette.setColor(QPalette::PlaceholderText, faintText(palette));
    }

    /// Fusion outlines a check box in a darker shade of the window, which a dark list hides.
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if ((element == PE_IndicatorItemViewItemCheck || element == PE_IndicatorCheckBox) &&
            baseStyle()->name() == "fusion" && option->palette.color(QPalette::Base).lightness() < 128) {
            painter->save();
            painter->setPen(faintText(option->palette));
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
    }
};

} // namespace

void adoptStyle()
{
    if (!dynamic_cast<MendedStyle*>(QApplication::style()))
        QApplication::setStyle(new MendedStyle(QApplication::style()->name()));
}

} // namespace clscope
