// The Program workspace: a program's findings, timeline, tables and output, and what changed since another trace.
#pragma once

#include "model/results_format.h"
#include "ui/shell/widgets.h"
#include "ui/trace/time_bars.h"
#include "ui/trace/trace_workspace.h"

class QComboBox;
class QPlainTextEdit;
class QTabWidget;

namespace clscope {

class FindingsPage;
class TimelinePage;

class TracePage : public QWidget {
    Q_OBJECT

public:
    explicit TracePage(TraceWorkspace& workspace);
    void showDifference();
    /// Null unless that tab is on show, and has one.
    const Document* shownDifference() const;

Q_SIGNALS:
    void launchWanted();
    void measuringWanted();
    void settlingWanted();
    void tuningWanted(clscope::trace::Index call);
    void explanationWanted(clscope::trace::Index call);

private:
    QWidget* makeWelcome();
    QWidget* makeDifference();
    void showCall(trace::Index call);
    void followTracing();
    void refreshHeading();
    void refreshPhases();
    void refreshAnalysis();
    void offerBases(const std::vector<HistoryEntry>& history);

    TraceWorkspace& m_workspace;
    QWidget* m_welcome;
    QWidget* m_heading = new QWidget;
    QLabel* m_title = named(plainLabel(), "Traced command");
    QLabel* m_span = named(plainLabel(), "Selected span");
    QPushButton* m_clearSpan;
    QPushButton* m_window;
    QComboBox* m_phases;
    QTabWidget* m_tabs;
    FindingsPage* m_findings;
    TimelinePage* m_timeline;
    QPlainTextEdit* m_output;
    TimeBars* m_sides = named(new TimeBars, "Before and now");
    DocumentView* m_difference = named(new DocumentView, "Difference");
    QPushButton* m_settle = named(button("", [this] { Q_EMIT settlingWanted(); }), "Settle the verdict");
    QComboBox* m_bases;
    QThreadPool m_lister;
};

} // namespace clscope
