// A report as plain blocks of text, and its forms as terminal text, Markdown and HTML. Text always stays text.
#pragma once

#include "analysis/figure.h"

namespace clscope {

struct Heading {
    int level;
    std::string text;
    bool startsPage = false;
};
struct Paragraph {
    std::string text;
    bool warning = false;
};
struct Code {
    std::string text;
};
struct Table {
    Strings header;
    std::vector<Strings> rows;
};

using Passage = std::variant<Heading, Paragraph, Code, Table, Figure>;
using Document = std::vector<Passage>;

/// Figures are left out.
std::string plainText(const Document& document);
/// `picture` gives the markup that shows a figure.
std::string markdownText(const Document& document, const std::function<std::string(const Figure&)>& picture);
/// What goes inside <body>. It keeps to what Qt's rich text can also show.
std::string htmlBody(const Document& document, const std::function<std::string(const Figure&)>& picture);
std::string htmlEscaped(std::string_view text);
/// CSV, or with tabs what a spreadsheet takes from the clipboard. No cell can become a formula.
std::string spreadsheetText(const Table& table, char separator = ',');

} // namespace clscope
