// A profile as a document, and as a spreadsheet.
#include "trace/views/profile.h"

#include "model/opencl_errors.h"
#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

constexpr std::size_t briefRows = 5;
constexpr std::size_t briefSnippets = 2;
constexpr std::size_t everyRow = SIZE_MAX;

std::string timeText(const Row& row, const std::optional<double>& seconds)
{
    return !seconds ? "unknown" : (row.estimated ? "~" : "") + formatSeconds(*seconds);
}

/// The columns that every table has, after the row's name.
Strings timeCells(const Row& row)
{
    const auto untimed = row.count - row.times.count();
    return {row.name, countText(row.count),
            timeText(row, row.seconds()) + (untimed && row.seconds() ? formatted(" for {}", row.times.count()) : ""),
            timeText(row, row.times.quantile(0.5)), timeText(row, row.times.quantile(1))};
}

template <class Kind, class More>
void addTable(Document& document, const char* title, Strings header, const std::vector<Kind>& rows, std::size_t most,
              More more)
{
    if (rows.empty())
        return;
    Table table{std::move(header)};
    for (const auto& row : std::span(rows).first(std::min(most, rows.size())))
        append(table.rows.emplace_back(timeCells(row)), more(row));
    append(document,
           {Heading{2, rows.size() > most ? formatted("{} (the longest {} of {})", title, most, rows.size()) : title},
            table});
}

/// Their command lines are in the file, and may hold what is not to be shared.
void addProcesses(Document& document, const Trace& trace, std::size_t most)
{
    Strings commands;
    for (const auto& process : trace.processes)
        if (const auto command = join(mapped(process.command, shellQuoted), " ");
            process.command != trace.command && commands.size() < 1000)
            addOnce(commands, oneLine(command));
    if (commands.empty())
        return;
    const auto further = commands.size() - std::min(commands.size(), std::max<std::size_t>(most, 20));
    commands.resize(commands.size() - further);
    append(document, {Heading{2, "Other command lines in this trace"},
                      Code{join(commands, "\n") + (further ? formatted("\nand {} more", further) : "")}});
}

void addTables(Document& document, const Profile& profile, std::size_t most)
{
    const auto& trace = *profile.trace;
    const auto& summary = profile.summary;
    append(document, phasesDocument(profile, most));
    append(document, criticalPathDocument(profile, most));
    addTable(document, "Kernels", {"Kernel", "Launches", "Time", "Median", "Longest", "Usual work size"},
             summary.kernels, most, [&](const KernelRow& row) {
                 return Strings{row.commonestWork == none ? "in a command buffer"
                                                          : trace.detailsOf(trace.works[row.commonestWork])};
             });
    addTable(document, "Transfers", {"Route", "Count", "Cost", "Median", "Longest", "Bytes"}, summary.transfers, most,
             [](const TransferRow& row) { return Strings{formatBytes(row.bytes)}; });
    addTable(document, "Calls", {"Function", "Calls", "Time", "Median", "Longest", "Errors"}, summary.calls, most,
             [](const CallRow& row) { return Strings{row.errors ? countText(row.errors) : ""}; });
    append(document, hostDocument(profile, most));
    addProcesses(document, trace, most);
}

