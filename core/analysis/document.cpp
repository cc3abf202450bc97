#include "analysis/document.h"

#include "model/formatted.h"
#include "model/protocol.h"

#include <charconv>

namespace clscope {
namespace {

/// A longer cell runs on, and does not widen its column.
constexpr std::size_t widestColumn = 72;

std::size_t columnsOf(std::string_view text)
{
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

std::string alignedTable(const Table& table)
{
    auto rows = table.rows;
    if (!table.header.empty())
        rows.insert(rows.begin(), table.header);
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            if (columnsOf(row[i]) <= widestColumn)
                widths[i] = std::max(widths[i], columnsOf(row[i]));
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i)
            line += "  " + oneLine(row[i]) + std::string(widths[i] - std::min(widths[i], columnsOf(row[i])), ' ');
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string indented(const std::string& text)
{
    return join(mapped(split(text, '\n'), [](const std::string& line) { return "    " + oneLine(line) + '\n'; }), "");
}

std::string markdownEscaped(std::string_view raw)
{
    const auto text = oneLine(trimmed(raw));
    const auto isWord = [&](std::size_t i) {
        return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i]));
    };
    const auto afterDigits = text.find_first_not_of("0123456789");
    std::string escaped;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool startsList = (i == 0 && (c == '-' || c == '+' || c == '=')) ||
                                (i == afterDigits && i > 0 && (c == '.' || c == ')') && !isWord(i + 1));
        const bool startsLink = c == ':' && text.compare(i, 3, "://") == 0;
        if (std::string_view("\\`*[]|#~$").find(c) != std::string_view::npos || startsList || startsLink ||
            (c == '_' && !(isWord(i - 1) && isWord(i + 1))))
            escaped += '\\';
        escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    }
    return escaped;
}

std::string spreadsheetCell(const std::string& raw, char separator)
{
    auto text = oneLine(raw);
    double number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool isNumber = parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size();
    if (const auto start = trimmed(text);
        !isNumber && !start.empty() && std::string_view("=+-@").find(start.front()) != std::string_view::npos)
        text.insert(0, "'");
    return text.find_first_of(std::string{separator, '"', ';'}) == std::string::npos
               ? text
               : '"' + replaced(text, "\"", "\"\"") + '"';
}

template <class Visitor>
Strings each(const Document& document, const Visitor& visitor)
{
    auto pieces = mapped(document, [&](const Passage& passage) -> std::string { return std::visit(visitor, passage); });
    std::erase(pieces, "");
    return pieces;
}

} // namespace

std::string plainText(const Document& document)
{
    auto text =
        join(each(document, Overloaded{[](const Heading& heading) { return '\n' + oneLine(heading.text) + '\n'; },
                                       [](const Paragraph& paragraph) {
                                           return (paragraph.warning ? "! " : "  ") + oneLine(paragraph.text) + '\n';
                                       },
                                       [](const Code& code) { return indented(code.text); },
                                       [](const Table& table) { return alignedTable(table); },
                                       [](const Figure&) { return std::string(); }}),
             "");
    return text.erase(0, text.starts_with('\n'));
}

std::string markdownText(const Document& document, const std::function<std::string(const Figure&)>& picture)
{
    const auto row = [](const Strings& cells) { return "| " + join(mapped(cells, markdownEscaped), " | ") + " |\n"; };
    return join(each(document,
                     Overloaded{[](const Heading& heading) {
                                    return formatted("{:#>{}} {}\n", "", heading.level, markdownEscaped(heading.text));
                                },
                                [](const Paragraph& paragraph) {
                                    return (paragraph.warning ? "> " : "") + markdownEscaped(paragraph.text) + '\n';
                                },
                                [](const Code& code) { return indented(code.text); },
                                [&](const Table& table) {
                                    const auto columns =
                                        table.rows.empty() ? table.header.size() : table.rows.front().size();
                                    return row(table.header.empty() ? Strings(columns) : table.header) + "|" +
                                           join(Strings(columns, "---|"), "") + '\n' +
                                           join(mapped(table.rows, row), "");
                                },
                                picture}),
                "\n");
}

std::string htmlEscaped(std::string_view text)
{
    return replaced(replaced(replaced(replaced(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string htmlBody(const Document& document, const std::function<std::string(const Figure&)>& picture)
{
    const auto row = [](const Strings& cells, const char* tag) {
        return "<tr>" +
               join(mapped(cells,
                           [&](const std::string& cell) {
                               return formatted("<{0}>{1}</{0}>", tag, htmlEscaped(oneLine(cell)));
                           }),
                    "") +
               "</tr>\n";
    };
    return join(
        each(document,
             Overloaded{
                 [](const Heading& heading) {
                     return formatted("<h{0}>{1}</h{0}>", heading.level, htmlEscaped(oneLine(heading.text)));
                 },
                 [](const Paragraph& paragraph) {
                     return formatted("<p{}>{}</p>", paragraph.warning ? " class=\"warning\"" : "",
                                      htmlEscaped(oneLine(paragraph.text)));
                 },
                 [](const Code& code) {
                     return "<pre>" + htmlEscaped(join(mapped(split(code.text, '\n'), oneLine), "\n")) + "</pre>";
                 },
                 [&](const Table& table) {
                     return "<table>" + (table.header.empty() ? "" : "<thead>" + row(table.header, "th") + "</thead>") +
                            join(mapped(table.rows, [&](const Strings& cells) { return row(cells, "td"); }), "") +
                            "</table>";
                 },
                 picture}),
        "\n");
}

std::string spreadsheetText(const Table& table, char separator)
{
    const auto line = [&](const Strings& cells) {
        return join(mapped(cells, [&](const std::string& cell) { return spreadsheetCell(cell, separator); }),
                    {&separator, 1}) +
               '\n';
    };
    return line(table.header) + join(mapped(table.rows, line), "");
}

} // namespace clscope
