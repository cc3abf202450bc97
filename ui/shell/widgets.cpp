#include "ui/shell/widgets.h"
#include "model/errors.h"

#include <QAbstractItemView>
#include <QAbstractTextDocumentLayout>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTableView>
#include <QtMath>

namespace clscope {

QString withoutFlags(std::string_view text)
{
    static const QRegularExpression aside(R"( \(option --[^()<]*\))");
    return qt(text).remove(aside);
}

std::string withoutCommands(const std::string& text)
{
    auto sentences = split(replaced(oneLine(withoutFlags(text).toStdString()), ". ", ".\n"), '\n');
    std::erase_if(sentences, [](const std::string& one) {
        return one.find("clscope ") != std::string::npos &&
               (one.find(" --") != std::string::npos || one.find(" -d ") != std::string::npos);
    });
    return join(sentences, " ");
}

QLabel* plainLabel(std::string_view text)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    label->setText(qt(text));
    return label;
}

QLabel* enlarge(QLabel* label, double factor)
{
    auto font = label->font();
    font.setPointSizeF(factor * QFontInfo(font).pointSizeF());
    font.setBold(true);
    label->setFont(font);
    return label;
}

QPushButton* button(const QString& text, std::function<void()> clicked)
{
    auto* made = named(new QPushButton(text), text);
    QObject::connect(made, &QPushButton::clicked, made, std::move(clicked));
    return made;
}

QHBoxLayout* row(std::initializer_list<QWidget*> widgets)
{
    auto* layout = new QHBoxLayout;
    for (auto* widget : widgets)
        widget ? layout->addWidget(widget) : layout->addStretch();
    return layout;
}

void offer(QComboBox* box, const std::vector<std::pair<std::string, QVariant>>& items, const QVariant& current)
{
    bool same = box->count() == std::ssize(items);
    for (int i = 0; same && i < box->count(); ++i)
        same = box->itemData(i) == items[i].second && box->itemText(i) == qt(items[i].first);
    if (!same) {
        box->clear();
        for (const auto& [text, data] : items)
            box->addItem(qt(text), data);
    }
    box->setCurrentIndex(box->findData(current));
}

void readField(QLineEdit* edit, const std::function<void(const std::string&)>& read)
{
    markInvalid(edit, false);
    try {
        if (!edit->text().trimmed().isEmpty())
            read(edit->text().trimmed().toStdString());
    } catch (const InputError&) {
        markInvalid(edit, true);
        throw;
    }
}

void markInvalid(QWidget* widget, bool invalid)
{
    const QString style = invalid ? "background: rgba(230, 159, 0, 70)" : "";
    if (widget->styleSheet() != style)
        widget->setStyleSheet(style);
}

void showTabBar(QTabWidget* tabs, bool shown)
{
    tabs->tabBar()->setVisible(shown);
    tabs->setFocusProxy(shown ? tabs->tabBar() : nullptr);
    tabs->setFocusPolicy(shown ? Qt::TabFocus : Qt::NoFocus);
}

void copyText(std::string_view text)
{
    QApplication::clipboard()->setText(qt(text));
}

void makeCopyable(QAbstractItemView* view)
{
    auto* copy = view->addAction("Copy", QKeySequence::Copy, [view] {
        const auto* model = view->model();
        Table table;
        for (int column = 0; column < model->columnCount(); ++column)
            table.header.push_back(model->headerData(column, Qt::Horizontal).toString().toStdString());
        auto selected = view->selectionModel()->selectedRows();
        std::ranges::sort(selected, {},
                          [](const QModelIndex& index) { return std::pair(index.parent().row(), index.row()); });
        for (const auto& index : selected) {
            auto& cells = table.rows.emplace_back();
            for (int column = 0; column < model->columnCount(); ++column)
                cells.push_back(index.siblingAtColumn(column).data(Qt::EditRole).toString().toStdString());
        }
        copyText(spreadsheetText(table, '\t'));
    });
    copy->setShortcutContext(Qt::WidgetShortcut);
    view->setContextMenuPolicy(Qt::ActionsContextMenu);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setSelectionMode(QAbstractItemView::ExtendedSelection);
}

void makeSortable(QTableView* view, std::initializer_list<int> widths)
{
    view->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    view->horizontalHeader()->setStretchLastSection(true);
    view->setSortingEnabled(true);
    view->setAlternatingRowColors(true);
    view->setShowGrid(false);
    view->setTabKeyNavigation(false); // or Tab could never leave it
    view->setWordWrap(false);
    view->verticalHeader()->hide();
    view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 6);
    int column = 0;
    for (const int letters : widths)
        view->setColumnWidth(column++, letters * view->fontMetrics().horizontalAdvance('n'));
    makeCopyable(view);
}

Banner::Banner()
    : m_action(button("Act", [this] {
          hide();
          std::invoke(std::function(m_act));
      }))
{
    setObjectName("banner");
    auto* layout = row({m_text, m_action, button("Dismiss", [this] { hide(); })});
    layout->setStretch(0, 1);
    layout->setContentsMargins(10, 4, 4, 4);
    setLayout(layout);
    hide();
}

void Banner::say(std::string_view text, bool warning, const QString& action, std::function<void()> act)
{
    setStyleSheet(QString("#banner { background: rgba(%1, 50); border-left: 4px solid rgb(%1) }")
                      .arg(warning ? "230, 159, 0" : "0, 114, 178"));
    m_text->setText(withoutFlags(text.substr(0, 1500)));
    m_action->setText(action);
    m_action->setAccessibleName(action);
    m_action->setVisible(!action.isEmpty());
    m_act = std::move(act);
    show();
}

DocumentView::DocumentView()
{
    setOpenLinks(false);
    setWordWrapMode(QTextOption::WordWrap); // a narrow table scrolls, and breaks no word
    document()->setDocumentMargin(14);
    document()->setDefaultStyleSheet(
        "td, th { padding: 2px 18px 2px 0 } h1 { font-size: x-large } h2 { font-size: large } h3 { font-size: medium } "
        "table { margin-bottom: 12px } "
        "pre { white-space: pre-wrap } .warning { background: rgba(230, 159, 0, 0.22) }");
}

void DocumentView::unroll()
{
    setFrameShape(NoFrame);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) { setFixedHeight(qCeil(size.height())); });
}

void DocumentView::display(const Document& document)
{
    Document shown;
    for (auto passage : document) {
        if (auto* paragraph = std::get_if<Paragraph>(&passage);
            paragraph && paragraph->text.find("clscope ") != std::string::npos)
            paragraph->text = withoutCommands(paragraph->text);
        if (const auto* code = std::get_if<Code>(&passage); !code || !code->text.starts_with("clscope "))
            shown.push_back(std::move(passage));
        else if (auto* lead = shown.empty() ? nullptr : std::get_if<Paragraph>(&shown.back()))
            lead->text = replaced(lead->text, ", or run:", ".");
    }
    auto html = replaced(htmlBody(shown, [](const Figure&) { return std::string(); }), "<th>", "<th align=\"left\">");
    if (html == m_html)
        return;
    const int position = verticalScrollBar()->value();
    setHtml(withoutFlags(m_html = std::move(html)));
    verticalScrollBar()->setValue(position);
}

} // namespace clscope
