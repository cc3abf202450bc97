// The flags that say how to record a program. Both clscope trace and clscope-engine trace take them.
#pragma once

#include "model/errors.h"
#include "trace/request/request.h"

#include <CLI/App.hpp>

namespace clscope {

inline void addRecordingFlags(CLI::App& parser, trace::Request& request)
{
    std::vector<CLI::Option*> timings;
    for (const auto& one : trace::timingFlags) {
        auto* flag = parser.add_flag_callback(one.flag, [&] { request.timing = one.timing; }, one.help);
        for (auto* other : timings)
            flag->excludes(other);
        timings.push_back(flag);
    }
    parser
        .add_option_function<std::string>(
            "--max-size", [&](const std::string& text) { request.sizeLimit = trace::parseSizeLimit(text); },
            "End the recording at this size (2GiB)")
        ->type_name("SIZE");
    for (const auto& [flag, time, help] :
         {std::tuple{"--delay", &request.delay, "Begin the recording this long after the program starts"},
          {"--duration", &request.duration, "End the recording after this long, and let the program run on"}})
        parser
            .add_option_function<std::string>(
                flag,
                [time = time, &request](const std::string& text) {
                    if ((*time = trace::parseTime(text)) == 0 && time == &request.duration)
                        throw InputError("--duration must be more than 0.");
                },
                help)
            ->type_name("TIME");
    parser.add_flag_callback(
        "--no-host-samples", [&] { request.samplesHost = false; }, "Do not sample the program's threads");
    parser.add_flag("--explain", request.explain,
                    "Capture a typical launch of each kernel that matters, and say why it is slow");
    parser
        .add_option("--capture", request.capture,
                    "Save a typical launch of a kernel, or its Nth, of up to 1 GiB, for clscope kernel")
        ->type_name("KERNEL[:N]");
    parser
        .add_option("--capture-to", request.captureTo,
                    "Where to save it (KERNEL-capture; with --explain, beside the history)")
        ->type_name("FOLDER");
}

/// What the parser left over, and then what followed "--", which no parser may touch. Throws InputError.
inline Strings tracedCommand(const CLI::App& parser, const std::optional<Strings>& afterDashes)
{
    if (parser.count("--capture-to") > parser.count("--capture") + parser.count("--explain"))
        throw InputError("--capture-to needs --capture or --explain.");
    auto command = parser.remaining();
    if (!command.empty() && command.front().starts_with('-'))
        throw InputError("trace has no option " + oneLine(command.front()) +
                         ". The program and its arguments follow --.");
    if (afterDashes && !command.empty())
        command.emplace_back("--");
    append(command, afterDashes.value_or(Strings()));
    if (command.empty())
        throw InputError("Name the program: clscope trace -- ./app ARGUMENTS");
    return command;
}

} // namespace clscope
