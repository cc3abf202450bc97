// A figure run after run, with its intervals, and a mark where the driver or the method changed.
#pragma once

#include "analysis/trend.h"
#include "ui/charts/drawn.h"

namespace clscope {

class TrendView : public Drawn {
    Q_OBJECT

public:
    TrendView();
    void setTrend(Trend trend);
    const Trend& trend() const { return m_trend; }

Q_SIGNALS:
    void pointed(const clscope::TrendPoint& point);
    void activated(const clscope::TrendPoint& point);

protected:
    void draw(QPainter& painter, const Theme& theme) override;
    void drawOver(QPainter& painter, const Theme& theme) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent*) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void pointAt(double place);

    Trend m_trend;
    Geometry m_geometry;
    std::size_t m_current = 0;
};

} // namespace clscope
