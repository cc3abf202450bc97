#include "engine_trace.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "recording_flags.h"
#include "system/file_formats.h"
#include "trace/read/reader.h"
#include "trace/request/file_names.h"
#include "trace/start/session.h"
#include "trace/views/profile.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <unistd.h>

namespace clscope {

namespace {

void printSummary(const std::string& file)
try {
    std::fprintf(stderr, "\n%s\nThe trace is in %s.\n",
                 plainText(briefOf(profileOf(file, trace::readTrace(file)))).c_str(), oneLine(file).c_str());
} catch (const InputError& error) {
    std::fprintf(stderr, "clscope: %s\n", error.what());
}

} // namespace

int traceAsEngine(const Strings& arguments)
{
    int status = launch_status::cannotStart;
    try {
        trace::Request request;
        CLI::App parser("Records a program, where there is no clscope.", "clscope-engine trace");
        parser.prefix_command()->add_option("-o,--output", request.file, "The .cltrace file")->type_name("FILE");
        parser.add_flag("--quiet", request.quiet, "Print no summary");
        bool asNamed = false;
        parser.add_flag("--as-named", asNamed, "Fill in no {rank}, {host} or {pid}, and add no number to the name");
        addRecordingFlags(parser, request);
        const auto dashes = std::ranges::find(arguments, "--");
        try {
            parser.parse(Strings(std::make_reverse_iterator(dashes), arguments.rend()));
        } catch (const CLI::ParseError& error) {
            return parser.exit(error) == 0 ? 0 : status;
        }
        request.command = tracedCommand(
            parser, dashes == arguments.end() ? std::nullopt : std::optional(Strings(dashes + 1, arguments.end())));
        if (request.file.empty())
            request.file = formatted("clscope-{}.cltrace", ::getpid());
        formatOf(request.file, {FileFormat::Trace});
        if (!asNamed)
            takeOwnNames(request);
        status = endLike(trace::start::record(request, [&] {
            if (!request.quiet)
                printSummary(request.file);
        }));
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "clscope: %s\n", error.what());
        if (const auto* launch = dynamic_cast<const LaunchError*>(&error))
            status = launch->status;
    }
    return status;
}

} // namespace clscope
