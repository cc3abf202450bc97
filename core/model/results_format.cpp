#include "model/results_format.h"

#include "model/formatted.h"
#include "model/json_fields.h"
#include "model/sizes.h"

namespace clscope {
namespace {

struct Format {
    const char* name;
    const char* title;
    int version;
};
constexpr Format resultsFormat{"clscope-results", "results file", resultsVersion};
constexpr Format setupFormat{"clscope-kernel", "kernel set-up", 1};

/// Counted before parsing, so that a file of nothing but brackets costs no memory.
bool nestsTooDeep(std::string_view text)
{
    int depth = 0;
    bool inString = false;
    for (std::size_t i = 0; i < text.size() && depth <= deepestNesting; ++i) {
        const char c = text[i];
        if (inString && c == '\\')
            ++i;
        else if (c == '"')
            inString = !inString;
        else if (!inString)
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return depth > deepestNesting;
}

json::In parseJson(std::string_view text, const Format& format)
{
    if (trimmed(text).empty())
        throw InputError("is empty.");
    if (nestsTooDeep(text))
        throw InputError(formatted("nests deeper than the limit of {} levels.", deepestNesting));
    try {
        return json::In::parse(text);
    } catch (const json::In::parse_error& error) {
        if (error.byte > text.find_last_not_of(" \t\r\n") + 1 && text.find('{') != std::string_view::npos)
            throw InputError("is truncated: it ends in the middle of its JSON.");
        if (text.find(format.name) == std::string_view::npos)
            throw InputError(formatted("is not a CLScope {}: it is not JSON.", format.title));
        throw InputError(formatted("is damaged: its JSON breaks on line {}.",
                                   1 + std::ranges::count(text.substr(0, error.byte), '\n')));
    } catch (const json::In::out_of_range&) {
        throw InputError("is damaged: it holds a number too large to read.");
    }
}

/// Checks what the text is before `read` sees it.
void readAs(const Format& format, std::string_view text, const std::function<void(const json::In&)>& read)
{
    const auto in = parseJson(text, format);
    if (const auto name = in.is_object() ? in.value("format", json::In()) : json::In(); name != format.name)
        throw InputError(formatted("is not a CLScope {}: it is {}.", format.title,
                                   name == resultsFormat.name ? "a results file"
                                   : name == setupFormat.name ? "a kernel set-up"
                                                              : "another program's JSON"));
    if (in.contains("version") && in["version"].is_number() && in["version"] > format.version)
        throw InputError(formatted("is in format version {}, from a newer CLScope. This one reads up to version {}.",
                                   in["version"].dump(), format.version));
    try {
        int version = 0;
        json::Reader{in}.required("version", version);
        json::expect(version >= 1, "a version from 1");
        read(in);
    } catch (const InputError& error) {
        throw InputError(formatted("is damaged: {}.", error.what()));
    }
}

bool isMeasurement(double number)
{
    return number > 1e-30 && number < 1e30;
}

void checkPoint(Point& point)
{
    json::expect(point.x.value_or(1) >= 1 && point.x.value_or(1) <= largestSize, "an x from 1 to 2^50");
    json::expect(isMeasurement(point.work), "positive work");
    for (const auto& figure : {point.value, point.low, point.high, point.coldSeconds})
        json::expect(isMeasurement(figure.value_or(1)), "a positive figure or null");
    for (const auto& pass : point.seconds)
        json::expect(!pass.empty() && std::ranges::all_of(pass, isMeasurement), "positive seconds in every pass");
    json::expect(point.low.has_value() == point.high.has_value(), "low and high together");
    if (point.status != Status::Ok)
        point.value = point.low = point.high = std::nullopt;
}

/// Makes sure that a Run's lookups hold for the series. One that the catalogue lacks is drawn as plain curves.
void adopt(Run& run, Series& series)
{
    json::expect(series.devices.size() == 1 || series.devices.size() == 2, "one or two devices in a series");
    for (const auto& id : series.devices)
        json::expect(findBy(run.devices, &Device::id, id), "every device of a series to be listed in devices");
    if (series.points.size() > mostPointsPerSweep)
        throw InputError(formatted("a series has more than the limit of {} points", mostPointsPerSweep));
    std::ranges::for_each(series.points, checkPoint);
    std::ranges::stable_sort(series.points, {}, &Point::x);

    auto* experiment = findBy(run.catalogue, &ExperimentInfo::id, series.experiment);
    if (!experiment) {
        const bool hasX = series.points.empty() || series.points.front().x;
        experiment = &run.catalogue.emplace_back(ExperimentInfo{.id = series.experiment,
                                                                .title = series.experiment,
                                                                .unit = series.unit,
                                                                .axis = hasX ? Axis::Size : Axis::None,
                                                                .picture = hasX ? Picture::Curves : Picture::Bars,
                                                                .family = familyOf(series.experiment)});
    }
    if (!findBy(experiment->variants, &VariantInfo::name, series.variant))
        experiment->variants.push_back({.name = series.variant, .title = series.variant, .unit = series.unit});
}

std::string listing(const char* key, const json::Out& value)
{
    return json::dump({{key, value}}, 2) + '\n';
}

} // namespace

std::string seriesText(const Series& series)
{
    return json::dump(json::write(series));
}

std::string resultsText(const Run& run, const Strings& seriesTexts)
{
    std::string text = formatted("{{\n\"format\": \"{}\",\n\"version\": {},\n", resultsFormat.name, resultsVersion);
    const auto head = json::write(run);
    for (const auto& [key, value] : head.items())
        text += formatted("\"{}\": {},\n", key, json::dump(value));
    return text + "\"series\": [\n" + join(seriesTexts, ",\n") + "\n]\n}\n";
}

std::string resultsText(const Run& run)
{
    return resultsText(run, mapped(run.series, seriesText));
}

Run parseResults(std::string_view text)
{
    Run run;
    readAs(resultsFormat, text, [&](const json::In& in) {
        json::read(in, run);
        json::Reader{in}.required("series", run.series);
        for (auto& series : run.series)
            adopt(run, series);
    });
    return run;
}

std::string setupText(KernelSetup setup)
{
    setup.source = setup.savedAs = {};
    json::Out out{{"format", setupFormat.name}, {"version", setupFormat.version}};
    out.update(json::write(setup));
    return json::dump(out, 2) + '\n';
}

KernelSetup parseSetup(std::string_view text)
{
    KernelSetup setup;
    readAs(setupFormat, text, [&](const json::In& in) {
        json::read(in, setup);
        json::expect(setup.tolerance >= 0, "a tolerance of zero or more");
    });
    return setup;
}

Run parseResultsHead(std::string_view text)
{
    constexpr std::string_view seriesStart = "\n\"series\": [\n";
    const auto at = text.find(seriesStart);
    if (at == std::string_view::npos || !text.starts_with("{\n\"format\"") || !text.ends_with("\n]\n}\n"))
        return parseResults(text);
    return parseResults(std::string(text.substr(0, at + seriesStart.size())) + "]}");
}

void fields(auto& io, HistoryEntry& entry)
{
    io("file", entry.file);
    io.derived("kind", entry.kind == EntryKind::Run ? "run" : "trace");
    io("id", entry.id);
    io("started", entry.started);
    io("status", entry.status);
    io("title", entry.title);
    io("comment", entry.comment);
    io("host", entry.host);
    io("devices", entry.devices);
    io("command", entry.command);
    io("problem", entry.problem);
}

std::string historyJson(const std::vector<HistoryEntry>& entries)
{
    return listing("runs", json::write(entries));
}

std::string catalogueJson(const Catalogue& catalogue)
{
    return listing("experiments", json::write(catalogue));
}

std::string driversJson(const std::vector<Driver>& drivers)
{
    auto platforms = json::Out::array();
    auto problems = json::Out::array();
    for (const auto& driver : drivers) {
        if (!driver.problem.empty())
            problems.push_back({{"file", driver.file}, {"problem", driver.problem}});
        for (const auto& platform : driver.platforms)
            platforms.emplace_back(json::write(platform))["file"] = driver.file;
    }
    return json::dump({{"platforms", platforms}, {"problems", problems}}, 2) + '\n';
}

std::string devicesJson(const std::vector<Device>& devices)
{
    return listing("devices", json::write(devices));
}

} // namespace clscope
