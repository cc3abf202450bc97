#include "trace/start/session.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/host.h"
#include "system/other_work.h"
#include "trace/format/capture.h"
#include "trace/read/layouts.h"
#include "trace/sampling/sampler.h"
#include "trace/sampling/waking.h"
#include "trace/start/capture.h"
#include "trace/start/injection.h"
#include "trace/start/open_trace.h"
#include "trace/symbols/places.h"

#include <csignal>
#include <filesystem>
#include <thread>

namespace clscope::trace::start {
namespace {

using namespace std::chrono_literals;

/// For the calls that were under way when the window closed, and the commands that they wait for.
constexpr auto closingTime = 200ms;

class Session {
public:
    explicit Session(const Request& request)
        : m_request(request), m_program(findProgram(request.command.front())),
          m_path(std::filesystem::absolute(request.file)), m_injection(injectionFor(m_program, m_path)),
          m_capture(request.explain || !request.capture.empty() ? std::make_unique<Capture>(request) : nullptr),
          m_trace(m_path, request)
    {
        if (m_capture)
            m_injection.variables[captureVariable] = m_capture->recordersFolder();
        m_trace.note(NoteKind::Launched, {}, describeHost().name + '\0' + join(request.command, {"\0", 1}) + '\0');
        m_trace.note(NoteKind::Functions, {}, functionTable());
        std::error_code unknown;
        m_trace.note(NoteKind::Folder, {}, std::filesystem::current_path(unknown).string());
        for (const auto& function : m_injection.untraced)
            m_trace.note(NoteKind::Untraced, {}, function);
        if (request.samplesHost && !m_sampler.emplace(m_binaries).problem().empty()) {
            m_trace.note(NoteKind::Remark, {}, m_sampler->problem());
            m_sampler.reset();
        }
    }

    Ending run(const std::function<void()>& completed)
    {
        auto& head = m_trace.head();
        const OtherWork otherWork;
        head.start = now();
        head.startOnWallClock = static_cast<Word>(std::chrono::system_clock::now().time_since_epoch() / 1ns);
        RunningProgram program({m_request.command, m_injection.variables, -1, [&](int pid) {
                                    head.pid = static_cast<std::uint32_t>(pid);
                                    m_trace.commit();
                                }});
        // The program's status must come through, even if no more can be written.
        std::signal(SIGXFSZ, SIG_IGN);
        std::signal(SIGPIPE, SIG_IGN);
        std::jthread watcher([&](const std::stop_token& programHasEnded) {
            sigset_t all;
            sigfillset(&all);
            ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
            watch(programHasEnded);
            // The program's own work is known only once it has ended.
            if (const auto share = head.closed ? std::nullopt : otherWork.share())
                m_trace.note(NoteKind::OtherWork, {static_cast<Word>(100 * *share)});
            complete();
            if (head.closed)
                completed();
        });
        const auto ending = program.wait();
        m_trace.end(ending);
        watcher = {}; // waits for it
        if (!head.closed)
            completed();
        return ending;
    }

private:
    /// Until the window closes, or the program ends.
    void watch(const std::stop_token& programHasEnded)
    {
        auto& head = m_trace.head();
        if (m_sampler)
            m_sampler->watch(head.pid);
        for (bool isLast = false; !isLast;) {
            isLast = programHasEnded.stop_requested();
            m_trace.lengthen();
            sample();
            const auto wanted = std::atomic_ref(head.wantedWindow).load();
            const auto hasPassed = [](Time time, Word since) {
                return time > 0 && now() - since >= static_cast<Word>(time);
            };
            if (!isLast && head.window == Window::Waiting &&
                (wanted != Window::Waiting || hasPassed(m_request.delay, head.start))) {
                head.opened = now();
                std::atomic_ref(head.window).store(Window::Open);
            }
            if (!isLast && head.window == Window::Open &&
                (wanted == Window::Closed || hasPassed(m_request.duration, std::max(head.start, head.opened)))) {
                head.closed = now();
                std::atomic_ref(head.window).store(Window::Closed);
                return std::this_thread::sleep_for(closingTime);
            }
        }
    }

    void sample()
    {
        if (!m_sampler)
            return std::this_thread::sleep_for(10ms);
        for (const auto tid : m_trace.newThreads())
            m_sampler->watch(tid);
        m_sampler->step(m_trace.head().window == Window::Open);
    }

    /// Addresses are resolved now and here, so that the trace reads the same on a machine that lacks the program.
    void complete()
    {
        const auto& head = m_trace.head();
        Recorded recorded;
        try {
            recorded = recordedIn(m_path, m_binaries);
            if (recorded.processes.empty() && head.stop == Stop::No)
                m_trace.note(NoteKind::Remark, {},
                             m_injection.obstacle.empty() ? whyNothingWasRecorded(m_program, head.loads)
                                                          : m_injection.obstacle);
        } catch (const InputError&) {
            // The program has removed or replaced its own trace. Whoever reads it next will say so.
        }
        for (const auto& [number, process] : recorded.processes)
            if (!process.exited && isRunning(static_cast<std::int64_t>(process.pid)))
                m_trace.note(NoteKind::StillAlive, {number});
        for (const auto& [key, frames] : recorded.places)
            for (const auto& frame : frames)
                m_trace.note(NoteKind::Place, {key.first, key.second, frame.line}, frame.stored());
        for (const auto& [kernel, setup, remark, json, brief] :
             m_capture ? m_capture->finish(m_path, recorded.modules) : std::vector<CapturedKernel>())
            if (m_request.explain)
                m_trace.note(NoteKind::Captured, {}, kernel + '\0' + setup + '\0' + remark);
            else
                std::fprintf(stderr, "clscope: %s\n", oneLine(remark).c_str());
        const bool hasSamples = m_sampler && !recorded.processes.empty();
        if (hasSamples)
            m_sampler->write(std::bind_front(&OpenTrace::note, &m_trace));
        m_sampler.reset(); // until now, our own new threads would inherit its events
        if (hasSamples && recorded.usesACpu) {
            const auto [plain, sampled] = measureWaking();
            m_trace.note(NoteKind::Waking, {plain, sampled});
        }
        m_trace.finish(recorded.census);
    }

    const Request& m_request;
    std::string m_program;
    std::string m_path;
    Injection m_injection;
    std::unique_ptr<Capture> m_capture;
    OpenTrace m_trace;
    Binaries m_binaries;
    std::optional<HostSampler> m_sampler;
};

} // namespace

Ending record(const Request& request, const std::function<void()>& completed)
{
    return Session(request).run(completed);
}

} // namespace clscope::trace::start
