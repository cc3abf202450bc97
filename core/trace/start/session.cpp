#include "trace/start/session.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/host.h"
#include "trace/format/capture.h"
#include "trace/read/trace_file.h"
#include "trace/start/capture.h"
#include "trace/start/injection.h"
#include "trace/start/open_trace.h"
#include "trace/start/source_lines.h"

#include <csignal>
#include <cstring>
#include <filesystem>

namespace clscope::trace::start {
namespace {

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
            process.exited |= note == NoteKind::Exit;
            if (note == NoteKind::Process)
                process.pid = words[0];
            else if (note == NoteKind::Module)
                process.modules.push_back({words[0], words[1], words[2], text});
            else if (note == NoteKind::Site && text.size() == siteFrames * sizeof(Word))
                std::memcpy(process.sites.try_emplace(words[0], siteFrames).first->second.data(), text.data(),
                            text.size());
        }
    }
    return processes;
}

/// Addresses are resolved now and here, so that the trace reads the same on a machine that lacks the program.
void noteLinesAndSurvivors(OpenTrace& trace, const std::map<Word, Recorded>& processes)
{
    SourceLines lines;
    for (const auto& [number, process] : processes) {
        if (!process.exited && isRunning(static_cast<std::int64_t>(process.pid)))
            trace.note(NoteKind::StillAlive, {number});
        for (const auto& [site, frames] : process.sites) {
            const auto found = lines.of(frames, process.modules);
            trace.note(NoteKind::SourceLine, {number, site, found.line},
                       found.file + '\0' + found.function + '\0' + found.module + '\0' +
                           (found.callers.empty() ? "" : found.callers.begin()->first));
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
    if (request.explain || !request.capture.empty())
        variables[captureVariable] = capture.emplace(request).recordersFolder();
    OpenTrace trace(path, request);
    trace.note(NoteKind::Launched, {}, describeHost().name + '\0' + join(request.command, {"\0", 1}) + '\0');

    trace.note(NoteKind::Functions, {}, functionTable());
    std::error_code unknown;
    trace.note(NoteKind::Folder, {}, std::filesystem::current_path(unknown).string());
    trace.head().start = now();
    const auto ending = runInForeground({request.command, variables, -1, [&](int pid) {
                                             trace.head().pid = static_cast<std::uint32_t>(pid);
                                             trace.commit();
                                         }});
    trace.end(ending);
    std::signal(SIGXFSZ, SIG_IGN); // the program's status must come through, even if no more can be written
    Strings modules;
    try {
        const auto processes = processesIn(path);
        for (const auto& [number, process] : processes)
            append(modules, mapped(process.modules, &LoadedModule::path));
        noteLinesAndSurvivors(trace, processes);
        if (processes.empty() && trace.head().stop == Stop::No)
            trace.note(NoteKind::Remark, {}, whyNothingWasRecorded(program, trace.head().loads));
    } catch (const InputError&) {
        // The program has removed or replaced its own trace. Whoever reads it next will say so.
    }
    for (const auto& [kernel, setup, remark, json, brief] :
         capture ? capture->finish(path, modules) : std::vector<CapturedKernel>())
        if (request.explain)
            trace.note(NoteKind::Captured, {}, kernel + '\0' + setup + '\0' + remark);
        else
            std::fprintf(stderr, "clscope: %s\n", oneLine(remark).c_str());
    return ending;
}

} // namespace clscope::trace::start