Document openingOf(const Profile& profile, std::size_t snippets)
{
    const auto& summary = profile.summary;
    const auto command = commandOf(*profile.trace);
    Document document{Heading{1, "Trace of " + (command.size() > 100
                                                    ? command.substr(0, command.rfind(' ', 100)).substr(0, 200) + " …"
                                                    : command)},
                      Paragraph{headlineOf(profile)}};
    Strings parts;
    for (std::size_t i = 0; i < activityCount && !profile.trace->calls.empty() && summary.span.length() > 0; ++i)
        parts.push_back(formatted("{} {:.0f}%", nameOf(static_cast<Activity>(i)),
                                  100 * static_cast<double>(summary.breakdown[i]) /
                                      static_cast<double>(std::max<Time>(1, summary.span.length()))));
    if (!parts.empty())
        document.push_back(Paragraph{"Where the time went: " + join(parts) + "."});
    for (const auto& caveat : caveatsOf(profile))
        document.push_back(Paragraph{caveat, true});

    std::size_t number = 0;
    for (const auto& finding : profile.findings) {
        append(document, {Heading{2, formatted("{}. {} [{}]", ++number, finding.title, finding.code)},
                          Paragraph{savingText(finding) + (isAtStartUp(profile, finding) ? ", at start-up." : ".")},
                          Paragraph{finding.text}, Paragraph{finding.fix}});
        if (number <= snippets && !finding.snippet.empty())
            document.push_back(Code{finding.snippet});
        if (const auto stack = profile.trace->stacks.linesOf(finding.stack); snippets == everyRow && stack.size() > 1)
            document.push_back(Paragraph{"Stack: " + join(stack, " ← ")});
    }
    if (const auto verdict = verdictOf(profile); !verdict.empty()) {
        document.push_back(Heading{2, profile.findings.empty() ? "Findings" : "Verdict"});
        for (const auto& line : verdict)
            document.push_back(Paragraph{line});
    }
    append(document, explanationsOf(*profile.trace));
    return document;
}

std::string resultText(const Call& call)
{
    return call.unfinished ? "unfinished" : call.result ? errorCodeName(call.result) : "ok";
}

void addBuilds(Document& document, const Profile& profile)
{
    const auto& trace = *profile.trace;
    Table table{{"Place", "Time", "Result", "Options"}};
    Document logs;
    for (const auto* build : profile.summary.builds) {
        const auto& call = trace.calls[build->call];
        table.rows.push_back({trace.sites[call.site].label(), formatSeconds(inSeconds(call.span().length())),
                              resultText(call), build->options});
        if (!build->log.empty())
            append(logs, {Heading{3, formatted("Log of build {}", table.rows.size())}, Code{build->log}});
    }
    if (!table.rows.empty())
        append(document, {Heading{2, "Builds"}, table});
    append(document, logs);
}

} // namespace

Document criticalPathDocument(const Profile& profile, std::size_t most)
{
    const auto& trace = *profile.trace;
    const auto whole = static_cast<double>(profile.summary.span.length());
    Table table{{"Part", "Place", "Time", "Share"}};
    for (const auto& part : profile.criticalPath) {
        const double share = static_cast<double>(part.time) / whole;
        if (table.rows.size() == most || share < 0.005)
            break;
        const auto place = part.site ? trace.sites[part.site].label() : "";
        table.rows.push_back({part.activity == Activity::Waiting ? "waiting, " + part.name : part.name,
                              part.activity != Activity::Host ? place
                              : part.site ? (part.name == recorderPart ? "after " : "before ") + place
                                          : "at the end",
                              formatSeconds(inSeconds(part.time)), formatted("{:.0f}%", 100 * share)});
    }
    return trace.calls.empty() || table.rows.empty() ? Document() : Document{Heading{2, "Critical path"}, table};
}

Document queuesDocument(const Profile& profile)
{
    constexpr std::size_t mostQueues = 32;
    struct Load {
        std::uint64_t commands = 0;
        Time busy = 0;
        Time until = 0;
    };
    const auto& trace = *profile.trace;
    const auto& span = profile.summary.span;
    std::vector<Load> loads(trace.queues.size());
    for (const auto& command : trace.commands) {
        auto& load = loads[static_cast<std::size_t>(command.queue)];
        load.commands += span.holds(command.start);
        load.busy += std::max<Time>(0, span.overlap({std::max<Time>(load.until, command.start), command.end}));
        load.until = std::max<Time>(load.until, command.end);
    }
    Table table{{"Queue", "Commands", "Busy", "Load"}};
    for (Index queue = 0; queue < loads.size() && table.rows.size() < mostQueues; ++queue)
        if (const auto& load = loads[queue]; load.commands > 0)
            table.rows.push_back({trace.queueName(queue), countText(load.commands), formatSeconds(inSeconds(load.busy)),
                                  formatted("{:.0f}%", 100 * inSeconds(load.busy) / inSeconds(span.length()))});
    return table.rows.empty() ? Document() : Document{Heading{2, "Queues"}, table};
}

