#include "ui/trace/trace_workspace.h"

#include "display/labels.h"
#include "model/errors.h"
#include "runs/history.h"
#include "runs/pricing.h"
#include "trace/read/reader.h"
#include "trace/request/series.h"
#include "trace/symbols/places.h"
#include "trace/views/difference.h"
#include "trace/views/repeats.h"
#include "ui/shell/qt_text.h"

#include <QFile>

namespace clscope {
namespace {

constexpr int quickestRereadMilliseconds = 400;
/// A growing trace is read again only after this many times as long as it took, to leave the program its processors.
constexpr double restPerReading = 8;

trace::Profile pricedProfile(const std::string& file, const trace::TracePtr& recorded, const trace::Scope& span,
                             const Runs& opened)
{
    auto pricing = pricingFromHistory(*recorded);
    for (const auto& run : opened)
        addCurves(pricing, *recorded, run, false);
    return profileOf(file, recorded, std::move(pricing), span);
}

/// The history's file names say nothing, so those go by their time.
trace::Profile comparedProfile(const std::string& file, const trace::TracePtr& recorded, const Runs& opened)
{
    return pricedProfile(file.starts_with(historyFolder()) ? runLabel({.started = recorded->started}) : file, recorded,
                         {}, opened);
}

trace::Profiles profilesOf(const Strings& files, const Runs& opened)
{
    return mapped(files,
                  [&](const std::string& file) { return comparedProfile(file, trace::readTrace(file), opened); });
}

/// Where both traces have repeats, and not the same ones, all of those are compared.
void addDifference(TraceAnalysis& analysis, const std::string& file, const std::string& base, const Runs& opened)
{
    const auto [before, after] = std::pair(trace::seriesOf(base), trace::seriesOf(file));
    const auto setSides = [&](const trace::Profile& one, const trace::Profile& other) {
        analysis.sides = {withoutRecorder(one.summary.breakdown, one.criticalPath),
                          withoutRecorder(other.summary.breakdown, other.criticalPath)};
    };
    if (const auto& recorded = analysis.profile.trace;
        before.size() < 2 || after.size() < 2 || trace::readOrigin(base).series == recorded->series) {
        const auto [one, other] =
            std::pair(profilesOf({base}, opened).front(), comparedProfile(file, recorded, opened));
        analysis.difference = differenceDocument(one, other);
        return setSides(one, other);
    }
    trace::RepeatedComparison comparison{profilesOf(before, opened), profilesOf(after, opened)};
    comparison.leaveOutColdRuns();
    analysis.difference = comparisonDocument(comparison);
    analysis.runsToSettle = comparison.wholeRun().runsToSettle;
    setSides(typicalOf(comparison.base), typicalOf(comparison.current));
}

TraceAnalysis analysisOf(const std::string& file, const trace::TracePtr& recorded, const trace::Scope& span,
                         const std::string& base, const Runs& opened)
{
    TraceAnalysis analysis{pricedProfile(file, recorded, span, opened),
                           summarise(*recorded, span, trace::Grouping::BySite)};
    analysis.transfers = {transfersFigure(analysis.profile, trace::Direction::Upload),
                          transfersFigure(analysis.profile, trace::Direction::Download)};
    analysis.lines = lineTimesOf(*recorded, analysis.bySite);
    analysis.queues = queuesDocument(analysis.profile);
    try {
        if (!base.empty())
            addDifference(analysis, file, base, opened);
    } catch (const InputError& error) {
        analysis.difference = {Paragraph{error.what(), true}};
    }
    return analysis;
}

} // namespace

TraceWorkspace::TraceWorkspace()
{
    m_worker.setMaxThreadCount(1);
    m_rereading.setSingleShot(true);
    connect(&m_rereading, &QTimer::timeout, this,
            [this] { read(m_growing, m_growing.front() == m_file ? m_base : "", true); });
}

TraceWorkspace::~TraceWorkspace()
{
    m_worker.clear();
}

void TraceWorkspace::inBackground(std::atomic<unsigned>& counter, std::function<std::function<void()>()> work)
{
    m_worker.start([this, &counter, mine = ++counter, work = std::move(work)] {
        if (counter != mine)
            return;
        QMetaObject::invokeMethod(this, [&counter, mine, done = work()] {
            if (counter == mine)
                done();
        });
    });
}

void TraceWorkspace::open(const std::string& file, const std::string& base)
{
    Q_EMIT opening(file);
    read({file}, base, false);
}

void TraceWorkspace::openTogether(const Strings& files)
{
    Q_EMIT opening(files.front());
    read(files, {}, false);
}

void TraceWorkspace::setWindow(trace::Window window)
try {
    for (const auto& part : m_trace->parts)
        askForWindow(part.file, window);
} catch (const SaveError& error) {
    Q_EMIT problem(error.what());
}

void TraceWorkspace::read(const Strings& files, const std::string& base, bool quietly)
{
    m_rereading.stop();
    m_growing = files;
    const auto& file = files.front();
    inBackground(m_readings, [=, this]() -> std::function<void()> {
        try {
            const auto began = Clock::now();
            const auto recorded = readTraces(files, trace::Detail::Full, trace::placesSoFar);
            return
                [=, this, timeline = std::make_shared<const trace::Timeline>(recorded), seconds = secondsSince(began)] {
                    const bool grew = quietly && file == m_file;
                    m_file = file;
                    m_base = base;
                    m_trace = recorded;
                    m_timeline = timeline;
                    if (!grew) {
                        m_selection = {};
                        m_analysis.reset();
                    }
                    if (recorded->recording)
                        m_rereading.start(
                            std::max(quickestRereadMilliseconds, static_cast<int>(1000 * restPerReading * seconds)));
                    analyse();
                    Q_EMIT timelineChanged(grew);
                };
        } catch (const std::exception& error) {
            return [=, this, text = std::string(error.what())] {
                if (quietly && tracing()) // the engine has yet to make the file
                    m_rereading.start(quickestRereadMilliseconds);
                else
                    Q_EMIT problem(text);
            };
        }
    });
}

void TraceWorkspace::analyse()
{
    if (m_trace)
        inBackground(m_analyses, [this, file = m_file, recorded = m_trace, span = m_selection, base = m_base,
                                  opened = m_opened] {
            return [this,
                    analysis = std::make_shared<const TraceAnalysis>(analysisOf(file, recorded, span, base, opened))] {
                m_analysis = analysis;
                ++m_trials;
                Q_EMIT analysisChanged();
            };
        });
}

void TraceWorkspace::priceWith(const Runs& opened)
{
    m_opened = opened;
    analyse();
}

void TraceWorkspace::select(const trace::Scope& span)
{
    if (m_selection == span && m_selection.name == span.name)
        return;
    m_selection = span;
    analyse();
    Q_EMIT selectionChanged();
}

void TraceWorkspace::compareWith(const std::string& base)
{
    m_base = base;
    analyse();
}

void TraceWorkspace::tryFixes(const std::vector<std::size_t>& findings)
{
    inBackground(m_trials, [this, findings, analysis = m_analysis] {
        const auto& profile = analysis->profile;
        const auto edits = mapped(findings, [&](std::size_t place) { return profile.findings.at(place).edit.get(); });
        return [this, outcomes = outcomesOf(*profile.trace, profile.summary.span, profile.pricing, edits)] {
            Q_EMIT fixesTried(outcomes);
        };
    });
}

std::optional<Launch> TraceWorkspace::launch() const
{
    const auto& file = baseForNext();
    return m_recorded.contains(file) ? std::optional(m_recorded.at(file).launch) : std::nullopt;
}

std::string TraceWorkspace::baseForNext() const
{
    const auto found = m_recorded.find(m_file);
    return found != m_recorded.end() && QFile::exists(qt(found->second.standsFor)) ? found->second.standsFor : m_file;
}

void TraceWorkspace::close()
{
    for (auto* counter : {&m_readings, &m_analyses, &m_trials})
        ++*counter;
    m_rereading.stop();
    m_file.clear();
    m_trace.reset();
    m_timeline.reset();
    m_analysis.reset();
    m_selection = {};
    Q_EMIT timelineChanged(false);
}

void TraceWorkspace::start(const Launch& launch, const std::string& base)
{
    m_wasStopped = false;
    startRun({launch, {}, launch.capture.empty() ? "" : baseForNext()}, base);
}

bool TraceWorkspace::startNextRun(const Recorded& last, const std::string& base)
try {
    const auto& file = last.repeats.back();
    if (last.launch.runs == 1 || !last.standsFor.empty() || m_wasStopped)
        return false;
    const auto status = trace::readOrigin(file).exitStatus;
    if (status)
        trace::markAsRepeats(last.repeats.front(), file);
    if (status != 0 || std::ssize(last.repeats) == last.launch.runs || m_growing != Strings{file})
        return false;
    startRun(last, base);
    return true;
} catch (const std::runtime_error& error) {
    Q_EMIT problem(error.what());
    return false;
}

void TraceWorkspace::startRun(const Recorded& recorded, const std::string& base)
{
    m_launcher = std::make_unique<Launcher>(recorded.launch);
    auto& entry = m_recorded[m_launcher->file()] = recorded;
    entry.repeats.push_back(m_launcher->file());
    entry.launch.capture.clear();
    connect(m_launcher.get(), &Launcher::printed, this, &TraceWorkspace::printed);
    connect(m_launcher.get(), &Launcher::finished, this, [this, base, file = m_launcher->file()] {
        m_launcher.release()->deleteLater();
        if (startNextRun(m_recorded.at(file), base))
            return;
        Q_EMIT tracingChanged();
        if (m_growing != Strings{file}) // the user has opened another meanwhile
            return;
        if (QFile::exists(QString::fromStdString(file)))
            return read({file}, base.empty() && m_file == file ? m_base : base, true);
        m_rereading.stop();
        ++m_readings;
        Q_EMIT problem("The program did not start. Its output says why.");
    });
    close(); // so that nothing of the last trace passes for this program's
    Q_EMIT tracingChanged();
    read({m_launcher->file()}, {}, true);
}

void TraceWorkspace::stop()
{
    m_wasStopped = true;
    if (m_launcher)
        m_launcher->stop();
}

} // namespace clscope
