#include "ui/charts/drawn.h"

#include <QEvent>
#include <QPainter>

namespace clscope {

void Drawn::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        redraw();
    QWidget::changeEvent(event);
}

void Drawn::paintEvent(QPaintEvent*)
{
    const auto theme = Theme::of(palette());
    if (const auto pixels = size() * devicePixelRatio(); m_picture.size() != pixels) {
        m_picture = QPixmap(pixels);
        m_picture.setDevicePixelRatio(devicePixelRatio());
        m_picture.fill(theme.background);
        QPainter painter(&m_picture);
        painter.setRenderHint(QPainter::Antialiasing);
        draw(painter, theme);
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_picture);
    drawOver(painter, theme);
}

} // namespace clscope
