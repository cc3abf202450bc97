#include "ui/kernel/source_view.h"

#include "ui/qt_text.h"

#include <QFontDatabase>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>

namespace clscope {

SourceView::SourceView()
{
    setReadOnly(true);
    setLineWrapMode(NoWrap);
    auto fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setStyleHint(QFont::Monospace);
    setFont(fixed);
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    setViewportMargins(fontMetrics().horizontalAdvance("00000"), 0, 0, 0);
    m_numbers->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, m_numbers, [this] { m_numbers->update(); });
}

void SourceView::display(std::string_view text)
{
    const int position = verticalScrollBar()->value();
    setPlainText(qt(text));
    setExtraSelections({});
    verticalScrollBar()->setValue(position);
}

void SourceView::goTo(int line)
{
    QTextEdit::ExtraSelection mark{QTextCursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1))};
    mark.format.setBackground(QColor(230, 159, 0, 70));
    mark.format.setProperty(QTextFormat::FullWidthSelection, true);
    setTextCursor(mark.cursor);
    setExtraSelections({mark});
    centerCursor();
}

void SourceView::resizeEvent(QResizeEvent* event)
{
    QPlainTextEdit::resizeEvent(event);
    m_numbers->setGeometry(contentsRect().left(), viewport()->y(), viewportMargins().left(), viewport()->height());
}

bool SourceView::eventFilter(QObject* watched, QEvent* event)
{
    if (watched != m_numbers || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    QPainter painter(m_numbers);
    painter.setPen(palette().color(QPalette::PlaceholderText));
    for (auto block = firstVisibleBlock(); block.isValid() && !document()->isEmpty(); block = block.next()) {
        const auto line = blockBoundingGeometry(block).translated(contentOffset());
        if (line.top() > m_numbers->height())
            break;
        painter.drawText(QRectF(0, line.top(), m_numbers->width() - 4, line.height()), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
    return true;
}

} // namespace clscope
