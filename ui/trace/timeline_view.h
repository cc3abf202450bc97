// The timeline to move around in: zoom, pan, hover, pick an event, select a span.
#pragma once

#include "ui/trace/timeline_picture.h"

#include <QAbstractScrollArea>

namespace clscope {

class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    TimelineView();

    /// With `grew` the view and the picked event stay, and a view of the whole goes on being one.
    void setTimeline(std::shared_ptr<const trace::Timeline> timeline, bool grew);
    void setSelection(const trace::Span& span);
    void setSearch(const std::string& text);
    /// Picks the next match in a direction. False if there is none.
    bool findNext(int direction);
    /// Picks the event, and zooms to it with some of its surroundings.
    void reveal(const trace::Event& event);
    void showSpan(const trace::Span& span);

    /// Expects a timeline.
    TimelinePicture picture() const;
    const std::optional<trace::Event>& picked() const { return m_picked; }

Q_SIGNALS:
    void spanSelected(const clscope::trace::Span& span);
    void pickedChanged();
    void viewChanged(const clscope::trace::Span& view);

protected:
    void paintEvent(QPaintEvent*) override;
    void resizeEvent(QResizeEvent*) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    enum class Drag { None, Undecided, Pan, Select };

    void zoom(double factor, trace::Time about);
    void pan(double share);
    void pick(const std::optional<trace::Event>& event);
    /// Picks it, and moves the view only as far as it must.
    void bringIntoView(const trace::Event& event);
    std::optional<trace::Event> eventAt(QPointF place) const;
    std::string tipAt(QPointF place) const;
    void paintLinks(QPainter& painter, const TimelinePicture& drawn) const;
    void fitScrollBar();

    std::shared_ptr<const trace::Timeline> m_timeline;
    trace::Span m_view;
    trace::Span m_selection;
    std::optional<trace::Event> m_picked;
    std::vector<trace::Event> m_related;
    std::string m_searchText;
    std::optional<trace::Search> m_search;
    Drag m_drag = Drag::None;
    QPointF m_pressed;
    trace::Span m_viewWhenPressed;
};

} // namespace clscope
