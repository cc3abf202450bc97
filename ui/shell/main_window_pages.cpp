// The window's tabs, and how they lead to one another.
#include "ui/shell/main_window.h"

#include "model/errors.h"
#include "ui/device/advice_page.h"
#include "ui/device/charts_page.h"
#include "ui/device/compare_page.h"
#include "ui/device/properties_page.h"
#include "ui/device/summary_page.h"
#include "ui/device/table_page.h"
#include "ui/device/trend_page.h"
#include "ui/kernel/kernel_page.h"

#include <QAction>
#include <QTabWidget>

namespace clscope {

void MainWindow::addPage(QWidget* page, const QString& title, const QString& manual)
{
    page->setProperty("manual", manual);
    m_tabs->addTab(page, title);
}

void MainWindow::makePages()
{
    auto* advice = new AdvicePage(m_workspace);
    auto* trend = new TrendPage(m_workspace);
    auto* properties = new PropertiesPage(m_workspace);
    addPage(m_summary = new SummaryPage(m_workspace), "Summary", "window.md#summary");
    addPage(m_advice = advice, "Advice", "answers.md#advice");
    addPage(m_charts = new ChartsPage(m_workspace), "Charts", "window.md#charts");
    addPage(new TablePage(m_workspace), "Table", "window.md#table-and-device");
    addPage(trend, "Over time", "window.md#over-time");
    auto* compare = new ComparePage(m_workspace, [this](const Document& document) { m_saving.comparison(document); });
    addPage(m_compare = compare, "Compare", "window.md#compare");
    addPage(properties, "Device", "window.md#table-and-device");
    addPage(m_kernel = new KernelPage(m_workspace, m_setup, m_saving), "Kernel", "own-kernel.md#in-the-window");
    makeTracePage();
    connectStartPage();

    connect(m_setup.devices, &DeviceTree::changed, properties, [=, this] {
        const auto devices = m_setup.devices->inspected();
        m_summary->start->setDevices(devices);
        trend->setDevices(devices);
        properties->setDevices(devices);
    });
    // The pages of results have nothing to show of a device that was never measured; the start page has.
    connect(&m_workspace, &Workspace::runsChanged, this, [this] {
        if (m_workspace.runs().empty() && !m_workspace.chosen().empty() && !m_workspace.recalling() &&
            m_tabs->currentIndex() <= m_tabs->indexOf(m_compare))
            m_tabs->setCurrentWidget(m_summary);
    });
    connect(m_summary, &SummaryPage::chartWanted, this, [this](const std::string& experiment) {
        m_charts->turnTo(experiment);
        m_tabs->setCurrentWidget(m_charts);
    });
    connect(m_summary, &SummaryPage::measuringWanted, this,
            [this](const Device& device) { measureEverything({device}); });
    connect(advice, &AdvicePage::measuringWanted, this, [=, this](Plan plan, const std::vector<Device>& devices) {
        start([&] {
            m_workspace.aim(plan, devices.empty() ? m_setup.devices->inspected() : devices);
            return plan;
        });
        m_tabs->setCurrentWidget(advice);
    });
    connect(compare, &ComparePage::settlingWanted, this,
            [this](Plan plan, const std::vector<Device>& devices, Runs others) {
                start([&] {
                    m_workspace.aim(plan, devices);
                    return plan;
                });
                if (m_workspace.running()) {
                    others.insert(others.begin(), m_workspace.wholeRuns().front());
                    m_workspace.show(others);
                }
                m_tabs->setCurrentWidget(m_compare);
            });
    connect(trend, &TrendPage::fileWanted, this, [this](const std::string& file) {
        open({file});
        m_tabs->setCurrentWidget(m_summary);
    });
    connect(m_kernel, &KernelPage::profileRequested, this, [this](const Plan& plan) {
        m_tabs->setCurrentWidget(m_kernel);
        start([&] { return plan; });
    });
}

void MainWindow::connectStartPage()
{
    using Job = StartPage::Job;
    connect(m_summary->start, &StartPage::fileWanted, this, [this](const std::string& file) { open({file}); });
    connect(m_summary->start, &StartPage::jobWanted, this, [this](Job job) {
        switch (job) {
        case Job::Measure: return measureEverything(m_setup.devices->inspected());
        case Job::Advise: return m_tabs->setCurrentWidget(m_advice);
        case Job::Trace: return m_trace->trigger();
        case Job::Tune: return findChild<QAction*>("Open kernel")->trigger();
        case Job::ShowExample: return findChild<QAction*>("Open example")->trigger();
        case Job::TuneExample:
            m_tabs->setCurrentWidget(m_kernel);
            attempt([this] { m_kernel->openExample("stencil"); });
        }
    });
}

void MainWindow::measureEverything(const std::vector<Device>& devices)
{
    start([&] {
        if (m_workspace.running())
            throw InputError("A run is under way. Stop it, or wait for its end.");
        auto plan = m_setup.effort();
        m_workspace.aim(plan, devices);
        return plan;
    });
}

} // namespace clscope
