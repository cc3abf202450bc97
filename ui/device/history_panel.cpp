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

QStringList cellsOf(const HistoryEntry& entry)
{
    const auto state = !entry.problem.empty()                ? "damaged "
                       : entry.status == RunStatus::Complete ? ""
                                                             : std::string(nameOf(entry.status)) + ": ";
    return {qt(oneLine(state + (entry.title.empty() ? entry.subject : entry.title))),
            QDateTime::fromString(qt(entry.started), Qt::ISODate).toLocalTime().toString("yyyy-MM-dd HH:mm") +
                qt(oneLine(entry.devices.empty() ? "" : " · " + join(entry.devices))) +
                qt(entry.seconds > 0 ? " · took " + formatSeconds(entry.seconds) : "")};
}

HistoryPanel::HistoryPanel()
{
    m_lister.setMaxThreadCount(1);
    m_list->setHeaderLabel("History");
    m_list->setAlternatingRowColors(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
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
        one->setMinimumWidth(52);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_hint);
    layout->addWidget(m_list);
    layout->addLayout(row({buttons[0], buttons[1], buttons[2], buttons[3]}));
}

void HistoryPanel::keepTo(Wing wing)
{
    m_wing = wing;
    m_list->clear();
    m_hint->setText(wing == Wing::Program  ? "Every trace is kept here."
                    : wing == Wing::Kernel ? "Every profile of a kernel is kept here."
                                           : "Every run is kept here. Click Run to make the first.");
    reload();
}

void HistoryPanel::reload()
{
    if (isVisible())
        m_lister.start([this] { QMetaObject::invokeMethod(this, [this, entries = listHistory()] { list(entries); }); });
}

void HistoryPanel::list(const std::vector<HistoryEntry>& entries)
{
    m_list->clear();
    QList<QTreeWidgetItem*> items;
    for (const auto& entry : entries) {
        if (m_wing != (entry.kind == EntryKind::Trace ? Wing::Program
                       : entry.isOfAKernel            ? Wing::Kernel
                                                      : Wing::Device))
            continue;
        auto* item = items.emplace_back(new QTreeWidgetItem({cellsOf(entry).join('\n')}));
        item->setData(0, Qt::UserRole, qt(entry.file));
        item->setToolTip(0, plainTip(entry.problem + entry.command + " " + entry.comment));
    }
    m_list->addTopLevelItems(items);
    m_hint->setVisible(items.empty());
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
    if (QMessageBox::question(this, "Delete",
                              qt("Delete " + counted(files.size(), m_wing == Wing::Program ? "trace" : "run") +
                                 " from the history?")) != QMessageBox::Yes)
        return;
    for (const auto& path : files)
        if (QFile file(qt(path)); file.remove())
            Q_EMIT removed({path});
        else
            Q_EMIT problem("Cannot delete " + path + ": " + file.errorString().toStdString());
    reload();
}

} // namespace clscope
