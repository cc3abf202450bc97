#include "ui/reports/exports.h"

#include "analysis/phase_export.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/results_format.h"
#include "system/files.h"
#include "ui/charts/sketch.h"
#include "ui/reports/pdf.h"
#include "ui/shell/qt_text.h"

#include <QBuffer>
#include <QSvgGenerator>

namespace clscope {
namespace {

constexpr const char* pageStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #202428; background: #fff; max-width: 940px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ddd }
table { border-collapse: collapse; margin: .8em 0; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 3px 14px 3px 0; border-bottom: 1px solid #eee; overflow-wrap: break-word }
pre { background: #f4f5f6; padding: .6em; white-space: pre-wrap }
img { max-width: 100% }
.warning { background: #fff4e0; border-left: 4px solid #e69f00; padding: .4em .8em }
)";

std::string svgOf(const Figure& figure, const Illustrator& illustrate)
{
    QBuffer buffer;
    QSvgGenerator generator;
    const auto [size, paint] = illustrate(figure);
    generator.setOutputDevice(&buffer);
    generator.setResolution(96);
    generator.setSize(size);
    generator.setViewBox(QRect({}, size));
    generator.setTitle(qt(htmlEscaped(figure.title))); // Qt writes it as it is
    QPainter painter(&generator);
    paint(painter);
    painter.end();
    return buffer.data().toStdString();
}

std::string dataUrl(const char* type, const std::string& contents)
{
    return formatted("data:{};base64,{}", type, QByteArray::fromStdString(contents).toBase64().toStdString());
}

/// Links to the sections, under the title.
std::string withContents(const Document& document, std::string body)
{
    Strings links;
    std::size_t at = 0;
    for (const auto& passage : document)
        if (const auto* heading = std::get_if<Heading>(&passage); heading && heading->level == 2) {
            at = body.find("<h2>", at); // text cannot hold that
            body.replace(at, 4, formatted(R"(<h2 id="s{}">)", links.size()));
            links.push_back(formatted(R"(<a href="#s{}">{}</a>)", links.size(), htmlEscaped(oneLine(heading->text))));
        }
    return links.size() < leastSectionsListed
               ? body
               : body.insert(body.find("</h1>") + 5, "\n<nav>" + join(links, " · ") + "</nav>");
}

/// Each device's small charts go before the table of their headlines.
void saveWithDashboards(const std::string& path, const Runs& runs, const ReportOptions& options)
{
    auto document = reportOf(runs, options);
    std::vector<Drawing> dashboards;
    auto place = document.begin();
    for (const auto& run : runs)
        for (const auto& device :
             contains(options.sections, "summary") ? measuredDevices(*run) : std::vector<Device>()) {
            place = std::find_if(place, document.end(),
                                 [&](const Passage& passage) {
                                     const auto* heading = std::get_if<Heading>(&passage);
                                     return heading && heading->text == devicesLabel(*run, {device.id});
                                 }) +
                    2;
            if (auto drawing = dashboardDrawing(*run, device); !drawing.size.isEmpty()) {
                place = document.insert(place, Figure{.title = "Dashboard", .x = dashboards.size()});
                dashboards.push_back(std::move(drawing));
            }
        }
    saveDocument(path, document, runs, [&](const Figure& figure) {
        return figure.experiment.id.empty() ? dashboards.at(*figure.x) : drawingOf(figure);
    });
}

std::string htmlOf(const Document& document, const Runs& attached, const Illustrator& illustrate)
{
    const auto body = withContents(document, htmlBody(document, [&](const Figure& figure) {
                                       return formatted(R"(<p><img alt="{}" src="{}"></p>)", htmlEscaped(figure.title),
                                                        dataUrl("image/svg+xml", svgOf(figure, illustrate)));
                                   }));
    const auto links = mapped(attached, [](const RunPtr& run) {
        return formatted(
            R"(<p><a download="clscope-{}.json" href="{}">Download the results of {}</a>, to open or compare them in CLScope.</p>)",
            htmlEscaped(oneLine(run->id)), dataUrl("application/json", resultsText(*run)), htmlEscaped(runLabel(*run)));
    });
    return formatted("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
                     "content=\"width=device-width\">\n"
                     "<title>{}</title>\n<style>{}</style>\n</head>\n<body>\n{}\n{}\n</body>\n</html>\n",
                     htmlEscaped(oneLine(std::get<Heading>(document.front()).text)), pageStyle, body,
                     join(links, "\n"));
}

} // namespace

QImage chartImage(const Figure& figure, double scale)
{
    const auto [size, paint] = drawingOf(figure);
    QImage image(size * scale, QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    painter.scale(scale, scale);
    paint(painter);
    painter.end();
    return image;
}

void saveChart(const std::string& path, const Figure& figure, double scale)
{
    const auto format = formatOf(path, chartFormats);
    if (format != FileFormat::Png)
        return saveFile(path, format == FileFormat::Svg ? svgOf(figure, drawingOf) : pdfOf(figure));
    QBuffer buffer;
    if (!chartImage(figure, scale).save(&buffer, "PNG"))
        throw SaveError(formatted("Cannot write {}: there is not enough memory for the image.", oneLine(path)));
    saveFile(path, buffer.data().toStdString());
}

void saveDocument(const std::string& path, const Document& document, const Runs& attached,
                  const Illustrator& illustrate)
{
    const auto format = formatOf(path, documentFormats);
    const auto picture = [&](const Figure& figure) {
        return "![Chart](" + dataUrl("image/svg+xml", svgOf(figure, illustrate)) + ")\n";
    };
    saveFile(path, format == FileFormat::Html  ? htmlOf(document, attached, illustrate)
                   : format == FileFormat::Pdf ? pdfOf(document, illustrate)
                                               : markdownText(document, picture));
}

void saveExplanation(const std::string& path, const explain::Explanation& explanation)
{
    if (formatOf(path, explanationFormats) == FileFormat::Json)
        saveFile(path, jsonOf(explanation));
    else
        saveDocument(path, documentOf(explanation));
}

void saveReport(const std::string& path, Runs runs, const ReportOptions& options)
{
    for (auto& run : runs)
        if (options.anonymous)
            run = std::make_shared<Run>(anonymised(*run));
    const auto format = formatOf(path, reportFormats);
    if (format == FileFormat::Csv)
        saveFile(path, spreadsheetText(pointsTable(runs)));
    else if (format == FileFormat::Perfetto)
        saveFile(path, traceText(runs));
    else
        saveWithDashboards(path, runs, options);
}

} // namespace clscope
