// The trace on show, and the program being traced. All reading and summing is done on another thread.
#pragma once

#include "runs/launcher.h"
#include "trace/views/line_times.h"
#include "trace/views/tables.h"
#include "trace/views/timeline.h"

#include <QThreadPool>
#include <QTimer>

namespace clscope {

using TimelinePtr = std::shared_ptr<const trace::Timeline>;

/// Of the selected span, or of the whole trace.
struct TraceAnalysis {
    trace::Profile profile;
    trace::Summary bySite;
    std::array<std::optional<Figure>, 2> transfers; ///< uploads and downloads
    std::optional<Document> difference;             ///< from the base, if there is one
    std::vector<trace::Breakdown> sides;            ///< then the base's and the whole trace's
    trace::LineTimes lines;
    Document queues;
    int runsToSettle = 0; ///< a verdict that is unclear
};

class TraceWorkspace : public QObject {
    Q_OBJECT

public:
    TraceWorkspace();
    ~TraceWorkspace() override;

    /// A file that cannot be read is a problem, and leaves the trace on show.
    void open(const std::string& file, const std::string& base = {});
    /// As one program.
    void openTogether(const Strings& files);
    /// When the program has ended, its trace is held against `base`, if there is one. Throws InputError.
    void start(const Launch& launch, const std::string& base = {});
    /// How the trace on show was made, if this window made it.
    std::optional<Launch> launch() const;
    /// What the next trace is held against: the one on show, or if that only served to capture, the one before it.
    std::string baseForNext() const;
    const std::string& base() const { return m_base; }
    void close();
    /// Replays the analysed span with the fixes of these findings.
    void tryFixes(const std::vector<std::size_t>& findings);
    void stop();
    /// Begins or ends the recording of the trace on show, while its program runs.
    void setWindow(trace::Window window);
    bool tracing() const { return m_launcher != nullptr; }
    void select(const trace::Scope& span);
    void compareWith(const std::string& base);
    /// Again, for the history may have new curves.
    void analyse();
    /// Their curves serve where the history has none, as for a trace from another machine.
    void priceWith(const Runs& opened);

    const std::string& file() const { return m_file; }
    const trace::Scope& selection() const { return m_selection; }
    /// Null until they are ready. The analysis may lag behind the timeline.
    const TimelinePtr& timeline() const { return m_timeline; }
    const std::shared_ptr<const TraceAnalysis>& analysis() const { return m_analysis; }

Q_SIGNALS:
    void opening(const std::string& file);
    /// `grew` if it is the same trace, read again.
    void timelineChanged(bool grew);
    void analysisChanged();
    void fixesTried(const std::array<clscope::trace::Replayed, 2>& outcomes);
    void selectionChanged();
    void tracingChanged();
    void printed(const QString& text);
    void problem(const std::string& text);

private:
    /// Of a trace that this window made.
    struct Recorded {
        Launch launch;
        Strings repeats;       ///< the runs in a row that it is the last of
        std::string standsFor; ///< the trace that it captured a launch of
    };

    void startRun(const Recorded& recorded, const std::string& base);
    /// False if there is to be no further run.
    bool startNextRun(const Recorded& last, const std::string& base);
    void read(const Strings& files, const std::string& base, bool quietly);
    /// Runs `work` on the other thread, and then what it returns on this one; unless `counter` has risen meanwhile.
    void inBackground(std::atomic<unsigned>& counter, std::function<std::function<void()>()> work);

    std::string m_file;
    std::string m_base;
    trace::Scope m_selection;
    Runs m_opened;
    trace::TracePtr m_trace;
    TimelinePtr m_timeline;
    std::shared_ptr<const TraceAnalysis> m_analysis;
    std::unique_ptr<Launcher> m_launcher;
    std::map<std::string, Recorded> m_recorded; ///< by trace
    Strings m_growing;                          ///< the files to read again soon
    bool m_wasStopped = false;
    QTimer m_rereading;
    std::atomic<unsigned> m_readings{0};
    std::atomic<unsigned> m_analyses{0};
    std::atomic<unsigned> m_trials{0};
    QThreadPool m_worker;
};

} // namespace clscope
