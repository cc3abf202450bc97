#include "ui/shell/manual.h"

#include "ui/shell/widgets.h"

#include <QDesktopServices>
#include <QFile>
#include <QKeyEvent>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>

namespace clscope {
namespace {

QString anchorOf(const QString& heading)
{
    return heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
}

} // namespace

Manual::Manual(QWidget* parent) : QTextBrowser(parent)
{
    named(this, "Manual");
    setWindowFlag(Qt::Window);
    setWindowTitle("CLScope's manual");
    setOpenLinks(false);
    document()->setDocumentMargin(18);
    resize(820, 620);
    connect(this, &QTextBrowser::anchorClicked, this, &Manual::open);
}

void Manual::open(const QUrl& place)
{
    if (!place.isRelative()) {
        QDesktopServices::openUrl(place);
        return;
    }
    QFile page(":/manual/" + (place.path().isEmpty() ? m_page : place.path()));
    if (!page.open(QIODevice::ReadOnly))
        return; // it is a file of the source tree
    m_page = page.fileName().section('/', -1);
    // The pictures are of the window, which the reader has at hand.
    setMarkdown(QString::fromUtf8(page.readAll()).remove(QRegularExpression(R"(!\[[^\]]*\]\([^)]*\))")));
    show();
    raise();
    activateWindow();
    for (auto block = document()->begin(); block.isValid(); block = block.next())
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == place.fragment()) {
            moveCursor(QTextCursor::End); // so that the heading comes to rest at the top
            setTextCursor(QTextCursor(block));
            return;
        }
}

void Manual::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Cancel))
        hide();
    QTextBrowser::keyPressEvent(event);
}

} // namespace clscope
