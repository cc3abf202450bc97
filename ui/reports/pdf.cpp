#include "ui/reports/pdf.h"

#include "ui/shell/qt_text.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <span>

namespace clscope {
namespace {

constexpr int figureObject = QTextFormat::UserObject;
constexpr int figureIndex = QTextFormat::UserProperty;

class FigurePainter : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)

public:
    std::vector<Drawing> drawings;

    QSizeF intrinsicSize(QTextDocument* document, int, const QTextFormat& format) override
    {
        return QSizeF(drawingIn(format).size).scaled(document->pageSize() * 0.95, Qt::KeepAspectRatio);
    }

    void drawObject(QPainter* painter, const QRectF& box, QTextDocument*, int, const QTextFormat& format) override
    {
        const auto size = drawingIn(format).size;
        painter->save();
        painter->translate(box.topLeft());
        painter->scale(box.width() / size.width(), box.width() / size.width());
        drawingIn(format).paint(*painter);
        painter->restore();
    }

private:
    const Drawing& drawingIn(const QTextFormat& format) const
    {
        return drawings.at(static_cast<std::size_t>(format.intProperty(figureIndex)));
    }
};

std::string writePdf(const QPageSize& page, double marginMillimetres,
                     const std::function<void(QPdfWriter&, QPainter&)>& paint)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("CLScope");
    writer.setResolution(96);
    writer.setPageSize(page);
    writer.setPageMargins(QMarginsF() + marginMillimetres, QPageLayout::Millimeter);
    QPainter painter(&writer);
    paint(writer, painter);
    painter.end();
    return buffer.data().toStdString();
}

int pageOf(const QTextDocument& text, const QTextBlock& block)
{
    return static_cast<int>(text.documentLayout()->blockBoundingRect(block).bottom() / text.pageSize().height());
}

/// Qt has no "keep with next", so a heading that its first paragraph or its chart would leave behind starts a page.
void keepHeadingsWithTheirContent(QTextDocument& text)
{
    const auto isHeading = [](const QTextBlock& block) { return block.blockFormat().headingLevel() > 0; };
    for (auto block = text.begin(); block.isValid(); block = block.next()) {
        if (!isHeading(block) || isHeading(block.previous()))
            continue;
        text.pageCount(); // finishes the lazy layout
        auto content = block;
        while (isHeading(content))
            content = content.next();
        if (content.next().text().contains(QChar::ObjectReplacementCharacter))
            content = content.next();
        if (content.isValid() && pageOf(text, content) > pageOf(text, block)) {
            auto format = block.blockFormat();
            format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
            QTextCursor(block).setBlockFormat(format);
            text.setPageSize(text.pageSize()); // lays all out again; Qt's partial layout loses pages
        }
    }
}

/// Qt lays out a long text in more than linear time. So it gets parts of a few pages, each starting a page.
std::vector<Document> partsOf(const Document& document)
{
    constexpr std::size_t usualLines = 400;
    std::vector<Document> parts(1);
    std::size_t lines = 0;
    const auto add = [&](const Passage& passage, std::size_t length) {
        const auto* heading = std::get_if<Heading>(&passage);
        const bool afterHeading = parts.back().empty() || std::holds_alternative<Heading>(parts.back().back());
        if (!afterHeading && (lines > usualLines * (heading ? 1 : 2) || (heading && heading->startsPage))) {
            parts.emplace_back();
            lines = 0;
        }
        parts.back().push_back(passage);
        lines += length;
    };
    for (const auto& passage : document) {
        const auto* table = std::get_if<Table>(&passage);
        if (!table || table->rows.empty())
            add(passage, std::holds_alternative<Figure>(passage) ? 30 : 2);
        for (std::size_t first = 0; table && first < table->rows.size(); first += usualLines) {
            const auto rows = std::span(table->rows).subspan(first, std::min(usualLines, table->rows.size() - first));
            add(Table{table->header, {rows.begin(), rows.end()}}, rows.size());
        }
    }
    return parts;
}

constexpr int footerHeight = 20;

struct LaidOutPart {
    LaidOutPart(const Document& document, const Illustrator& illustrate, QPdfWriter& writer);
    void paintPage(int number, QPainter& painter) const;
    /// Each with its page, from 0.
    std::vector<std::pair<std::string, int>> sections() const;

