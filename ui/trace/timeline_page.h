// The Timeline tab: the view, its search, and the picked event's details.
#pragma once

#include "ui/shell/widgets.h"
#include "ui/trace/overview.h"
#include "ui/trace/timeline_view.h"
#include "ui/trace/trace_workspace.h"

namespace clscope {

class TimelinePage : public QWidget {
    Q_OBJECT
public:
    explicit TimelinePage(TraceWorkspace& workspace);

    TimelineView* const view = named(new TimelineView, "Timeline");
    Overview* const overview = named(new Overview, "Overview");

Q_SIGNALS:
    void tuningWanted(clscope::trace::Index call);

private:
    /// Of the selected span.
    QWidget* makeStatistics(TraceWorkspace& workspace);
};

} // namespace clscope
