// Source code with line numbers, colours, and the compiler's messages at their lines.
#pragma once

#include "ui/kernel/highlighter.h"

#include <QPlainTextEdit>
#include <map>

namespace clscope {

class SourceView : public QPlainTextEdit {
public:
    SourceView();

    /// Keeps the scroll position.
    void display(std::string_view text);
    /// Scrolls to the line, from 1.
    void goTo(int line);
    /// By line. Each is marked, and shown after the line's text.
    void setProblems(const std::map<int, QString>& problems);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* m_numbers = new QWidget(this);
    Highlighter* m_highlighter = new Highlighter(this);
};

} // namespace clscope
