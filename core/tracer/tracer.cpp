#include "tracer/tracer.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/host.h"
#include "trace/format/capture.h"
#include "trace/trace_file.h"
#include "tracer/capture.h"
#include "tracer/injection.h"
#include "tracer/open_trace.h"
#include "tracer/places.h"

#include <csignal>
#include <cstring>
#include <filesystem>

namespace clscope::tracer {
namespace {

using namespace trace;

struct Recorded {
    Word pid = 0;
    bool exited = false;
    std::vector<LoadedModule> modules;
    std::map<Word, std::vector<Word>> sites;
};

std::map<Word, Recorded> processesIn(const std::string& path)
{
    std::map<Word, Recorded> processes;
    TraceFile file(path);
    for (auto& blocks : file.threads()) {
        if (blocks.front().head.process == 0)
            continue;
        auto& process = processes[blocks.front().head.process];
        for (RecordStream stream(file, std::move(blocks)); !stream.atEnd();) {
            if (!stream.atNote()) {
                stream.skip();
                continue;
            }
            const auto [note, words, text] = stream.takeNote();
            process.exited |= note == Note::Exit;
            if (note == Note::Process)
                process.pid = words[0];
            else if (note == Note::Module)
                process.modules.push_back({words[0], words[1], words[2], text});
            else if (note == Note::Site && text.size() == siteFrames * sizeof(Word))
                std::memcpy(process.sites.try_emplace(words[0], siteFrames).first->second.data(), text.data(),
                            text.size());
        }
    }
    return processes;
}

/// Addresses are resolved now and here, so that the trace reads the same on a machine that lacks the program.
void notePlacesAndSurvivors(OpenTrace& trace, const std::map<Word, Recorded>& processes)
{
    Places places;
    for (const auto& [number, process] : processes) {
        if (!process.exited && isRunning(static_cast<std::int64_t>(process.pid)))
            trace.note(Note::StillAlive, {number});
        for (const auto& [site, frames] : process.sites) {
            const auto place = places.of(frames, process.modules);
            trace.note(Note::Place, {number, site, place.line},
                       place.file + '\0' + place.function + '\0' + place.module + '\0' +
                           (place.callers.empty() ? "" : place.callers.begin()->first));
        }
    }
}

} // namespace

Ending record(const Request& request)
{
    const auto program = findProgram(request.command.front());
    const auto path = std::filesystem::absolute(request.file).string();
    auto variables = injectionFor(program, path);
    std::optional<Capture> capture;
    if (!request.capture.empty())
        variables[captureVariable] = capture.emplace(request).recordersFolder();
    OpenTrace trace(path, request);
    trace.note(Note::Launched, {}, describeHost().name + '\0' + join(request.command, {"\0", 1}) + '\0');

    std::error_code unknown;
    trace.note(Note::Folder, {}, std::filesystem::current_path(unknown).string());
    trace.head().start = now();
    const auto ending = runInForeground({request.command, variables, -1, [&](int pid) {
                                             trace.head().pid = static_cast<std::uint32_t>(pid);
                                             trace.commit();
                                         }});
    trace.end(ending);
    std::signal(SIGXFSZ, SIG_IGN); // the program's status must come through, even if no more can be written
    try {
        const auto processes = processesIn(path);
        notePlacesAndSurvivors(trace, processes);
        if (processes.empty() && trace.head().stop == Stop::No)
            trace.note(Note::Remark, {}, whyNothingWasRecorded(program, trace.head().loads));
    } catch (const InputError&) {
        // The program has removed or replaced its own trace. Whoever reads it next will say so.
    }
    if (capture)
        std::fprintf(stderr, "clscope: %s\n", capture->finish().c_str());
    return ending;
}

} // namespace clscope::tracer
