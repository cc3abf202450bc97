#include "ui/reports/trace_exports.h"

#include "model/errors.h"
#include "system/files.h"
#include "trace/read/anonymous.h"
#include "trace/read/reader.h"
#include "trace/views/perfetto.h"
#include "trace/views/tables.h"
#include "ui/reports/exports.h"
#include "ui/shell/qt_text.h"
#include "ui/trace/timeline_picture.h"

#include <QFile>

namespace clscope {
namespace {

/// Mapped, for a trace may be gigabytes.
void copyTrace(const std::string& from, const std::string& to)
{
    QFile file(qt(from));
    const auto* bytes = file.open(QIODevice::ReadOnly) ? file.map(0, file.size()) : nullptr;
    if (!bytes)
        throw InputError("Cannot read " + oneLine(from) + ": " + file.errorString().toStdString() + ".");
    saveFile(to, {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(file.size())});
}

void copyTraces(const trace::Trace& trace, const std::string& to)
{
    if (trace.parts.size() > 1 && to.find("{rank}") == std::string::npos)
        throw InputError("Each of these traces needs a file of its own. Put {rank} in the name.");
    const bool areRanks = std::ranges::adjacent_find(trace.parts, {}, &trace::Part::rank) == trace.parts.end();
    for (std::size_t i = 0; i < trace.parts.size(); ++i)
        copyTrace(trace.parts[i].file,
                  replaced(to, "{rank}", std::to_string(areRanks ? trace.parts[i].rank.value_or(i) : i)));
}

Drawing timelineDrawing(const trace::Profile& profile)
{
    constexpr std::size_t mostLanes = 24;
    const auto timeline = std::make_shared<trace::Timeline>(profile.trace);
    const QSize size(900, static_cast<int>(TimelinePicture::heightFor(std::min(mostLanes, timeline->laneCount()))));
    return {size, [=, span = profile.summary.span](QPainter& painter) {
                TimelinePicture{*timeline, size, span}.paint(painter);
            }};
}

void saveIllustrated(const std::string& path, const trace::Profile& profile)
{
    // A document holds figures only, so one without points stands in for the timeline.
    Document pictures;
    if (!profile.trace->calls.empty() && profile.summary.span.length() > 0)
        pictures = {Heading{2, "Timeline"}, Figure{.title = "Timeline"}};
    for (const auto direction : {trace::Direction::Upload, trace::Direction::Download})
        if (const auto figure = transfersFigure(profile, direction))
            pictures.push_back(*figure);
    saveDocument(path, reportOf(profile, pictures), {}, [&](const Figure& figure) {
        return figure.markers.empty() ? timelineDrawing(profile) : drawingOf(figure);
    });
}

} // namespace

void saveProfile(const std::string& path, const trace::Profile& profile)
{
    switch (formatOf(path, traceFormats)) {
    case FileFormat::Trace: return copyTraces(*profile.trace, path);
    case FileFormat::Folded:
        if (profile.trace->samples.empty())
            throw InputError("This trace has no samples of the host, so there are no stacks to fold.");
        return saveFile(path, foldedText(*profile.trace, profile.summary.span));
    case FileFormat::Perfetto: return saveFile(path, perfettoText(*profile.trace, profile.summary.span));
    case FileFormat::Json: return saveFile(path, summaryJson(profile));
    case FileFormat::Csv: return saveFile(path, spreadsheetText(spreadsheetOf(profile)));
    default: return saveIllustrated(path, profile);
    }
}

void saveAnonymousProfile(const std::string& path, const trace::Profile& profile)
{
    const TemporaryFolder folder;
    const auto files = mapped(profile.trace->parts, &trace::Part::file);
    const auto copies = mapped(files, [&, number = 0](const std::string&) mutable {
        return folder.path() + "/trace-" + std::to_string(++number) + ".cltrace";
    });
    trace::saveAnonymous(files, copies);
    saveProfile(path,
                profileOf("FILE", readTraces(copies, trace::Detail::Full), profile.pricing, profile.summary.span));
}

} // namespace clscope
