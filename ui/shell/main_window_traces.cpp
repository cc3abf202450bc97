// The window's part in tracing: starting a program, opening traces, and measuring their prices.
#include "ui/shell/main_window.h"

#include "model/errors.h"
#include "runs/history.h"
#include "runs/pricing.h"
#include "trace/read/reader.h"
#include "trace/request/request.h"
#include "ui/device/history_panel.h"
#include "ui/kernel/kernel_page.h"
#include "ui/trace/launch_dialog.h"
#include "ui/trace/trace_page.h"

#include <QTabWidget>
#include <utility>

namespace clscope {
namespace {

Launch launchOf(const trace::Trace& trace)
{
    auto launch = lastLaunch();
    launch.command = join(mapped(trace.command, shellQuoted), " ");
    launch.folder = trace.folder;
    return launch;
}

} // namespace

void MainWindow::makeTracePage()
{
    addPage(m_tracePage = new TracePage(m_traces), "Trace", "window.md#traces");
    connect(m_tracePage, &TracePage::launchWanted, this, [this] { m_trace->trigger(); });
    connect(m_tracePage, &TracePage::measuringWanted, this, [this] { attempt([this] { measurePrices(); }); });
    connect(m_tracePage, &TracePage::settlingWanted, this,
            [this] { attempt([this] { traceAgainst(m_traces.base(), m_traces.analysis()->runsToSettle); }); });
    connect(&m_traces, &TraceWorkspace::problem, this, [this](const std::string& text) { m_banner->say(text); });
    connect(&m_traces, &TraceWorkspace::analysisChanged, this, &MainWindow::updateActions);
    connect(&m_traces, &TraceWorkspace::timelineChanged, this, &MainWindow::updateActions);
    connect(&m_traces, &TraceWorkspace::tracingChanged, this, [this] {
        updateActions();
        m_history->reload();
        if (!m_traces.tracing() && !m_capturedSetup.empty())
            attempt([this] { openCapture(); });
        if (!m_traces.tracing() && std::exchange(m_comparesNext, false))
            m_tracePage->showDifference();
    });
    connect(m_tracePage, &TracePage::tuningWanted, this,
            [this](trace::Index call) { attempt([&] { askForCapture(call, false); }); });
    connect(m_tracePage, &TracePage::explanationWanted, this,
            [this](trace::Index call) { attempt([&] { askForCapture(call, true); }); });
}

bool MainWindow::showsATrace() const
{
    return m_tabs->currentWidget() == m_tracePage && m_traces.analysis();
}

void MainWindow::askForProgram()
{
    askForLaunch(this, lastLaunch(), [this](const Launch& launch) {
        m_traces.start(launch);
        m_banner->hide();
        m_tabs->setCurrentWidget(m_tracePage);
    });
}

void MainWindow::traceAgain()
{
    traceAgainst(m_traces.baseForNext());
}

void MainWindow::traceAgainst(const std::string& base, std::optional<int> runs)
{
    requireIdleDevices();
    const auto again = [this, base](const Launch& launch) {
        m_traces.start(launch, base);
        m_comparesNext = true;
        m_banner->hide();
        m_tabs->setCurrentWidget(m_tracePage);
    };
    const auto own = m_traces.launch();
    auto launch = own ? *own : launchOf(m_traces.timeline()->trace());
    launch.runs = runs.value_or(launch.runs);
    if (own)
        again(launch);
    else // a file may hold any command
        askForLaunch(this, launch, again);
}

void MainWindow::requireIdleDevices() const
{
    if (m_traces.tracing() || m_workspace.running())
        throw InputError("The devices are busy. Try again in a moment.");
}

void MainWindow::askForCapture(trace::Index call, bool explains)
{
    requireIdleDevices();
    const auto& trace = m_traces.timeline()->trace();
    auto proposed = launchOf(trace);
    proposed.capture = explains ? split(trace.launchName(call), ':').front() : trace.launchName(call);
    askForLaunch(this, proposed, [this, explains, capture = proposed.capture](Launch launch) {
        launch.capture = capture;
        launch.captureTo = newCapturePath();
        const auto kernel = trace::parseCapture(capture).kernel;
        m_capturedFrom = m_traces.baseForNext();
        m_traces.start(launch);
        m_capturedSetup = launch.captureTo + "/" + kernel + ".json";
        m_explainsCapture = explains;
    });
}

void MainWindow::openCapture()
{
    const auto setup = std::exchange(m_capturedSetup, {});
    if (!std::filesystem::exists(setup))
        throw InputError("The launch was not captured. The last line of the Output tab says why.");
    m_traces.open(m_capturedFrom); // capturing has distorted the run that did it
    m_kernel->open(setup);
    m_tabs->setCurrentWidget(m_kernel);
    if (m_explainsCapture)
        m_kernel->explainFor("");
}

void MainWindow::openTraces(Strings files)
{
    // The last of a program's repeats stands for them all, for the first may be cold.
    std::set<trace::Word> series;
    for (auto at = std::ssize(files); files.size() > 1 && at-- > 0;)
        if (const auto own = trace::readOrigin(files[static_cast<std::size_t>(at)]).series;
            own != 0 && !series.insert(own).second)
            files.erase(files.begin() + at);
    const auto isOfARank = [](const std::string& file) { return trace::readOrigin(file).rank.has_value(); };
    if (files.size() > 2 && !series.empty() && !std::ranges::all_of(files, isOfARank))
        throw InputError("These traces are of more than two recordings. To compare two, open one trace of each: its "
                         "repeats come with it.");
    // Two are one program only if they are different ranks.
    const auto ranks = mapped(files, [&](const std::string& file) {
        return files.size() == 2 ? trace::readOrigin(file).rank : std::nullopt;
    });
    if (files.size() > 2 || (ranks.front() && ranks.back() && ranks.front() != ranks.back())) {
        m_traces.openTogether(files);
        return m_tabs->setCurrentWidget(m_tracePage);
    }
    if (files.size() == 2 && trace::readOrigin(files[0]).started < trace::readOrigin(files[1]).started)
        std::swap(files[0], files[1]);
    m_traces.open(files[0], files.size() == 2 ? files[1] : "");
    m_tabs->setCurrentWidget(m_tracePage);
    if (files.size() == 2)
        m_tracePage->showDifference();
}

void MainWindow::measurePrices()
{
    requireIdleDevices();
    if (m_workspace.discovering())
        throw InputError("The devices are still being listed. Try again in a moment.");
    const auto& profile = m_traces.analysis()->profile;
    const auto& inventories = m_workspace.inventories();
    const auto* traced =
        findBy(inventories, [](const auto& entry) { return entry.second.host.name; }, profile.trace->host);
    if (!traced)
        throw InputError(
            "The trace was made on " + oneLine(profile.trace->host) +
            ". Add that host from the File menu, to measure there. Or open results that were measured on it.");
    if (auto plan = planForLackingPrices(*profile.trace, profile.pricing, traced->second.devices())) {
        plan->host = traced->first;
        plan->drivers = plan->host.empty() ? m_workspace.extraDrivers() : Strings();
        m_workspace.start(*plan);
    }
}

} // namespace clscope
