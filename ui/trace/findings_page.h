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
    /// Shows and hides the part.
    QWidget* unfolder(const QString& text, QWidget* part, const std::string& key);
    QWidget* cardFor(const trace::Profile& profile, const trace::Finding& finding);

    Strings m_unfolded; ///< the fixes and stacks that are on show, which stay so as a live trace grows
};

} // namespace clscope
