// trace and summary.
#include "commands/traces.h"

#include "commands/explaining.h"
#include "commands/measuring.h"
#include "model/errors.h"
#include "model/selection.h"
#include "recording_flags.h"
#include "runs/history.h"
#include "runs/pricing.h"
#include "runs/remote.h"
#include "system/child.h"
#include "system/files.h"
#include "trace/request/file_names.h"
#include "trace/request/series.h"
#include "trace/symbols/places.h"
#include "ui/reports/trace_exports.h"

#include <CLI/Validators.hpp>

#include <csignal>
#include <filesystem>
#include <thread>

namespace clscope {
namespace {

struct TraceOptions {
    trace::Request request{.quiet = true};
    Whereabouts where;
    TraceReading reading;
    Strings outputs;
    Strings files;                        ///< to summarise
    std::optional<RunningProgram> engine; ///< if the program has run on past its window
    std::optional<Ending> ending;
    std::string namedFile; ///< as the user gave it, if there are repeats
    Strings earlierFiles;  ///< of those
    int repeats = 1;
    bool json = false;
    bool measure = false;
};

/// The trace is recorded straight into its own file, so that nothing is lost if we are killed too.
void chooseFiles(trace::Request& request, Strings& outputs)
{
    for (const auto& path : outputs) {
        formatOf(path, traceFormats);
        checkWritable(trace::ownName(path));
    }
    if (const auto* own =
            findBy(outputs, [](const std::string& path) { return formatOf(path, traceFormats); }, FileFormat::Trace)) {
        std::erase(outputs, request.file = *own);
        trace::takeOwnNames(request);
    } else {
        request.file = newTracePath();
    }
    outputs = mapped(outputs, trace::ownName);
}

bool hasClosedWindow(const std::string& file)
try {
    const auto origin = trace::readOrigin(file);
    return origin.window == trace::Window::Closed && !origin.recording;
} catch (const InputError&) {
    return false;
}

void recordHere(TraceOptions& options)
{
    using namespace std::chrono_literals;
    const auto& file = options.request.file;
    findProgram(options.request.command.front());
    Strings command{localEnginePath(), "trace"};
    append(command, argumentsFor(options.request));
    // A status of 125 to 127 may be the program's own. Only a file that the engine has replaced tells that it ran.
    const auto before = fileIdentity(file);
    auto& engine = options.engine.emplace(Foreground{command});
    for (; options.request.duration > 0 && !engine.hasEnded(); std::this_thread::sleep_for(20ms))
        if (fileIdentity(file) != before && hasClosedWindow(file))
            return;
    options.ending = engine.wait();
    if (fileIdentity(file) == before)
        throw LaunchError(endLike(*options.ending), "");
}

void recordThere(TraceOptions& options)
{
    if (!options.where.discover(Discovery::Depth::Catalogue)->inventory().problem.empty())
        throw LaunchError(launch_status::cannotStart, "");
    options.ending = {traceOn(options.where.plan.host, options.request)};
}

/// As often as was asked, or until the program fails. That run is one of the repeats, unless the user ended it.
void recordAll(TraceOptions& options, void (*record)(TraceOptions&))
{
    auto& earlier = options.earlierFiles;
    for (record(options); options.repeats > 1 && options.ending->signal != SIGINT; record(options)) {
        if (!earlier.empty())
            trace::markAsRepeats(earlier.front(), options.request.file);
        if (options.ending->status != 0 || std::ssize(earlier) + 1 == options.repeats)
            return;
        earlier.push_back(options.request.file);
        Strings file;
        if (!options.namedFile.empty())
            file = {trace::numbered(options.namedFile, earlier.size() + 1)};
        chooseFiles(options.request, file);
    }
}

/// As with env and timeout, whatever keeps the program from starting is status 125.
void beforeTheProgram(const std::function<void()>& step)
try {
    step();
} catch (const LaunchError&) {
    throw;
} catch (const std::runtime_error& error) {
    throw LaunchError(launch_status::cannotStart, error.what());
}

void prepareTrace(TraceOptions& options)
{
    if (!options.request.capture.empty())
        trace::parseCapture(options.request.capture);
    auto& request = options.request;
    if (request.explain && request.captureTo.empty() && options.where.plan.host.empty())
        request.captureTo = newCapturePath();
    loadAll(options.reading.curves);
    for (auto& path : options.outputs)
        if (options.repeats > 1 && options.namedFile.empty() && formatOf(path, traceFormats) == FileFormat::Trace)
            path = trace::numbered(options.namedFile = path, 1);
    chooseFiles(request, options.outputs);
    if (options.where.plan.host.empty())
        recordAll(options, recordHere);
}

/// Whatever goes wrong from here on, the status is the program's.
int reportOnTrace(TraceOptions& options)
{
    std::signal(SIGPIPE, SIG_IGN);
    const auto& file = options.request.file;
    try {
        if (options.request.explain)
            explainCaptures(file, options.where);
    } catch (const std::runtime_error& error) {
        complain(error.what());
    } catch (const Interrupted&) {
        complain("Explaining was interrupted.");
    }
    try {
        const auto profile =
            options.reading.open({file}, options.outputs.empty() ? trace::Detail::Summary : trace::Detail::Full);
        for (const auto& path : options.outputs)
            try {
                saveProfile(path, profile);
            } catch (const std::runtime_error& error) {
                complain(error.what());
            }
        std::fprintf(stderr, "\n%s\nThe trace is in %s. `clscope FILE` shows its timeline.%s\n",
                     plainText(briefOf(profile)).c_str(), oneLine(file).c_str(),
                     options.ending ? "" : " The program runs on.");
        if (std::ssize(options.earlierFiles) + 1 < options.repeats)
            std::fprintf(stderr, "The repeats stopped at run %zu of %d, which failed.\n",
                         options.earlierFiles.size() + 1, options.repeats);
        if (!options.earlierFiles.empty())
            std::fprintf(stderr,
                         "The runs before it are in %s. `clscope compare --base FILES --new FILES` takes them all.\n",
                         oneLine(join(options.earlierFiles)).c_str());
    } catch (const InputError& error) {
        complain(error.what());
    }
    return endLike(options.ending ? *options.ending : options.engine->wait());
}

/// Measures what the findings ask for, device by device.
trace::Profile measuredProfile(const TraceOptions& options)
{
    const auto recorded = readTraces(options.files, trace::Detail::Summary, trace::placesSoFar);
    const auto scope = options.reading.scopeIn(*recorded);
    auto profile = profileOf(options.files.front(), recorded, {}, scope);
    Runs measured;
    while (measured.size() < recorded->devices.size() &&
           std::ranges::any_of(profile.pricing, &trace::Prices::lacksAny)) {
        const auto discovery = options.where.discover(Discovery::Depth::Devices);
        const auto& inventory = discovery->inventory();
        auto plan = *planForLackingPrices(*recorded, profile.pricing, inventory.devices());
        plan.host = options.where.plan.host;
        plan.drivers = options.where.plan.drivers;
        plan.timeoutSeconds = options.where.plan.timeoutSeconds;
        auto planned = planRun(plan, inventory.catalogue, inventory.devices());
        planned.title = "Prices for a trace";
        measured.push_back(carryOut(std::move(planned), *discovery).run);
        if (measured.back()->status != RunStatus::Complete)
            throw Interrupted();
        trace::Pricing pricing;
        for (const auto& run : measured)
            addCurves(pricing, *recorded, run, false);
        profile = profileOf(options.files.front(), recorded, pricing, scope);
    }
    return profile;
}

int summariseTrace(const TraceOptions& options)
{
    const auto profile = options.measure ? measuredProfile(options) : options.reading.open(options.files);
    print(options.json ? summaryJson(profile) : plainText(briefOf(profile)));
    return profile.trace->calls.empty() ? status::failed : status::fine;
}

Command traceCommand(CLI::App& app, const std::shared_ptr<TraceOptions>& options, const std::optional<Strings>& program)
{
    auto* parser = app.add_subcommand("trace", "Profile a program: clscope trace -- ./app ARGUMENTS")->prefix_command();
    addList(*parser, "-o,--output", options->outputs, "FILE", extensionList(traceFormats) + " (the history)");
    addRecordingFlags(*parser, options->request);
    parser->add_option("--repeat", options->repeats, "Run the program so many times, into app.1.cltrace and so on")
        ->check(CLI::Range(1, 1000))
        ->type_name("N")
        ->excludes("--duration")
        ->excludes("--capture")
        ->excludes("--explain");
    addList(*parser, "--with", options->reading.curves, "RESULTS",
            "Price the findings by these results (the history's)");
    parser->add_option("--host", options->where.plan.host, "Run the program on another machine, through ssh")
        ->type_name("SSH_HOST");
    parser->add_flag("--copy-engine", options->where.copyEngine,
                     "Copy the engine into your cache on that machine, if it has none");

    const auto prelude = [=] {
        beforeTheProgram([&] {
            options->request.command = tracedCommand(*parser, program);
            prepareTrace(*options);
        });
    };
    return {parser,
            [=] {
                if (!options->engine)
                    beforeTheProgram([&] { recordAll(*options, recordThere); });
                return reportOnTrace(*options);
            },
            prelude};
}

} // namespace

void TraceReading::addTo(CLI::App& parser)
{
    addList(parser, "--with", curves, "RESULTS", "Price a trace's findings by these results (the history's)");
    parser
        .add_option_function<std::string>(
            "--from", [this](const std::string& text) { span.from = trace::parseTime(text); },
            "Where in a trace to begin, such as 1.5s")
        ->type_name("TIME");
    parser
        .add_option_function<std::string>(
            "--to", [this](const std::string& text) { span.to = trace::parseTime(text); }, "Where to end")
        ->type_name("TIME");
    parser.add_option("--phase", phase, "Keep to one phase, such as \"loop 1\", or to a range that the program marks")
        ->type_name("NAME")
        ->excludes("--from")
        ->excludes("--to");
    parser.callback([this] {
        if (span.from >= span.to)
            throw InputError("--from must be earlier than --to.");
    });
}

trace::Scope TraceReading::scopeIn(const trace::Trace& trace) const
{
    return phase.empty() ? trace::Scope(span) : phaseNamed(trace, phase);
}

trace::Profile TraceReading::open(const Strings& files, trace::Detail detail) const
{
    const auto recorded = readTraces(files, detail, trace::placesSoFar);
    auto pricing = curves.empty() ? pricingFromHistory(*recorded) : trace::Pricing();
    for (const auto& run : loadAll(curves))
        addCurves(pricing, *recorded, run, true);
    return profileOf(files.front(), recorded, pricing, scopeIn(*recorded));
}

bool areTraces(const Strings& files)
{
    const auto traces = std::ranges::count_if(files, isTraceFile);
    if (traces > 0 && traces < std::ssize(files))
        throw InputError("Traces and results cannot be mixed here. --with prices a trace by results.");
    return traces > 0;
}

std::vector<Command> traceCommands(CLI::App& app, const std::optional<Strings>& program)
{
    const auto options = std::make_shared<TraceOptions>();
    const auto tracing = traceCommand(app, options, program);
    auto* summary = app.add_subcommand("summary", "Say where a traced program's time went, and what to change");
    summary->add_option("TRACE", options->files, "A .cltrace file; several are the ranks or hosts of one program")
        ->required();
    summary->add_flag("--json", options->json, "Print JSON");
    options->reading.addTo(*summary);
    summary->add_flag("--measure", options->measure, "Measure the curves that price the findings, in a few seconds")
        ->excludes("--with");
    options->where.addTo(*summary);
    return {tracing, {summary, [=] { return summariseTrace(*options); }}};
}

} // namespace clscope
