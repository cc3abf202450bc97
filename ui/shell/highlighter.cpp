#include "ui/shell/highlighter.h"

#include <QPlainTextEdit>
#include <QRegularExpression>

namespace clscope {
namespace {

struct TokenStyle {
    const char* pattern;
    QRgb onLight;
    QRgb onDark;
};

/// The first that matches at a place wins.
constexpr TokenStyle tokenStyles[]{
    {R"(//.*|/\*.*?(?:\*/|$))", 0x66707a, 0x98a2ad},
    {R"("(?:\\.|[^"])*"|^\s*#\s*\w+)", 0xa3480a, 0xf0a868},
    {R"(\b(?:(?:__)?(?:kernel|global|local|constant|private|read_only|write_only|read_write)|const|restrict|volatile|)"
     R"(static|inline|typedef|struct|union|enum|if|else|for|while|do|switch|case|default|break|continue|return|sizeof)\b)",
     0x8a2aa8, 0xd9a0f5},
    {R"(\b(?:(?:u?(?:char|short|int|long)|half|float|double)\d*|void|bool|unsigned|signed|\w+_t)\b)", 0x0b5cad,
     0x79b8ff},
    {R"(\b\d[\w.]*|\bCLK_\w+)", 0x0a7350, 0x6fd6ae},
};

constexpr int inComment = 1;

} // namespace

Highlighter::Highlighter(QPlainTextEdit* editor) : QSyntaxHighlighter(editor->document()), m_editor(editor) {}

void Highlighter::highlightBlock(const QString& text)
{
    static const QRegularExpression tokens = [] {
        QStringList patterns;
        for (const auto& style : tokenStyles)
            patterns << QString("(%1)").arg(style.pattern);
        return QRegularExpression(patterns.join('|'));
    }();
    const bool dark = m_editor->palette().color(QPalette::Base).lightness() < 128;
    // A comment that is still open is read as if it began on this line.
    const QString opening = previousBlockState() == inComment ? "/*" : "";
    setCurrentBlockState(0);
    for (const auto& match : tokens.globalMatch(opening + text)) {
        const auto& style = tokenStyles[match.lastCapturedIndex() - 1];
        const auto start = std::max<qsizetype>(0, match.capturedStart() - opening.size());
        setFormat(static_cast<int>(start), static_cast<int>(match.capturedEnd() - opening.size() - start),
                  QColor(dark ? style.onDark : style.onLight));
        if (match.captured().startsWith("/*") && !match.captured().mid(2).endsWith("*/"))
            setCurrentBlockState(inComment);
    }
}

} // namespace clscope