Document explanationsOf(const Trace& trace)
{
    Document document;
    for (const auto& capture : trace.captures) {
        document.push_back(Heading{2, "Kernel " + capture.kernel});
        if (!capture.explanation.empty())
            document.push_back(Code{capture.brief});
        else if (!capture.brief.empty())
            document.push_back(Paragraph{capture.brief, true});
        document.push_back(Paragraph{capture.remark, capture.setup.empty()});
    }
    return document;
}

Document briefOf(const Profile& profile)
{
    auto document = openingOf(profile, briefSnippets);
    addTables(document, profile, briefRows);
    return document;
}

Document reportOf(const Profile& profile, const Document& pictures)
{
    const auto& trace = *profile.trace;
    auto document = openingOf(profile, everyRow);
    append(document, pictures);
    addTables(document, profile, everyRow);
    addBuilds(document, profile);
    Table facts{{}, {{"Host", trace.host}, {"Started", trace.started}}};
    for (const auto& device : trace.devices)
        facts.rows.push_back({"Device", formatted("{} · {}, driver {}", device.name, device.platform, device.driver)});
    append(document, {Heading{2, "Recording"}, facts, Code{commandOf(trace)}});
    return document;
}

Table spreadsheetOf(const Profile& profile)
{
    const auto& trace = *profile.trace;
    const auto number = [](const std::optional<double>& value) { return value ? formatted("{:.6g}", *value) : ""; };
    Table table{{"kind", "name", "count", "seconds", "median_seconds", "longest_seconds", "estimated", "bytes",
                 "errors", "saving_seconds", "where", "text"}};
    const auto add = [&](const char* kind, const Row& row, const std::string& bytes, const std::string& errors) {
        table.rows.push_back({kind, row.name, std::to_string(row.count), number(row.seconds()),
                              number(row.times.quantile(0.5)), number(row.times.quantile(1)),
                              std::to_string(row.estimated), bytes, errors});
    };
    for (const auto& finding : profile.findings)
        table.rows.push_back({"finding", finding.code, std::to_string(finding.count), "", "", "", "", "", "",
                              finding.saving ? number(finding.saving->seconds) : "", finding.where,
                              finding.text + " " + finding.fix});
    for (const auto& row : profile.summary.kernels)
        add("kernel", row, "", "");
    for (const auto& row : profile.summary.transfers)
        add("transfer", row, std::to_string(row.bytes), "");
    for (const auto& row : profile.summary.calls)
        add("call", row, "", std::to_string(row.errors));
    for (const auto& phase : profile.phases)
        table.rows.push_back({"phase", phase.span.name, std::to_string(phase.iterations),
                              number(inSeconds(phase.span.length())), number(inSeconds(phase.typical)),
                              number(inSeconds(phase.slowest.length()))});
    for (const auto& [stack, own, total] : functionsOf(trace.stacks, timesByStack(trace, {profile.summary.span})))
        if (own > 0)
            table.rows.push_back({"host function", trace.stacks.top(stack).name(), "", number(inSeconds(own)), "", "",
                                  "", "", "", "", placeOfFunction(trace.stacks.top(stack))});
    for (const auto* build : profile.summary.builds) {
        const auto& call = trace.calls[build->call];
        table.rows.push_back({"build", resultText(call), "1", number(inSeconds(call.span().length())), "", "", "", "",
                              "", "", trace.sites[call.site].label(), build->options});
    }
    for (auto& row : table.rows)
        row.resize(table.header.size());
    return table;
}

} // namespace clscope::trace
