#include "ui/shell/source_view.h"

#include "ui/shell/qt_text.h"

#include <QFontDatabase>
#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>

namespace clscope {
namespace {

struct LineShare : QTextBlockUserData {
    double share = 0;
    QString counts;
    QString label;
};

const LineShare* shareIn(const QTextBlock& block)
{
    return dynamic_cast<const LineShare*>(block.userData());
}

} // namespace

SourceView::SourceView(int labelLetters)
{
    setLineWrapMode(NoWrap);
    auto fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setStyleHint(QFont::Monospace);
    setFont(fixed);
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    setViewportMargins(fontMetrics().horizontalAdvance('0') * (7 + labelLetters), 0, 0, 0);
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
    setTextCursor(QTextCursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1)));
    centerCursor();
}

void SourceView::setProblems(const std::map<int, QString>& problems)
{
    // A cursor keeps to its line while the text is edited.
    QList<QTextEdit::ExtraSelection> marks;
    for (const auto& [line, message] : problems) {
        auto& mark = marks.emplace_back(QTextEdit::ExtraSelection{
            QTextCursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1))});
        mark.format.setBackground(QColor(213, 94, 0, 50));
        mark.format.setProperty(QTextFormat::FullWidthSelection, true);
        mark.format.setToolTip(message);
    }
    setExtraSelections(marks);
}

void SourceView::setShare(int line, double share, const QString& counts, const QString& label)
{
    if (auto block = document()->findBlockByNumber(line - 1); block.isValid()) {
        auto* data = new LineShare;
        data->share = share;
        data->counts = counts;
        data->label = label;
        block.setUserData(data);
    }
    m_numbers->update();
}

void SourceView::clearShares()
{
    for (auto block = document()->begin(); block.isValid(); block = block.next())
        block.setUserData(nullptr);
    m_numbers->update();
}

double SourceView::shareOf(int line) const
{
    const auto* data = shareIn(document()->findBlockByNumber(line - 1));
    return data ? data->share : 0;
}

void SourceView::paintEvent(QPaintEvent* event)
{
    QPlainTextEdit::paintEvent(event);
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::Base).lightness() < 128 ? QColor(255, 170, 130) : QColor(160, 40, 0));
    for (auto mark : extraSelections()) {
        mark.cursor.movePosition(QTextCursor::EndOfBlock);
        const auto end = cursorRect(mark.cursor);
        painter.drawText(end.adjusted(3 * fontMetrics().averageCharWidth(), 0, width(), 0), Qt::AlignVCenter,
                         "← " + mark.format.toolTip());
    }
}

void SourceView::changeEvent(QEvent* event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        m_highlighter->rehighlight();
}

void SourceView::keyPressEvent(QKeyEvent* event)
{
    const auto line = textCursor().block().text().left(textCursor().positionInBlock());
    QPlainTextEdit::keyPressEvent(event);
    if (event->key() == Qt::Key_Return && event->modifiers() == Qt::NoModifier && !isReadOnly())
        insertPlainText(line.left(line.indexOf(QRegularExpression(R"(\S|$)")))); // keeps the indentation
}

void SourceView::resizeEvent(QResizeEvent* event)
{
    const bool showedItsLine = QRect({}, event->oldSize()).intersects(cursorRect());
    QPlainTextEdit::resizeEvent(event);
    if (isReadOnly() && (showedItsLine || !event->oldSize().isValid()) && !viewport()->rect().intersects(cursorRect()))
        centerCursor();
    m_numbers->setGeometry(contentsRect().left(), viewport()->y(), viewportMargins().left(), viewport()->height());
}

bool SourceView::eventFilter(QObject* watched, QEvent* event)
{
    if (watched != m_numbers || (event->type() != QEvent::Paint && event->type() != QEvent::ToolTip))
        return QPlainTextEdit::eventFilter(watched, event);
    if (const auto* help = dynamic_cast<QHelpEvent*>(event)) {
        const auto* data = shareIn(cursorForPosition({0, help->y()}).block());
        QToolTip::showText(help->globalPos(), data ? plainTip(data->counts.toStdString()) : "", m_numbers);
    } else {
        paintGutter();
    }
    return true;
}

void SourceView::paintGutter()
{
    QPainter painter(m_numbers);
    for (auto block = firstVisibleBlock(); block.isValid() && !document()->isEmpty(); block = block.next()) {
        const auto line = blockBoundingGeometry(block).translated(contentOffset());
        if (line.top() > m_numbers->height())
            break;
        if (const auto* data = shareIn(block)) {
            painter.fillRect(
                QRectF(0, line.top() + 1, (m_numbers->width() - 2) * std::min(1.0, data->share), line.height() - 2),
                QColor(230, 159, 0, 140));
            painter.setPen(palette().color(QPalette::Text));
            painter.drawText(QRectF(2, line.top(), m_numbers->width(), line.height()), data->label);
        }
        painter.setPen(palette().color(QPalette::PlaceholderText));
        painter.drawText(QRectF(0, line.top(), m_numbers->width() - 4, line.height()), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
}

} // namespace clscope