    FigurePainter figures;
    QTextDocument text;
};
using LaidOutParts = std::vector<std::unique_ptr<LaidOutPart>>;

LaidOutPart::LaidOutPart(const Document& document, const Illustrator& illustrate, QPdfWriter& writer)
{
    text.documentLayout()->setPaintDevice(&writer);
    text.documentLayout()->registerHandler(figureObject, &figures);
    text.setDefaultFont(QFont(QFont().family(), 8));
    text.setDefaultStyleSheet("td, th { padding: 1px 8px 1px 0; font-size: 7pt } th { text-align: left } pre { "
                              "white-space: pre-wrap } table { margin-bottom: 10px } .warning { background: #fff4e0 }");
    // A control character marks each figure's place, for no text in the document can hold one.
    const auto mark = "\x01";
    const auto html = htmlBody(document, [&](const Figure& figure) {
        figures.drawings.push_back(illustrate(figure));
        return std::string("<p>") + mark + "</p>";
    });
    text.setHtml(qt(replaced(html, "<th>", "<th align=\"left\">")));
    int index = 0;
    for (auto cursor = text.find(mark); !cursor.isNull(); cursor = text.find(mark, cursor)) {
        QTextCharFormat format;
        format.setObjectType(figureObject);
        format.setProperty(figureIndex, index++);
        cursor.insertText(QString(QChar::ObjectReplacementCharacter), format);
    }
    text.setPageSize(QSizeF(writer.width(), writer.height() - footerHeight));
    keepHeadingsWithTheirContent(text);
}

void LaidOutPart::paintPage(int number, QPainter& painter) const
{
    QAbstractTextDocumentLayout::PaintContext context;
    context.clip = QRectF(QPointF(0, number * text.pageSize().height()), text.pageSize());
    context.palette.setColor(QPalette::Text, Qt::black);
    painter.save();
    painter.translate(-context.clip.topLeft());
    painter.setClipRect(context.clip);
    text.documentLayout()->draw(&painter, context);
    painter.restore();
}

std::vector<std::pair<std::string, int>> LaidOutPart::sections() const
{
    std::vector<std::pair<std::string, int>> found;
    for (auto block = text.begin(); block.isValid(); block = block.next())
        if (block.blockFormat().headingLevel() == 2)
            found.emplace_back(block.text().toStdString(), pageOf(text, block));
    return found;
}

/// Of what follows the first part, if that has so many pages.
Table contentsOf(const LaidOutParts& parts, int pages)
{
    Table contents;
    for (const auto& part : std::span(parts).subspan(1)) {
        for (const auto& [title, page] : part->sections())
            contents.rows.push_back({title, "page " + std::to_string(pages + page + 1)});
        pages += part->text.pageCount();
    }
    return contents;
}

} // namespace

std::string pdfOf(const Figure& figure)
{
    const auto drawing = drawingOf(figure);
    return writePdf(QPageSize(QSizeF(drawing.size) / 96, QPageSize::Inch, {}, QPageSize::ExactMatch), 0,
                    [&](QPdfWriter&, QPainter& painter) { drawing.paint(painter); });
}

std::string pdfOf(const Document& document, const Illustrator& illustrate)
{
    return writePdf(QPageSize(QPageSize::A4), 16, [&](QPdfWriter& writer, QPainter& painter) {
        const auto layOut = [&](const Document& part) {
            return std::make_unique<LaidOutPart>(part, illustrate, writer);
        };
        const auto texts = partsOf(document);
        auto parts = mapped(texts, layOut);
        // The contents end the first part, and may make it longer.
        for (int pages = 0; pages < parts.front()->text.pageCount();) {
            pages = parts.front()->text.pageCount();
            auto first = texts.front();
            if (const auto contents = contentsOf(parts, pages); contents.rows.size() >= leastSectionsListed) {
                append(first, {Heading{3, "Contents"}, contents});
                parts.front() = layOut(first);
            }
        }
        int number = 0;
        for (const auto& part : parts)
            for (int page = 0; page < part->text.pageCount(); ++page) {
                if (number++ > 0)
                    writer.newPage();
                part->paintPage(page, painter);
                painter.setFont(part->text.defaultFont());
                painter.drawText(QRect(0, 0, writer.width(), writer.height()), Qt::AlignHCenter | Qt::AlignBottom,
                                 QString("Page %1").arg(number));
            }
    });
}

} // namespace clscope

#include "pdf.moc"
