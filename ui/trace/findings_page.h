// The Findings tab: one bar of where the time went, and under it what to change.
#pragma once

#include "trace/views/profile.h"

#include <QScrollArea>

namespace clscope {

class FindingsPage : public QScrollArea {
    Q_OBJECT

public:
    FindingsPage();
    /// Null while it is being worked out.
    void display(const trace::Profile* profile);

Q_SIGNALS:
    void callWanted(clscope::trace::Index call);
    void explanationWanted(clscope::trace::Index call);
    void measuringWanted();

private:
    QWidget* cardFor(const trace::Finding& finding);

    Strings m_unfolded; ///< the codes whose fix is on show, which stays so as a live trace grows
};

} // namespace clscope
