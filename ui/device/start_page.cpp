#include "ui/device/start_page.h"

#include "display/labels.h"
#include "runs/history.h"
#include "ui/device/history_panel.h"
#include "ui/shell/recent.h"

#include <QCommandLinkButton>
#include <QFileInfo>
#include <QHeaderView>

namespace clscope {

StartPage::StartPage(Workspace& workspace)
    : m_workspace(workspace),
      m_measure(jobButton(Job::Measure, "Measure this device",
                          "Transfers, memory, compute and launch cost, against the hardware's limits."))
{
    enlarge(m_name, 1.6);
    auto* recent = enlarge(plainLabel("Recent"), 1.15);
    m_recent->setHeaderHidden(true);
    m_recent->setColumnCount(2);
    m_recent->setRootIsDecorated(false);
    m_recent->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    m_recent->hide();
    m_noFiles->setAlignment(Qt::AlignTop);
    connect(m_recent, &QTreeWidget::itemActivated, this, [this](const QTreeWidgetItem* item) {
        Q_EMIT fileWanted(item->data(0, Qt::UserRole).toString().toStdString());
    });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(24, 20, 24, 16);
    layout->addWidget(m_name);
    layout->addWidget(m_brief);
    layout->addSpacing(12);
    layout->addLayout(
        row({m_measure,
             jobButton(Job::Trace, "Trace a program",
                       "Run any OpenCL program unchanged. See what to change, and what that saves."),
             jobButton(Job::Tune, "Tune a kernel",
                       "Open a .cl file. See why it is slow, and find its fastest work-group and options.")}));
    layout->addLayout(row({button("Do my frames fit?", [this] { Q_EMIT jobWanted(Job::Advise); }),
                           button("See a GPU's results", [this] { Q_EMIT jobWanted(Job::ShowExample); }),
                           button("Tune an example kernel", [this] { Q_EMIT jobWanted(Job::TuneExample); }), nullptr}));
    layout->addSpacing(12);
    layout->addWidget(recent);
    layout->addWidget(m_noFiles, 1);
    layout->addWidget(m_recent, 1);
    for (const auto signal : {&Workspace::runsChanged, &Workspace::runningChanged, &Workspace::devicesChanged})
        connect(&workspace, signal, this, &StartPage::refresh);
    connect(&workspace, &Workspace::runningChanged, this, [this] {
        if (isVisible())
            showEvent(nullptr);
    });
}

QPushButton* StartPage::jobButton(Job job, const QString& title, const QString& description)
{
    auto* card = named(new QCommandLinkButton(title, description), title);
    card->setIcon({});
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    card->setMinimumSize(180, 11 * fontMetrics().height() / 2);
    card->setStyleSheet(
        "QPushButton { border: 1px solid #0072b2; border-radius: 6px; background: palette(base); padding: 0 }"
        "QPushButton:hover, QPushButton:focus { border-width: 3px } QPushButton:disabled { border-color: gray }");
    connect(card, &QPushButton::clicked, this, [this, job] { Q_EMIT jobWanted(job); });
    return card;
}

void StartPage::setDevices(const std::vector<Device>& devices)
{
    m_devices = devices;
    refresh();
}

void StartPage::refresh()
{
    m_measure->setEnabled(!m_devices.empty() && !m_workspace.running());
    if (m_devices.empty()) {
        m_name->setText(m_workspace.discovering() ? "Looking for devices…" : "No OpenCL device");
        m_brief->setText(m_workspace.discovering() ? " " : "Results and traces from other machines still open here.");
        return;
    }
    const auto& device = m_devices.front();
    m_name->setText(qt(oneLine(join(mapped(m_devices, &Device::name)))));
    m_brief->setText(qt(oneLine(deviceBrief(device) + " · " + device.platform + ", driver " + device.driver +
                                (m_workspace.recalling() ? " · Looking for its last results…" : ""))));
}

void StartPage::showEvent(QShowEvent*)
{
    refresh();
    m_lister.start([this] { QMetaObject::invokeMethod(this, [this, entries = listHistory()] { list(entries); }); });
}

void StartPage::list(const std::vector<HistoryEntry>& history)
{
    constexpr int most = 16;
    m_recent->clear();
    const auto add = [this](const QString& name, const QString& about, const std::string& path) {
        if (m_recent->topLevelItemCount() < most)
            (new QTreeWidgetItem(m_recent, {name, about}))->setData(0, Qt::UserRole, qt(path));
    };
    for (const auto& path : recentFiles())
        if (!path.starts_with(historyFolder())) // those have names of their own
            add(QFileInfo(qt(path)).fileName(), QFileInfo(qt(path)).path(), path);
    for (const auto& entry : history)
        if (entry.problem.empty())
            add(cellsOf(entry).front(), cellsOf(entry).back(), entry.file);
    m_recent->setVisible(m_recent->topLevelItemCount() > 0);
    m_noFiles->setVisible(m_recent->topLevelItemCount() == 0);
}

} // namespace clscope
