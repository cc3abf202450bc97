// Source code with line numbers, colours, and the compiler's messages at their lines.
#pragma once

#include "ui/shell/highlighter.h"

#include <QPlainTextEdit>
#include <map>

namespace clscope {

class SourceView : public QPlainTextEdit {
public:
    /// `labelLetters` is the room in the gutter for the bars' labels.
    explicit SourceView(int labelLetters = 0);

    /// Keeps the scroll position.
    void display(std::string_view text);
    /// Scrolls to the line, from 1.
    void goTo(int line);
    /// By line. Each is marked, and shown after the line's text.
    void setProblems(const std::map<int, QString>& problems);

    /// Puts a bar in the gutter, whose tool tip has the counts. It keeps to its line while the text is edited.
    void setShare(int line, double share, const QString& counts, const QString& label = {});
    void clearShares();
    /// 0 for a line that has none.
    double shareOf(int line) const;

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void paintGutter();

    QWidget* m_numbers = new QWidget(this);
    Highlighter* m_highlighter = new Highlighter(this);
};

} // namespace clscope
