#include "trace/rules/wording.h"

#include "model/opencl_errors.h"
#include "trace/rules/whereabouts.h"

namespace clscope::trace {
namespace {

/// The functions that took most of a habit's time, each with its busiest lines.
std::string busiestText(const Stacks& stacks, const Habit& habit,
                        const std::function<Index(const Stacks&, Index)>& leaf)
{
    const auto percent = [&](Time time) { return 100 * inSeconds(time) / habit.all.seconds; };
    const auto isNamed = [&](const Strings& before, Time time) {
        return before.empty() || (before.size() < mostNamed && percent(time) > 5);
    };
    Strings names;
    for (const auto& function : functionsOf(stacks, habit.samples, leaf)) {
        if (!isNamed(names, function.own))
            break;
        const auto& busiest = stacks.top(function.stack);
        Strings lines;
        for (const auto& [time, stack] : linesOf(stacks, habit.samples, function, leaf))
            if (isNamed(lines, time))
                lines.push_back(formatted("{} with {:.0f}%", stacks.top(stack).label(), percent(time)));
        names.push_back(
            formatted("{:.0f}% in {}", percent(function.own),
                      lines.size() < 2 ? functionText(busiest) : formatted("{} ({})", busiest.name(), join(lines))));
    }
    return sentenceList(names);
}

std::string hostWorkText(const Trace& trace, const Habit& habit)
{
    const auto own = busiestText(trace.stacks, habit, &Stacks::shownPart);
    // A library's native code under Python, or in its headers, says more than the line that calls it.
    const auto leaves = busiestText(trace.stacks, habit, [](const Stacks& stacks, Index stack) {
        const auto leaf = leafOf(stacks, stack);
        if (stacks.authorOfTop(stack) == Author::Binding)
            return leaf;
        while (stack != leaf && stacks.top(leaf).module != pythonModule && isOfTheCompiler(stacks.top(stack)))
            stack = stacks.below(stack);
        return stack;
    });
    return formatted("While the device waits, the host {} for {}: {}.{} The saving is what halving that would give.",
                     habit.pattern == Pattern::HostComputes ? "computes" : "is held up by input or output",
                     formatSeconds(habit.relatedSeconds), own,
                     own == leaves ? "" : " By the innermost function, it is " + leaves + ".");
}

/// What else the saving of pinning allows for.
std::string besidePagedCopies(const Facts& facts, const Habit& habit)
{
    std::string text;
    if (habit.relatedBytes > 2 * habit.all.largest)
        text += formatted(" They reach {} of the host's memory in all, and the saving allows for pinning that much.",
                          formatBytes(habit.relatedBytes));
    double lost = 0;
    std::uint64_t slowed = 0;
    for (const auto& use : facts.graph.cacheUses)
        if (use.coldness > 0 && use.lost > 0) {
            lost += 1e-9 * use.lost;
            ++slowed;
        }
    if (lost > habit.all.seconds / 10 && 2 * slowed > habit.all.count)
        text += " Such copies also sweep the host's cache, which slows the making and freeing of buffers.";
    double sooner = 0;
    for (const auto& [call, change] : habit.edit.marks())
        sooner += habit.edit.changes()[change].hostLess.seconds;
    if (sooner > habit.all.seconds / 10)
        text += formatted(
            " The host seems to read the data next. Pinned downloads land nearer to its core, which accounts for {}.",
            formatSeconds(sooner));
    return text;
}

std::string firstErrorIn(const Trace& trace, Index call)
{
    const auto* build = findBy(trace.builds, &Build::call, call);
    if (!build || build->log.empty())
        return {};
    const auto lines = split(build->log, '\n');
    const auto* error =
        findBy(lines, [](const std::string& line) { return line.find("error") != std::string::npos; }, true);
    return formatted(" The log says: \"{}\".", (error ? *error : lines.front()).substr(0, 200));
}

std::string failureText(const Trace& trace, const Habit& habit)
{
    const auto& call = trace.calls[habit.all.call];
    // After kernels have run, only a failure to prepare or launch another suggests that.
    const auto action = call.info().action;
    const bool stopsKernels = habit.relatedCall == 0 || isBuilding(call) || action == Action::CreateKernel ||
                              action == Action::Launch || action <= Action::AllocateHostUsm;
    const bool mayHaveFallenBack = stopsKernels && habit.relatedCall < habit.all.call &&
                                   trace.status == TraceStatus::Complete && trace.exitStatus == 0;
    return formatted("{}{} at {} failed{} with {}.{}{}", call.result ? "" : "The command of ", call.info().name,
                     trace.sites[call.site].label(), habit.all.count > 1 ? " " + many(habit.all.count, "time") : "",
                     errorCodeName(habit.error), firstErrorIn(trace, habit.all.call),
                     mayHaveFallenBack ? " No kernel ran after it, so the program may have fallen back to the CPU."
                                       : "");
}

std::string buildsText(const Facts& facts, const Habit& habit)
{
    auto text = formatted("Building {} from source, as at {}, takes {} of {}.", many(habit.all.count, "program"),
                          placeText(facts.trace, habit.all.call), formatSeconds(habit.all.seconds),
                          formatSeconds(facts.seconds));
    if (habit.relatedSeconds > 0)
        text += formatted(" {} of that is in clGetProgramInfo, where this driver compiles binaries.",
                          formatSeconds(habit.relatedSeconds));
    if (habit.relatedCount > 0)
        text += formatted(" {} an earlier one, for another context or device.",
                          many(habit.relatedCount, "build") + (habit.relatedCount == 1 ? " repeats" : " repeat"));
    if (findBy(facts.trace.programs, &Program::fetchedBinary, true))
        text += " The program asks for binaries; the trace cannot show whether it keeps them.";
    return text;
}

/// "number 3 of the 4 made at app.c:12"
std::string bufferText(const Facts& facts, Index created)
{
    const auto& trace = facts.trace;
    const auto madeUntil = [&](Index last) {
        return std::ranges::count_if(trace.memories, [&](const Memory& one) {
            return one.created <= last && trace.calls[one.created].site == trace.calls[created].site;
        });
    };
    const auto all = madeUntil(none);
    return (all > 1 ? formatted("number {} of the {} ", madeUntil(created), all) : "") + "made at " +
           placeText(trace, created);
}

/// One launch may have had far more to do than the rest, or have lost its processor.
std::string outlierAmong(const Facts& facts, Index kernel)
{
    const auto& times = findBy(facts.summary.kernels, &KernelRow::kernel, kernel)->times;
    return times.count() > 2 && 2 * *times.quantile(1) > times.seconds()
               ? formatted(" One launch alone takes {}, and a typical one {}.", formatSeconds(*times.quantile(1)),
                           formatSeconds(*times.quantile(0.5)))
               : "";
}

std::string evidenceOf(const Facts& facts, const Habit& habit)
{
    const auto& trace = facts.trace;
    const auto& all = habit.all;
    const auto& call = trace.calls[all.call];
    const auto* work = call.hasCommand() ? &facts.workAt(all.call) : nullptr;
    const auto where = placeText(trace, all.call);
    const auto each = formatSeconds(all.seconds / static_cast<double>(all.count));
    const auto sized = [&](std::string_view noun) {
        return many(all.count, noun) + " of " +
               (all.sizesAreFarApart() ? formatBytes(all.smallest) + " to " + formatBytes(all.largest)
                                       : (all.sizesDiffer() ? "about " : "") + formatBytes(all.bytes / all.count));
    };
    const auto transfers = [&] { return sized(work ? nameOf(work->direction) : "upload") + " at " + where; };
    const auto launches = [&] {
        return habit.spansLines ? formatted("{} of {} from several places, above all {},", many(all.count, "launch"),
                                            trace.titleOf(*work), where)
                                : formatted("{} of {} at {}", many(all.count, "launch"), trace.titleOf(*work), where);
    };
    const auto inARow = [&rows = habit.rows] {
        return rows.sizesAreFarApart()
                   ? countText(rows.smallest) + " to " + countText(rows.largest)
                   : (rows.sizesDiffer() ? "about " : "") + countText((rows.bytes + rows.count / 2) / rows.count);
    };
    const bool comparedAll = habit.relatedCount == all.count;
    const auto repeats = [&] { return transfers() + (comparedAll ? "" : " seem to"); };
    const auto* memory = call.info().action == Action::CreateImage ? "image" : "buffer";
    const auto* take = all.count == 1 ? "takes" : "take";
    const auto compared = [&] {
        return comparedAll
                   ? std::string(" Every byte was compared.")
                   : formatted(" Every byte was compared in {} of them. In the {} only samples were, which can miss a "
                               "change of a few bytes.",
                               countText(habit.relatedCount), habit.relatedCount + 1 == all.count ? "other" : "rest");
    };
    switch (habit.pattern) {
    case Pattern::FailedCall: return failureText(trace, habit);
    case Pattern::RepeatedBuild:
        return formatted("{} at {} {} of a {} that was already built with the same options.", many(all.count, "build"),
                         where, all.count == 1 ? "is" : "are",
                         trace.programs[call.program()].source ? "source" : "binary");
    case Pattern::SlowBuilds: return buildsText(facts, habit);
    case Pattern::UnusedBuild:
        return formatted("{} of the {}, as at {}, gave a program that never had a kernel launched.", all.count,
                         many(facts.summary.builds.size(), "build"), where);
    case Pattern::PagedTransfers:
        return formatted("{} use paged memory, and take {} each{}.{}", transfers(), each,
                         habit.relatedSeconds > 0 && habit.relatedSeconds * static_cast<double>(all.count) < all.seconds
                             ? formatted(", where pinned memory takes {}{}", formatSeconds(habit.relatedSeconds),
                                         work->image ? " for a buffer of that size" : "")
                             : "",
                         besidePagedCopies(facts, habit));
    case Pattern::AdjacentPieces:
    case Pattern::Rows:
    case Pattern::ScatteredPieces:
    case Pattern::UnplacedPieces:
        return formatted("{} come {} in a row, with no kernel between them, and take {} each.", transfers(), inARow(),
                         each);
    case Pattern::ScalarReads:
        return formatted("{} at {} take {} each to bring back {}, and the queue then has to start again.",
                         sized("blocking read"), where, each,
                         all.largest > sizeof(float) ? "a value or a few" : "one value");
    case Pattern::RepeatedUpload:
        return repeats() + " send what the buffer already holds" +
               (habit.relatedCall == none ? "." : ", from the upload at " + placeText(trace, habit.relatedCall) + ".") +
               compared();
    case Pattern::RepeatInNewBuffer:
        return formatted("{} fill a new {} with what an earlier one held. No command changes either.{}", repeats(),
                         memory, compared());
    case Pattern::RepeatedDownload:
        return repeats() +
               " bring what that line last brought to the same address. No command has changed the buffer since." +
               compared();
    case Pattern::MapThatUploads:
        return formatted("{} send back, unchanged, what was mapped for reading and writing at {}.{}", repeats(),
                         placeText(trace, habit.relatedCall), compared());
    case Pattern::RoundTrip:
    case Pattern::CopyThroughHost:
        return formatted(
            "{} send {}, unchanged, what was downloaded at {}.{}{}", repeats(),
            habit.pattern == Pattern::RoundTrip ? "back" : "on", placeText(trace, habit.relatedCall), compared(),
            habit.hostReads
                ? " After most downloads the host has the time to read the data. The saving keeps those downloads."
                : "");
    case Pattern::UnreadUpload:
    case Pattern::UnseenDownload:
        return formatted(
            "{}{} {} overwritten{} before anything can read {}.{}", transfers(),
            habit.relatedCount > all.count ? formatted(", of {} there,", countText(habit.relatedCount)) : "",
            all.count == 1 ? "is" : "are",
            habit.pattern == Pattern::UnreadUpload ? " or released, or the program ends," : "",
            all.count == 1 ? "it" : "them",
            habit.relatedCall == none
                ? ""
                : formatted(" They are all those to one buffer, {}.", bufferText(facts, habit.relatedCall)));
    case Pattern::MapThatDownloads:
        return formatted("{} at {} use CL_MAP_WRITE, which downloads the old contents first. They take {} each.",
                         sized("map"), where, each);
    case Pattern::WaitAfterLaunch:
    case Pattern::WaitAfterCopy:
    case Pattern::WaitInPlaceOfBarrier:
        return formatted("{} at {} follow {}, and deliver nothing to the host. {} stands idle for {} each time.",
                         many(all.count, "wait"), where,
                         habit.pattern == Pattern::WaitAfterCopy ? "a copy or fill on the device"
                         : habit.followsOthers                   ? "a launch or another command"
                                                                 : "a launch",
                         trace.queues.size() > 1 ? "Their queue" : "The device", each);
    case Pattern::BufferChurn:
    case Pattern::FilledBufferChurn:
        return formatted(
            "{} are made at {} and released again, of {} in all. Each pays for allocation at its first use.",
            sized(memory), where, many(trace.memories.size(), "memory object"));
    case Pattern::KernelChurn:
        return formatted("{} are made at {} for {} that had been made and released before, at {} each{}.",
                         many(all.count, "kernel object"), where,
                         habit.relatedCount == 1 ? trace.kernels[call.kernel()].label() + ", a kernel"
                                                 : many(habit.relatedCount, "kernel"),
                         each,
                         habit.relatedSeconds > 0
                             ? formatted(" in the driver, and {} more until its first argument is set",
                                         formatSeconds(habit.relatedSeconds / static_cast<double>(all.count)))
                             : "");
    case Pattern::ShortPieces:
    case Pattern::ShortStepsOrPieces:
    case Pattern::ShortSteps:
    case Pattern::ShortNeighbours:
        return formatted(
            "{} come {} in a row, and typically run for only {} each{}.{}",
            isOfOneShortKernel(habit.pattern) && !habit.spansLines
                ? launches()
                : formatted("{}, such as that of {} at {},", many(all.count, "launch"), trace.titleOf(*work), where),
            inARow(), each,
            habit.relatedSeconds * static_cast<double>(all.count) > all.seconds
                ? ", where each launch costs " + formatSeconds(habit.relatedSeconds) + " by the device's curves"
                : "",
            habit.pattern == Pattern::ShortSteps ? " They are steps, not pieces: within a row, each has the range, the "
                                                   "scalars and the outputs of the one before."
            : habit.kernels.empty()
                ? ""
                : " The kernels are " +
                      sentenceList(mapped(habit.kernels, [&](Index kernel) { return trace.kernels[kernel].label(); })) +
                      ".");
    case Pattern::NarrowLaunches:
        return formatted("{} {} {}, but a range of {} leaves half or more of the device's {} idle.", launches(), take,
                         formatSeconds(all.seconds), trace.detailsOf(*work),
                         many(facts.deviceAt(all.call).computeUnits, "compute unit"));
    case Pattern::SmallGroups:
        return formatted(
            "{} {} {}, for a range of {}. Such small work-groups leave most of the device's vector lanes idle.",
            launches(), take, formatSeconds(all.seconds), trace.detailsOf(*work));
    case Pattern::AwkwardGlobalSize:
        return formatted("{} {} {}. A work-group must divide the global size. In a typical launch that is {}, and {}",
                         launches(), take, formatSeconds(all.seconds), trace.detailsOf(*work),
                         work->dimensions > 1
                             ? "no group that is 8 to 1,024 work-items wide does. In narrow groups, neighbouring lanes "
                               "do not work on neighbouring elements."
                             : "no group of 8 to 1,024 work-items does. Tiny groups leave most of the device's vector "
                               "lanes idle.");
    case Pattern::IdleDevice:
        return formatted(
            "{} stands idle {}, for {} each, such as from {} until {}, while the host {}.",
            trace.devices.size() > 1 ? trace.deviceName(trace.deviceIndexOf(trace.commandOf(call))) : "The device",
            many(all.count, "time"), each, placeText(trace, habit.relatedCall), where,
            2 * habit.relatedSeconds < all.seconds ? "computes" : "sleeps, or waits for input or for a processor");
    case Pattern::NoOverlap:
    case Pattern::NoOverlapInOrder:
        return formatted("Transfers, as at {}, take {} and kernels {}, in {} that never overlap.{}", where,
                         formatSeconds(all.seconds), formatSeconds(habit.relatedSeconds), many(all.count, "turn"),
                         habit.simplerSeconds > 0
                             ? formatted(" Pinning alone gives {} of the saving.", formatSeconds(habit.simplerSeconds))
                             : "");
    case Pattern::SingleItems:
        return formatted("{} each come from other memory, go through the kernels alone, and have their result "
                         "downloaded at {}. Each such trip takes {}.",
                         transfers(), placeText(trace, habit.relatedCall), each);
    case Pattern::SlowKernel:
        return formatted(
            "{} {} {}, {} {:.0f}% of the run{}.{} The saving is what making the kernel twice as fast would give.",
            launches(), take, formatSeconds(all.seconds),
            habit.relatedSeconds < 0.99 * all.seconds ? "partly side by side, and so" : "or",
            std::min(100.0, 100 * habit.relatedSeconds / facts.seconds),
            facts.activeSeconds < facts.seconds / 2
                ? formatted(" and {:.0f}% of the time in which it used the device",
                            std::min(100.0, 100 * habit.relatedSeconds / facts.activeSeconds))
                : "",
            outlierAmong(facts, work->kernel));
    case Pattern::HostComputes:
    case Pattern::HostReads: return hostWorkText(trace, habit);
    case Pattern::PilingBuffers:
        return formatted("{} made at {} are kept after their last use, and pile up all through the run{}.",
                         many(all.count, "buffer"), where, all.bytes ? ", to " + formatBytes(all.bytes) : "");
    case Pattern::PilingEvents: break;
    }
    return formatted("{} from {} are never released, and pile up all through the run.", many(all.count, "event"),
                     where);
}

} // namespace

std::string countText(std::uint64_t count)
{
    return count < 1000 ? std::to_string(count) : formatNumber(static_cast<double>(count));
}

std::string many(std::uint64_t count, std::string_view noun)
{
    return formatted("{} {}{}", countText(count), noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

Finding findingOf(const Facts& facts, const Habit& habit)
{
    const auto& trace = facts.trace;
    const auto remedy = remedyFor(habit.pattern);
    const auto& call = trace.calls[habit.all.call];
    const auto& site = trace.sites[call.site];
    const auto language = trace.stacks.languageOf(trace.stackOf(habit.all.call));
    const bool isWhatIf = habit.pattern == Pattern::SlowKernel || !habit.samples.empty();
    const auto conditions = conditionsOf(facts, habit);
    Finding finding{.code = remedy.code,
                    .title = remedy.title,
                    .text = evidenceOf(facts, habit),
                    .count = habit.all.count,
                    .call = habit.all.call,
                    .unpriced = habit.unpriced.value_or(Finding::Unpriced::NeedsCurves),
                    .isWhatIf = isWhatIf,
                    .changesCode = isWhatIf || habit.dependsOnSource,
                    .stake = habit.all.seconds,
                    .fix = habit.pattern == Pattern::SlowKernel && !trace.captures.empty()
                               ? "See the kernel's own section."
                               : adviceIn(language, remedy.fix + conditions.text),
                    .snippet = snippetFor(facts, habit, conditions, language),
                    .where = site.label(),
                    .stack = trace.stackOf(habit.all.call)};
    if (habit.samples.empty()) {
        finding.text += surroundingsOf(facts, habit, !finding.isWhatIf);
    } else {
        finding.stack = functionsOf(trace.stacks, habit.samples, &Stacks::shownPart).front().stack;
        finding.where = trace.stacks.top(finding.stack).label();
    }
    finding.text += ranksOf(trace, habit);
    if (habit.shareInRange < 0.95 && habit.samples.empty())
        finding.text += formatted(" About {:.0f}% of that lies in the range, and the saving is for that part.",
                                  100 * habit.shareInRange);
    if (!site.via.empty() && !finding.isWhatIf)
        finding.fix += formatted(" A library makes these calls, at {}. Change the library, or how {} uses it. Its "
                                 "function may do more than these calls, and the rest must still be done.",
                                 site.via, site.label());
    finding.phase = phaseOf(facts, habit);
    return finding;
}

} // namespace clscope::trace
