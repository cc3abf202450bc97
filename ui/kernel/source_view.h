// Source code to read, with line numbers. People edit in their own editor.
#pragma once

#include <QPlainTextEdit>

namespace clscope {

class SourceView : public QPlainTextEdit {
public:
    SourceView();

    /// Keeps the scroll position.
    void display(std::string_view text);
    /// Scrolls to the line, from 1, and marks it.
    void goTo(int line);

protected:
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* m_numbers = new QWidget(this);
};

} // namespace clscope
