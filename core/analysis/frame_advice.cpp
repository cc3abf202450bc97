#include "analysis/frame_advice.h"

#include "model/formatted.h"

#include <cmath>

namespace clscope {
namespace {

constexpr double sameRate = 1.01;
constexpr double rareMisses = 0.05;

/// At the question's size, or else the next smaller; or null.
const Point* pointFor(const Series& stream, const Question& question)
{
    const auto above = std::ranges::upper_bound(stream.points, question.size, {}, &Point::x);
    return above != stream.points.begin() && above[-1].value ? &above[-1] : nullptr;
}

Misses missesOf(const Run& run, const Series& stream, const Question& question)
{
    const auto& point = *pointFor(stream, question);
    auto metrics = point.metrics;
    const double rate = Numbers(stream.parameters)["rate"];
    const auto* borrowed = findBy(stream.notes, &Note::code, note::borrowed);
    return {.stream = run.variantOf(stream).title,
            .missed = metrics["frames_missed"],
            .frames = metrics["frames"],
            .lowerRate = sameRate * rate < *question.rate ? std::optional(rate) : std::nullopt,
            .smallerSize = point.x < question.size ? point.x : std::nullopt,
            .source = borrowed ? " " + borrowed->text : ""};
}

void addStage(Expectation& sum, const Expectation& stage)
{
    const auto range = stage.interval.value_or(Interval{stage.seconds, stage.seconds});
    sum = {sum.seconds + stage.seconds, Interval{sum.interval->low + range.low, sum.interval->high + range.high},
           sum.measured && stage.measured};
}

/// The pace is the slower of the kernel and the transfers, less well than that by as much as the measured stream was.
void addOverlap(Frame& frame, const Run& run, const std::string& deviceId, const Question& question)
{
    const auto streams = seriesInRole(run, deviceId, role::stream);
    const auto* serial = seriesWithTrait(run, streams, trait::baseline);
    const auto* overlapped = seriesWithTrait(run, streams, trait::overlapped);
    const auto alone = serial ? expectAt(*serial, *question.size) : std::nullopt;
    const auto together = overlapped ? expectAt(*overlapped, *question.size) : std::nullopt;
    if (!alone || !together)
        return;
    frame.overlaps = together->seconds < alone->seconds && !tied(*alone, *together);
    if (!*frame.overlaps)
        return;
    const auto& metrics = std::ranges::lower_bound(serial->points, question.size, {}, &Point::x)->metrics;
    const double kernel = metrics.contains("kernel_seconds") ? metrics.at("kernel_seconds") : 0;
    const double couldHide = std::max(1e-9, std::min(kernel, alone->seconds - kernel));
    const double hidden = std::min(1.0, (alone->seconds - together->seconds) / couldHide);
    frame.overlapped =
        frame.serial.seconds - hidden * std::min(question.kernelSeconds, frame.serial.seconds - question.kernelSeconds);
}

Interval neededRangeOf(const Frame& frame)
{
    const double share = frame.needed() / frame.serial.seconds;
    return {share * frame.serial.interval->low, share * frame.serial.interval->high};
}

Fit fitOf(const Frame& frame, double period)
{
    const auto [low, high] = neededRangeOf(frame);
    return frame.serial.interval->high <= period ? Fit::Yes
           : high <= period                      ? Fit::OnlyOverlapped
           : low <= period                       ? Fit::Doubtful
                                                 : Fit::No;
}

bool hasNoMoreWork(const Series& stream, const Question& question)
{
    auto settings = stream.parameters;
    return settings["read-back"] <= question.readBack && settings["kernel-ms"] <= 1.01e3 * question.kernelSeconds;
}

const Series* streamNeeded(const Frame& frame, const Run& run, const std::vector<const Series*>& streams)
{
    return seriesWithTrait(run, streams, frame.fit == Fit::OnlyOverlapped ? trait::overlapped : trait::baseline);
}

/// A stream that ran as fast as it could knows better than the sum of its parts.
void heedThroughput(Frame& frame, const Run& run, const std::string& deviceId, const Question& question)
{
    const auto* stream = streamNeeded(frame, run, seriesInRole(run, deviceId, role::stream));
    if (const auto time = stream ? expectAt(*stream, *question.size) : std::nullopt;
        time && time->measured && frame.fit < Fit::Doubtful && time->seconds * *question.rate > 1 &&
        Numbers(stream->parameters)["kernel-ms"] > 0 && hasNoMoreWork(*stream, question)) {
        frame.mostFrames = 1 / time->seconds;
        frame.fit = Fit::Doubtful;
    }
}

/// One that missed deadlines with time to spare shows the sum to be wrong by at least that much. So ask for twice it.
void heedHeavierStream(Frame& frame, const Run& run, const std::string& deviceId, const Question& question)
{
    const auto* stream = streamNeeded(frame, run, seriesInRole(run, deviceId, role::deadline));
    const auto* point = stream ? findBy(stream->points, &Point::x, question.size) : nullptr;
    if (!point || !point->value || frame.fit >= Fit::Doubtful)
        return;
    auto settings = stream->parameters;
    auto misses = missesOf(run, *stream, question);
    const double itsSpare =
        1 / settings["rate"] - (frame.needed() - question.kernelSeconds + settings["kernel-ms"] / 1e3);
    if (misses.missed <= rareMisses * misses.frames || 1 / *question.rate - frame.needed() >= 2 * itsSpare)
        return;
    misses.hadMoreToDo = true;
    frame.misses = misses;
    frame.fit = Fit::Doubtful;
}

/// Typical times say nothing of the frames that come late.
void heedMisses(Frame& frame, const Run& run, const std::string& deviceId, const Question& question)
{
    const auto streams = pacedStreamsFor(run, deviceId, question);
    const auto of = [&](const Series* stream) { return missesOf(run, *stream, question); };
    const auto* needed = streamNeeded(frame, run, streams);
    if (streams.empty())
        return heedHeavierStream(frame, run, deviceId, question);
    if (frame.fit == Fit::No)
        return;
    const auto fewest = std::ranges::min(mapped(streams, of), {}, &Misses::missed);
    const auto misses = needed ? of(needed) : fewest;
    if (misses.missed == 0)
        return;
    frame.misses = misses;
    frame.keepsUp = fewest.missed == 0 && !fewest.hadLessToDo() ? fewest.stream : "";
    frame.fit = fewest.missed > rareMisses * fewest.frames ? Fit::No : Fit::Doubtful;
}

std::string stageText(const Run& run, const char* stage, const std::vector<RouteChoice>& routes)
{
    const auto& route = recommendedOf(run, routes);
    const auto ties = std::ranges::count(routes, true, &RouteChoice::tiesWithBest) - 1;
    return formatted("{} by \"{}\" {}{}", stage, run.variantOf(*route.series).title, formatSeconds(route.time.seconds),
                     ties ? formatted(" (tied with {})", counted(static_cast<std::size_t>(ties), "other route")) : "");
}

std::string askedText(const Question& question)
{
    return formatted("{} at {:g} frames a second: ", formatBytes(*question.size), *question.rate);
}

/// A missed deadline needs no routes' times to decide.
Document adviceWithoutRoutes(const Run& run, const std::string& deviceId, const Question& question)
{
    Frame frame{.fit = Fit::Yes};
    if (!pacedStreamsFor(run, deviceId, question).empty())
        heedMisses(frame, run, deviceId, question);
    return {Paragraph{frame.misses ? askedText(question) + verdictOf(frame, 1 / *question.rate)
                                   : "This run has no download figure at this size, so it cannot say whether a frame "
                                     "fits. Measure this size to find out (option --measure).",
                      true}};
}

} // namespace

std::string verdictOf(const Frame& frame, double period)
{
    if (const auto& misses = frame.misses)
        return formatted(
            "It {}: the {} stream{} missed {:g} of {:g} deadlines{}{}{}.{}{}",
            frame.fit == Fit::No ? "does not fit" : "does not fit reliably", misses->stream,
            misses->hadMoreToDo ? ", with a little more to do," : "", misses->missed, misses->frames,
            misses->lowerRate ? formatted(" at only {:g} a second", *misses->lowerRate) : "",
            misses->smallerSize ? " with frames of only " + formatBytes(*misses->smallerSize) : "",
            frame.uploads.empty() ? "" : ", although a frame's parts add up to " + formatSeconds(frame.serial.seconds),
            frame.keepsUp.empty() ? "" : " The " + frame.keepsUp + " stream missed none.", misses->source);
    if (frame.mostFrames)
        return formatted("It does not fit reliably: a stream managed only {} frames a second, although a frame's parts "
                         "add up to {}.",
                         formatNumber(*frame.mostFrames), formatSeconds(frame.serial.seconds));
    const double spare = period - frame.needed();
    const auto margin = formatted("{} ({:.0f}%)", formatSeconds(std::abs(spare)), 100 * std::abs(spare) / period);
    switch (frame.fit) {
    case Fit::Yes: return "It fits, with " + margin + " to spare.";
    case Fit::OnlyOverlapped:
        return "It fits only if transfers overlap the kernel, and then with about " + margin + " to spare.";
    case Fit::Doubtful:
        return formatted("It is too close to call: it may have {} to spare, or be {} over.",
                         formatSeconds(period - neededRangeOf(frame).low),
                         formatSeconds(neededRangeOf(frame).high - period));
    case Fit::No: break;
    }
    return formatted("It does not fit{}: it is {} over, and {} frames a second would.",
                     frame.overlaps ? "" : " without overlap", margin, formatNumber(1 / frame.needed()));
}

std::vector<const Series*> pacedStreamsFor(const Run& run, const std::string& deviceId, const Question& question)
{
    auto streams = seriesInRole(run, deviceId, role::deadline);
    std::erase_if(streams, [&](const Series* stream) {
        return !pointFor(*stream, question) || Numbers(stream->parameters)["rate"] > sameRate * *question.rate ||
               !hasNoMoreWork(*stream, question);
    });
    // What misses deadlines at a lower rate or size does so at this one too. Meeting them there says nothing.
    if (std::ranges::all_of(streams, [&](const Series* stream) {
            const auto misses = missesOf(run, *stream, question);
            return misses.hadLessToDo() && misses.missed == 0;
        }))
        streams.clear();
    return streams;
}

const char* nameOf(Fit fit)
{
    return std::array{"yes", "only-overlapped", "doubtful", "no"}[static_cast<std::size_t>(fit)];
}

std::optional<Frame> frameOf(const Run& run, const std::string& deviceId, const Question& question)
{
    if (!question.size || !question.rate)
        return {};
    const double kernel = question.kernelSeconds;
    Frame frame{.uploads = rankRoutes(run, deviceId, question, role::upload),
                .serial = {kernel, Interval{kernel, kernel}, true}};
    if (question.readBack)
        frame.downloads = rankRoutes(run, deviceId, question, role::download);
    if (frame.uploads.empty() || (question.readBack && frame.downloads.empty()))
        return {};
    for (const auto* routes : {&frame.uploads, &frame.downloads})
        if (!routes->empty())
            addStage(frame.serial, recommendedOf(run, *routes).time);
    addOverlap(frame, run, deviceId, question);
    frame.fit = fitOf(frame, 1 / *question.rate);
    heedMisses(frame, run, deviceId, question);
    heedThroughput(frame, run, deviceId, question);
    return frame;
}

Document frameAdvice(const Run& run, const std::string& deviceId, const Question& question)
{
    const auto frame = frameOf(run, deviceId, question);
    if (!frame)
        return adviceWithoutRoutes(run, deviceId, question);
    Strings stages{stageText(run, "upload", frame->uploads)};
    if (question.kernelSeconds > 0)
        stages.push_back("the kernel " + formatSeconds(question.kernelSeconds));
    if (question.readBack)
        stages.push_back(stageText(run, "read-back", frame->downloads));
    const double period = 1 / *question.rate;
    return {Paragraph{askedText(question) + verdictOf(*frame, period),
                      frame->fit == Fit::No || frame->misses || frame->mostFrames},
            Paragraph{formatted(
                "A frame has {}. It takes{}: {}.{}", formatSeconds(period),
                frame->serial.measured ? "" : ", by estimate", sentenceList(stages),
                question.kernelSeconds > 0
                    ? ""
                    : " Your kernel must fit in the rest; give its time to count it in (option --kernel-ms).")},
            Paragraph{!frame->overlaps ? "Whether transfers overlap the kernel here has not been measured. Measure "
                                         "this size to find out (option --measure)."
                      : *frame->overlaps
                          ? "Transfers do overlap the kernel on this device, if frames take turns on three queues with "
                            "pinned memory."
                          : "Overlapping transfers with the kernel was measured on this device, and gained nothing "
                            "beyond the noise."}};
}

bool answersInFull(const Run& run, const std::string& deviceId, const Question& question)
{
    const auto routes = rankRoutes(run, deviceId, question);
    const auto frame = frameOf(run, deviceId, question);
    return !routes.empty() && routes.front().time.measured &&
           (!question.rate || (frame && frame->serial.measured && frame->overlaps));
}

} // namespace clscope
