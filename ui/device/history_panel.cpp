#include "ui/device/history_panel.h"

#include "runs/history.h"
#include "system/files.h"

#include <QDateTime>
#include <QDialogButtonBox>
#include <QFile>
#include <QFormLayout>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>

namespace clscope {

namespace {

/// What a run's command names before its options: experiments, or a kernel's file.
std::string subjectOf(const std::string& command)
{
    const auto all = words(command.substr(0, command.find(" -")));
    const Strings named(all.begin() + std::min<std::ptrdiff_t>(2, std::ssize(all)), all.end());
    if (all.size() > 2 && all[1] == "kernel")
        return split(named.front(), '/').back();
    return named.empty() ? "everything" : named.size() > 3 ? counted(named.size(), "selection") : join(named);
}

} // namespace

QStringList cellsOf(const HistoryEntry& entry)
{
    const auto state = !entry.problem.empty()                ? "damaged "
                       : entry.status == RunStatus::Complete ? ""
                                                             : std::string(nameOf(entry.status)) + ": ";
    return {QDateTime::fromString(qt(entry.started), Qt::ISODate).toLocalTime().toString("yyyy-MM-dd HH:mm"),
            qt(oneLine(state +
                       (entry.title.empty() ? subjectOf(entry.command) + " on " + join(entry.devices) : entry.title)))};
}

HistoryPanel::HistoryPanel()
{
    m_lister.setMaxThreadCount(1);
    m_list->setHeaderLabels({"Started", "Run"});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setSelectionMode(QAbstractItemView::ExtendedSelection);
    connect(m_list, &QTreeWidget::itemActivated, this, [this] { Q_EMIT openRequested(selectedFiles(), false); });
    const std::array buttons{button("Open", [this] { Q_EMIT openRequested(selectedFiles(), false); }),
                             button("Overlay", [this] { Q_EMIT openRequested(selectedFiles(), true); }),
                             button("Edit…", [this] { edit(); }), button("Delete", [this] { remove(); })};
    const auto enable = [this, buttons] {
        for (auto* one : buttons)
            one->setEnabled(!m_list->selectedItems().empty());
    };
    connect(m_list, &QTreeWidget::itemSelectionChanged, this, enable);
    enable();
    for (auto* one : buttons)
        one->setMinimumWidth(56);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_hint);
    layout->addWidget(m_list);
    layout->addLayout(row({buttons[0], buttons[1], buttons[2], buttons[3]}));
}

void HistoryPanel::reload()
{
    if (isVisible())
        m_lister.start([this] { QMetaObject::invokeMethod(this, [this, entries = listHistory()] { list(entries); }); });
}

void HistoryPanel::list(const std::vector<HistoryEntry>& entries)
{
    m_list->clear();
    m_hint->setVisible(entries.empty());
    QList<QTreeWidgetItem*> items;
    for (const auto& entry : entries) {
        auto* item = items.emplace_back(new QTreeWidgetItem(cellsOf(entry)));
        item->setData(0, Qt::UserRole, qt(entry.file));
        item->setToolTip(1, plainTip(entry.problem + entry.command + " " + entry.comment));
    }
    m_list->addTopLevelItems(items);
    m_list->resizeColumnToContents(0);
}

Strings HistoryPanel::selectedFiles() const
{
    Strings files;
    for (QTreeWidgetItemIterator item(m_list, QTreeWidgetItemIterator::Selected); *item; ++item)
        files.push_back((*item)->data(0, Qt::UserRole).toString().toStdString());
    return files;
}

void HistoryPanel::edit()
try {
    const auto file = selectedFiles().at(0);
    if (isTraceFile(file))
        return Q_EMIT problem("A trace is named by its command, and has no title or notes to edit.");
    const auto before = loadResults(file);
    QDialog dialog(this);
    dialog.setWindowTitle("Title and notes");
    auto* title = named(new QLineEdit(qt(before->title)), "Title");
    auto* comment = named(new QPlainTextEdit(qt(before->comment)), "Notes");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* form = new QFormLayout(&dialog);
    form->addRow("Title", title);
    form->addRow("Notes", comment);
    form->addRow(buttons);
    if (dialog.exec() != QDialog::Accepted)
        return;
    Q_EMIT edited(annotate(file, {title->text().toStdString(), comment->toPlainText().toStdString()}));
    reload();
} catch (const std::runtime_error& error) {
    Q_EMIT problem(error.what());
}

void HistoryPanel::remove()
{
    const auto files = selectedFiles();
    if (QMessageBox::question(this, "Delete", qt("Delete " + counted(files.size(), "run") + " from the history?")) !=
        QMessageBox::Yes)
        return;
    for (const auto& path : files)
        if (QFile file(qt(path)); !file.remove())
            Q_EMIT problem("Cannot delete " + path + ": " + file.errorString().toStdString());
    reload();
}

} // namespace clscope
