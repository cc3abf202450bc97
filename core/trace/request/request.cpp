#include "trace/request/request.h"

#include "model/catalogue.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"
#include "trace/read/trace_file.h"
#include "trace/request/head_field.h"

namespace clscope::trace {
namespace {

constexpr Bytes smallestSizeLimit = 64 * KiB;

} // namespace

WantedLaunch parseCapture(std::string_view text)
{
    const auto parts = split(text, ':');
    const std::string kernel(trimmed(parts.front()));
    if (parts.size() > 2 || !isIdentifier(kernel) || kernel.size() > 200)
        throw InputError(formatted(
            "\"{}\" is not a launch. Write the kernel's name, or blur:3 for the third launch of blur.", oneLine(text)));
    const ParameterInfo number{.name = "The number of the launch", .least = 1, .most = 1e12};
    return {kernel, parts.size() == 2 ? static_cast<std::uint64_t>(parseParameter(number, parts[1])) : 0};
}

Bytes parseSizeLimit(std::string_view text)
{
    const Bytes limit = parseSize(text);
    if (limit < smallestSizeLimit || limit > largestTraceFile)
        throw InputError(formatted("--max-size takes from {} to {}.", formatBytes(smallestSizeLimit),
                                   formatBytes(largestTraceFile)));
    return limit;
}

Time parseTime(std::string_view text)
{
    static constexpr std::pair<std::string_view, double> units[]{
        {"", 1e9}, {"s", 1e9},    {"sec", 1e9}, {"ms", 1e6},   {"us", 1e3},      {"µs", 1e3},      {"μs", 1e3},
        {"ns", 1}, {"min", 60e9}, {"m", 60e9},  {"h", 3600e9}, {"seconds", 1e9}, {"minutes", 60e9}};
    const auto typed = lowered(trimmed(text));
    const auto digits = typed.find_last_of("0123456789.") + 1;
    const auto* unit =
        findBy(units, &std::pair<std::string_view, double>::first, trimmed(std::string_view(typed).substr(digits)));
    const double time = unit && digits > 0 ? parseNumber(typed.substr(0, digits), "A time") * unit->second : -1;
    if (time < 0)
        throw InputError(formatted("\"{}\" is not a time since the program's start. Write 1.5s, 200ms, 50us or 2min.",
                                   oneLine(text)));
    return static_cast<Time>(std::min(time, static_cast<double>(never)));
}

void askForWindow(const std::string& file, Window window)
{
    storeInHead(file, offsetof(FileHead, wantedWindow), window);
}

Strings argumentsFor(const Request& request)
{
    Strings arguments{"-o", request.file, "--max-size", std::to_string(request.sizeLimit), "--as-named"};
    for (const auto& [flag, timing, help] : timingFlags)
        if (timing == request.timing)
            arguments.emplace_back(flag);
    if (!request.capture.empty())
        append(arguments, {"--capture", request.capture});
    if (!request.captureTo.empty())
        append(arguments, {"--capture-to", request.captureTo});
    if (request.explain)
        arguments.emplace_back("--explain");
    for (const auto& [flag, time] : {std::pair{"--delay", request.delay}, {"--duration", request.duration}})
        if (time > 0)
            append(arguments, {flag, formatted("{}ns", time)});
    if (!request.samplesHost)
        arguments.emplace_back("--no-host-samples");
    if (request.quiet)
        arguments.emplace_back("--quiet");
    arguments.emplace_back("--");
    append(arguments, request.command);
    return arguments;
}

} // namespace clscope::trace
