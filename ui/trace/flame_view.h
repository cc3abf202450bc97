// A flame graph, with callers above what they call. A click zooms to a function, and one on the top row zooms out.
#pragma once

#include "trace/host/host_time.h"

#include <QWidget>

namespace clscope {

class FlameView : public QWidget {
public:
    FlameView();
    void display(trace::TracePtr trace, std::vector<trace::FlameBox> boxes);
    /// The others are faded. 0 for none.
    void highlight(trace::Index function);
    /// Empty if it is not on show.
    QRectF placeOf(const trace::FlameBox& box) const;
    const std::vector<trace::FlameBox>& boxes() const { return m_boxes; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent*) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    const trace::FlameBox* boxAt(QPointF place) const;
    std::string nameOf(const trace::FlameBox& box) const;

    trace::TracePtr m_trace;
    std::vector<trace::FlameBox> m_boxes;
    trace::FlameBox m_zoomed{};
    trace::Index m_highlighted = 0;
};

} // namespace clscope
