// The three workspaces: choosing one, and what each shows of the window's controls.
#include "ui/shell/main_window.h"

#include "runs/history.h"
#include "ui/device/history_panel.h"
#include "ui/device/summary_page.h"
#include "ui/kernel/kernel_page.h"
#include "ui/trace/trace_page.h"

#include <QActionGroup>
#include <QToolBar>

namespace clscope {

void MainWindow::makeWingBar()
{
    auto* bar = named(new QToolBar(this), "Workspaces");
    bar->setMovable(false);
    bar->setStyleSheet(
        "QToolButton { padding: 14px 2px; min-width: 68px; border: none; border-left: 3px solid transparent } "
        "QToolButton:checked { border-left-color: #0072b2; background: palette(base); font-weight: bold }");
    addToolBar(Qt::LeftToolBarArea, bar);
    m_wings = new QActionGroup(this);
    m_devicePage = m_summary;
    const auto add = [&](const QString& title, const QString& purpose, const std::function<QWidget*()>& page) {
        const auto keys = QString("Alt+%1").arg(m_wings->actions().size() + 1);
        auto* action =
            m_wings->addAction(bar->addAction(title, keys, this, [this, page] { m_tabs->setCurrentWidget(page()); }));
        action->setObjectName(title + " workspace");
        action->setToolTip(purpose + " (" + keys + ")");
        action->setCheckable(true);
    };
    add("Device", "How fast is it, and by which route should data go?", [this] { return m_devicePage; });
    add("Program", "Where does its time go, and what should change?", [this] { return m_tracePage; });
    add("Kernel", "Why is it slow, and which settings are best?", [this] { return m_kernel; });
    for (auto* page : std::initializer_list<QWidget*>{m_kernel, m_tracePage})
        m_tabs->setTabVisible(m_tabs->indexOf(page), false);
    connect(m_tabs, &QTabWidget::currentChanged, this, &MainWindow::enterWing);
}

Wing MainWindow::wing() const
{
    const auto* page = m_tabs->currentWidget();
    return page == m_tracePage ? Wing::Program : page == m_kernel ? Wing::Kernel : Wing::Device;
}

void MainWindow::enterWing()
{
    const auto now = wing();
    if (now == Wing::Device)
        m_devicePage = m_tabs->currentWidget();
    const auto before = std::exchange(m_entered, now);
    if (before == now)
        return;
    m_banner->hide();
    m_wings->actions().at(static_cast<int>(now))->setChecked(true);
    showTabBar(m_tabs, now == Wing::Device);
    m_setup.devices->setVisible(now != Wing::Program);
    if (before.value_or(Wing::Device) == Wing::Device)
        m_deviceSideTab = m_sideTabs->currentIndex();
    m_sideTabs->setCurrentIndex(now == Wing::Device ? m_deviceSideTab : m_sideTabs->indexOf(m_history));
    showTabBar(m_sideTabs, now == Wing::Device);
    if (now == Wing::Device) // it is all of that workspace's settings
        m_showSidebar->setChecked(true);
    m_history->keepTo(now);
    for (int i = 0; i < m_views.size(); ++i) // a trace has views of its own
        m_views[i]->setShortcut(now == Wing::Program ? QString() : QString("Ctrl+%1").arg(i + 1));

    m_run->setIconText(now == Wing::Kernel ? "▶ Profile" : "▶ Run");
    m_toolBar->clear();
    if (now == Wing::Program)
        m_toolBar->addActions({m_trace, m_traceAgain, m_stop, m_gap, m_showSidebar, m_saveReport});
    else if (now == Wing::Kernel)
        m_toolBar->addActions({m_run, m_stop, m_effort, m_gap, m_showSidebar, m_copyCommand, m_saveReport});
    else
        m_toolBar->addActions({m_run, m_stop, m_effort, m_gap, m_copyCommand, m_saveChart, m_saveReport});
    for (auto* action : {m_run, m_trace})
        if (auto* main = m_toolBar->widgetForAction(action))
            main->setStyleSheet(
                "QToolButton { border: none; border-radius: 3px; padding: 5px 14px; font-weight: bold } "
                "QToolButton:enabled { background: #0072b2; color: white }");
    updateActions();
}

void MainWindow::runWing()
{
    switch (wing()) {
    case Wing::Device: return start([this] { return m_setup.plan(); });
    case Wing::Program: return m_traces.timeline() ? traceAgain() : askForProgram();
    case Wing::Kernel: return m_kernel->profile();
    }
}

void MainWindow::forget(const Strings& files)
{
    auto runs = m_workspace.wholeRuns();
    if (std::erase_if(runs, [&](const RunPtr& run) { return contains(files, historyPath(run->id)); }) > 0)
        m_workspace.show(runs);
    if (contains(files, m_traces.file()))
        m_traces.close();
}

} // namespace clscope
