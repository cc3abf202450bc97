// An explanation for people: its errors, its verdict, its causes, and the source with each line's counts.
#include "kernel/explain/explanation.h"

#include "model/formatted.h"

#include <cmath>

namespace clscope::explain {
namespace {

constexpr std::size_t barWidth = 8;
/// A longer listing keeps to the lines that matter.
constexpr std::size_t mostLinesListed = 80;

std::string capitalised(std::string text)
{
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

std::string sidesOf(const std::vector<std::uint64_t>& sides)
{
    return join(mapped(sides, [](std::uint64_t side) { return std::to_string(side); }), "×");
}

/// "67.1 M"
std::string amountOf(double count)
{
    const int step = std::clamp(static_cast<int>(std::log10(std::max(count, 1.0)) / 3), 0, 4);
    return formatted("{:.3g}{}", count / std::pow(1000, step),
                     std::array{"", " k", " M", " G", " T"}[static_cast<std::size_t>(step)]);
}

std::string accessText(const Access& access, const Subject& subject)
{
    auto text =
        formatted("{} {} {}", nameOf(access.kind), access.buffer, formatBytes(static_cast<Bytes>(access.bytes)));
    const double items = subject.counts.groupItems() * static_cast<double>(subject.counts.groups);
    if (subject.architecture.isCpu)
        return text +
               (access.sectors > 0 ? formatted(", {:.3g} cache lines a work-item", access.newBursts / items) : "");
    if (access.kind == AccessKind::Atomic)
        return text + formatted(", {:.3g} turns", access.passes / access.requests);
    if (access.space == Space::Local)
        return text + (access.passes > 1.05 * access.leastPasses
                           ? formatted(", {:.3g}-way conflict", access.passes / access.leastPasses)
                           : "");
    return text + (access.space == Space::Private ? " (private)"
                                                  : formatted(", {:.3g} sector{}", access.sectors / access.requests,
                                                              access.sectors > 1.005 * access.requests ? "s" : ""));
}

std::string listingOf(const Explanation& explanation, double leastShare, unsigned linesAround)
{
    std::set<unsigned> marked;
    for (const auto& [line, share] : explanation.shares)
        if (share >= leastShare)
            marked.insert(line);
    for (const auto& error : explanation.subject.counts.errors)
        marked.insert(error.line);
    std::string text;
    const SourceLine* last = nullptr;
    for (unsigned line = 1; line < explanation.source.size(); ++line) {
        const auto& place = explanation.source[line];
        const auto next = marked.lower_bound(line - std::min(line, linesAround));
        if (place.number == 0 || next == marked.end() || (line > *marked.rbegin() && trimmed(place.text).empty()) ||
            *next > line + linesAround)
            continue;
        if (last && (last->file != place.file || (linesAround > 0 && last->number + 1 != place.number)))
            text += "\n";
        if (last ? last->file != place.file : !place.file.empty())
            text += (place.file.empty() ? split(explanation.subject.setup.file, '/').back() : place.file) + ":\n";
        last = &place;
        const double share = explanation.shares.contains(line) ? explanation.shares.at(line) : 0;
        std::string bar;
        for (std::size_t i = 0; i < barWidth; ++i)
            bar += share * barWidth > static_cast<double>(i) + 0.5 ? "█" : " ";
        const bool hasError = findBy(explanation.subject.counts.errors, &KernelError::line, line);
        text += formatted("{:>4} {} {:>4}{} {}\n", share >= 0.005 ? formatted("{:.0f}%", 100 * share) : "", bar,
                          place.number, hasError ? "!" : " ", oneLine(replaced(place.text, "\t", "    ")));
        if (const auto counts = annotationOf(explanation, line); !counts.empty())
            text += std::string(barWidth + 14, ' ') + "↳ " + counts + '\n';
    }
    return text.substr(0, text.rfind('\n'));
}

Document openingOf(const Explanation& explanation)
{
    Document document;
    for (const auto& error : explanation.subject.counts.errors)
        document.emplace_back(Paragraph{headlineOf(explanation, error) + ". " + explanation.textOf(error), true});
    std::ranges::copy(verdictOf(explanation), std::back_inserter(document));
    for (std::size_t rank = 0; const auto& finding : explanation.findings)
        if (!finding.minor) {
            document.emplace_back(Heading{2, formatted("{}. {}", ++rank, headlineOf(explanation, finding))});
            append(document, detailsOf(explanation, finding));
        }
    return document;
}

void addMinorFindings(Document& document, const Explanation& explanation)
{
    Strings minor;
    for (const auto& finding : explanation.findings)
        if (finding.minor)
            minor.push_back(formatted("{} ({}): {}", codeOf(finding.cause), explanation.lineAt(finding.line).label(),
                                      finding.text));
    if (!minor.empty())
        document.emplace_back(Heading{2, "Seen, with little more to gain"});
    for (const auto& text : minor)
        document.emplace_back(Paragraph{text});
}

std::string resourcesText(const Explanation& explanation)
{
    const auto& resources = explanation.subject.resources;
    Strings parts;
    if (resources.registers)
        parts.push_back(formatted("{} registers", *resources.registers));
    for (const auto& [bytes, what] : {std::pair{resources.spilledBytes, "spilled"},
                                      {resources.privateBytes, "of private memory"},
                                      {resources.localBytes, "of local memory"}})
        if (bytes >= 4) // NVIDIA reports a byte of local memory for any kernel
            parts.push_back(formatBytes(static_cast<Bytes>(*bytes)) + " " + what);
    if (resources.isVectorised)
        parts.emplace_back(*resources.isVectorised ? "vectorised code" : "no vectorised loop");
    auto text = parts.empty() ? "" : "The driver reports " + sentenceList(parts) + ". ";
    if (explanation.subject.counts.problem.empty() && !explanation.subject.architecture.isCpu)
        text += formatted("Occupancy is {:.0f}%{}.", 100 * explanation.occupancy.share,
                          resources.registers ? "" : " at most, for its registers are not known");
    return std::string(trimmed(text));
}

void addLimits(Document& document, const Explanation& explanation)
{
    Table table{{"Limit", "Estimated time"}};
    for (const auto& [limit, seconds] : explanation.limits)
        if (20 * seconds > explanation.limits.front().second)
            table.rows.push_back({capitalised(titleOf(limit)), formatSeconds(seconds)});
    append(document, {Heading{2, "Limits"}, table});
    const auto& roofline = explanation.roofline;
    if (!roofline)
        return;
    document.emplace_back(Paragraph{
        formatted("Roofline: {} operations for each byte of memory, at {} GFLOP/s, which is {:.0f}% of the roof there.",
                  formatNumber(roofline->intensity), formatNumber(roofline->flops / 1e9),
                  100 * roofline->flops / roofline->roof)});
    if (const auto& run = explanation.rooflineRun) {
        auto figure =
            figureOf({run}, findBy(run->catalogue, &ExperimentInfo::role, role::roofline)->id, {.logarithmic = true});
        figure.markers = {{roofline->intensity, roofline->flops / 1e9, explanation.subject.setup.kernel}};
        document.emplace_back(figure);
    }
}

} // namespace

std::string annotationOf(const Explanation& explanation, unsigned line)
{
    const auto& subject = explanation.subject;
    Strings parts;
    for (const auto& access : subject.counts.accesses)
        if (access.line == line)
            parts.push_back(accessText(access, subject));
    const Totals totals(subject.counts, line);
    for (const auto& [type, count] : totals.operations)
        if (count > 0)
            parts.push_back(amountOf(count) + " " + type);
    if (!parts.empty() && totals.activeLanes < 0.95 * subject.architecture.lanes)
        parts.push_back(formatted("{:.3g} of {} lanes", totals.activeLanes, subject.architecture.lanes));
    return oneLine(join(parts, " · "));
}

std::string headlineOf(const Explanation& explanation, const Finding& finding, bool withCode)
{
    Strings asides;
    if (withCode)
        asides.emplace_back(codeOf(finding.cause));
    if (finding.speedup)
        asides.push_back(formatted("about {:.{}f}× as fast once fixed{}", *finding.speedup,
                                   *finding.speedup < 10 ? 1 : 0, finding.isMasked ? ", after the fixes above" : ""));
    return formatted("{}: {}{}", capitalised(explanation.lineAt(finding.line).label()), finding.title,
                     asides.empty() ? "" : " (" + join(asides, "; ") + ")");
}

std::string headlineOf(const Explanation& explanation, const KernelError& error, bool withCode)
{
    const auto* title = error.code == "race"            ? "Work-items race for the same memory"
                        : error.code == "out-of-bounds" ? "An access is out of bounds"
                        : error.code == "uninitialised" ? "A value is used before it is set"
                                                        : "Not all work-items reach a barrier";
    return formatted("{}: {}{}", capitalised(explanation.lineAt(error.line).label()), title,
                     withCode ? " (error: " + error.code + ")" : "");
}

std::vector<Paragraph> verdictOf(const Explanation& explanation)
{
    const auto& [subject, counts] = std::tie(explanation.subject, explanation.subject.counts);
    const auto launch = counts.global.empty() ? ""
                                              : formatted(" for {} work-items in groups of {}", sidesOf(counts.global),
                                                          sidesOf(counts.group));
    auto verdict = subject.change;
    if (!subject.refitted.empty())
        verdict.insert(verdict.begin(), {subject.refitted, true});
    if (!subject.timingProblem.empty())
        verdict.push_back({"It could not be timed: " + oneLine(subject.timingProblem) + ".", true});
    if (subject.seconds || explanation.modelSeconds)
        verdict.push_back({subject.seconds ? formatted("It takes {}{}.", formatSeconds(*subject.seconds), launch)
                                           : formatted("It would take about {}{}.",
                                                       formatSeconds(*explanation.modelSeconds), launch)});
    verdict.push_back({explanation.verdict, !counts.problem.empty()});
    return verdict;
}

Document detailsOf(const Explanation& explanation, const Finding& finding)
{
    constexpr std::size_t mostNamed = 6;
    auto others = mapped(finding.otherLines, [&](unsigned line) { return explanation.lineAt(line).label(); });
    if (others.size() > mostNamed) {
        others.resize(mostNamed - 1);
        others.push_back(formatted("{} more", finding.otherLines.size() - others.size()));
    }
    return {Paragraph{finding.text + (others.empty() ? "" : " Also on " + sentenceList(others) + ".")},
            Paragraph{finding.fix}};
}

Document documentOf(const Explanation& explanation)
{
    const auto& subject = explanation.subject;
    Document document{Heading{1, formatted("{} on {}", subject.setup.kernel, subject.device)}};
    append(document, openingOf(explanation));
    addMinorFindings(document, explanation);
    if (const auto listing = listingOf(explanation, explanation.shares.size() < mostLinesListed / 2 ? 0 : 0.01, 2);
        !listing.empty())
        append(document, {Heading{2, "Source, with each line's share of the time"}, Code{listing}});
    append(document, backgroundOf(explanation));
    return document;
}

Document briefOf(const Explanation& explanation)
{
    auto document = openingOf(explanation);
    if (const auto listing = listingOf(explanation, 0.1, 0); !listing.empty())
        append(document, {Heading{2, "The lines with the largest shares of the time"}, Code{listing}});
    return document;
}

Document backgroundOf(const Explanation& explanation)
{
    const auto& [subject, counts] = std::tie(explanation.subject, explanation.subject.counts);
    Document document;
    if (explanation.modelSeconds)
        addLimits(document, explanation);
    auto notes = explanation.notes;
    if (const auto text = resourcesText(explanation); !text.empty())
        notes.insert(notes.begin(), text);
    if (counts.simulatedGroups > 0)
        notes.push_back(counts.simulatedGroups == counts.groups
                            ? "Every work-group was simulated, and checked for errors on these inputs."
                            : formatted("{} of {} work-groups were simulated, and only those were checked for errors.",
                                        counts.simulatedGroups, formatNumber(static_cast<double>(counts.groups))));
    if (counts.loopsWereCut)
        notes.emplace_back("Long loops were counted from some of their turns, and nothing after that was checked.");
    if (!subject.architecture.isTried)
        notes.push_back(formatted("The model of this GPU ({} lanes, cache lines of {} bytes, {} banks) is untried: it "
                                  "has not been held against the hardware.",
                                  subject.architecture.lanes, subject.architecture.line, subject.architecture.banks));
    if (!notes.empty())
        document.emplace_back(Heading{2, "About these figures"});
    for (const auto& note : notes)
        document.emplace_back(Paragraph{note});
    return document;
}

} // namespace clscope::explain
