// A widget whose picture is dear to draw, and is drawn again only when its data, size or theme changes.
#pragma once

#include "ui/charts/painting.h"

#include <QPixmap>
#include <QWidget>

namespace clscope {

class Drawn : public QWidget {
protected:
    virtual void draw(QPainter& painter, const Theme& theme) = 0;
    /// What follows the mouse, over the picture.
    virtual void drawOver(QPainter&, const Theme&) {}

    void redraw()
    {
        m_picture = {};
        update();
    }

    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent*) final;

private:
    QPixmap m_picture;
};

} // namespace clscope
