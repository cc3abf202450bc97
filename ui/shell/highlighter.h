// Colours for OpenCL C.
#pragma once

#include <QSyntaxHighlighter>

class QPlainTextEdit;

namespace clscope {

class Highlighter : public QSyntaxHighlighter {
public:
    /// Its colours suit the editor's background.
    explicit Highlighter(QPlainTextEdit* editor);

protected:
    void highlightBlock(const QString& text) override;

private:
    QPlainTextEdit* m_editor;
};

} // namespace clscope
