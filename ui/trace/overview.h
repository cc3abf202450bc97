// The whole run in a strip above the timeline: its phases, its critical path, and a finding's instances.
#pragma once

#include "trace/views/profile.h"
#include "ui/charts/drawn.h"

namespace clscope {

class Overview : public Drawn {
    Q_OBJECT

public:
    Overview();

    /// Of a whole trace; or null.
    void setProfile(const trace::Profile* profile);
    void setFinding(const trace::Trace& trace, const trace::Finding& finding);
    /// Frames what the timeline shows.
    void setView(const trace::Span& view);

Q_SIGNALS:
    void viewWanted(const clscope::trace::Span& view);

protected:
    void draw(QPainter& painter, const Theme& theme) override;
    void drawOver(QPainter& painter, const Theme& theme) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    /// `row` is from 0.
    QRectF boxOf(const trace::Span& span, int row) const;

    trace::Course m_course;
    std::vector<trace::Scope> m_phases;
    std::string m_finding;
    std::set<trace::Time> m_instances; ///< to the course's slices
    trace::Span m_view;
};

} // namespace clscope
