#include "ui/shell/main_window.h"

#include "runs/history.h"
#include "runs/remote.h"

#include "ui/device/charts_page.h"
#include "ui/device/compare_page.h"
#include "ui/device/history_panel.h"
#include "ui/device/summary_page.h"
#include "ui/shell/style.h"

#include "kernel/files/files.h"
#include "model/errors.h"
#include "system/files.h"
#include "ui/kernel/kernel_page.h"
#include "ui/shell/recent.h"
#include "ui/shell/resources.h"

#include <QCloseEvent>

#include <QInputDialog>

#include <QMimeData>
#include <QPainter>
#include <QProgressBar>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QSvgRenderer>

namespace clscope {
namespace {

bool isKernelSetup(const std::string& file)
try {
    openKernel(file);
    return true;
} catch (const InputError&) {
    return false;
}

/// The outermost keeps the key that version 1.0 gave it.
QString keyOf(const QSplitter& splitter)
{
    return splitter.objectName() == "Sidebar and views" ? "splitter" : "layout/" + splitter.objectName();
}

QIcon applicationIcon()
{
    QPixmap pixmap(128, 128);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer(QString(":/clscope.svg")).render(&painter);
    painter.end();
    return pixmap;
}

} // namespace

MainWindow::MainWindow() : m_tabs(named(new QTabWidget, "Views")), m_history(new HistoryPanel)
{
    loadResources();
    adoptStyle();
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    makePages();
    auto* splitter = named(new QSplitter, "Sidebar and views");
    splitter->addWidget(makeSidebar());
    splitter->addWidget(m_tabs);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({270, 930});
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins(4, 2, 4, 0);
    layout->addWidget(m_banner);
    layout->addWidget(splitter, 1);
    makeFileMenu();
    makeEditMenu();
    makeMeasureMenu();
    makeViewMenu();
    makeHelpMenu();
    makeToolBar();
    makeStatusBar();
    makeWingBar();

    connect(&m_setup, &Setup::checked, this, [this](bool valid) {
        m_planIsValid = valid;
        updateActions();
    });
    connect(m_tabs, &QTabWidget::currentChanged, this, &MainWindow::updateActions);
    connect(&m_workspace, &Workspace::runsChanged, this, &MainWindow::updateActions);
    connect(&m_workspace, &Workspace::discovered, this, &MainWindow::reportOn);
    connect(&m_workspace, &Workspace::runningChanged, this, [this] {
        updateActions();
        if (!m_workspace.running())
            runEnded();
    });
    const auto warn = [this](const std::string& text) { m_banner->say(text); };
    connect(&m_workspace, &Workspace::problem, this, warn);
    connect(m_history, &HistoryPanel::problem, this, warn);
    connect(m_history, &HistoryPanel::removed, this, &MainWindow::forget);
    connect(m_kernel, &KernelPage::checked, this, &MainWindow::updateActions);
    connect(m_history, &HistoryPanel::openRequested, this, &MainWindow::open);
    connect(m_history, &HistoryPanel::edited, this,
            [this](const RunPtr& edited) { m_workspace.adoptAnnotation(*edited); });

    restoreLayout();
    enterWing();
    m_workspace.discover();
}

MainWindow::~MainWindow()
{
    m_tabs->disconnect(this);
    m_kernel->disconnect(this);
    delete takeCentralWidget(); // its views refer to the workspace, which goes before a QWidget's children do
}

QWidget* MainWindow::makeSidebar()
{
    auto* parameters = named(new QScrollArea, "Parameters");
    parameters->setWidget(m_setup.parametersPanel);
    parameters->setWidgetResizable(true);
    parameters->setFrameShape(QFrame::NoFrame);
    auto* tabs = m_sideTabs = named(new QTabWidget, "Setup");
    tabs->setUsesScrollButtons(false);
    tabs->addTab(m_setup.experimentsPanel, "Experiments");
    tabs->addTab(parameters, "Parameters");
    tabs->addTab(m_history, "History");
    auto* sidebar = named(new QSplitter(Qt::Vertical), "Devices and set-up");
    sidebar->addWidget(m_setup.devices);
    sidebar->addWidget(tabs);
    sidebar->setStretchFactor(1, 1);
    sidebar->setSizes({130, 470});
    return sidebar;
}

void MainWindow::restoreLayout()
{
    const QSettings settings;
    resize(QSize(1300, 720).boundedTo(screen()->availableSize() - QSize(20, 50)));
    restoreGeometry(settings.value("geometry").toByteArray());
    for (auto* splitter : findChildren<QSplitter*>())
        splitter->restoreState(settings.value(keyOf(*splitter)).toByteArray());
    m_sideTabs->setCurrentIndex(settings.value("layout/Setup").toInt());
}

void MainWindow::saveLayout() const
{
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    for (const auto* splitter : findChildren<QSplitter*>())
        settings.setValue(keyOf(*splitter), splitter->saveState());
    settings.setValue("layout/Setup", wing() == Wing::Device ? m_sideTabs->currentIndex() : m_deviceSideTab);
}

void MainWindow::makeStatusBar()
{
    auto* progress = named(new QProgressBar, "Progress");
    auto* activity = named(plainLabel(), "Activity");
    progress->setFixedWidth(200);
    for (auto* label : {m_setup.verdict, activity}) {
        label->setWordWrap(false);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    statusBar()->addWidget(m_setup.verdict, 1);
    statusBar()->addWidget(progress);
    statusBar()->addWidget(activity, 1);
    const auto swap = [=, this] {
        progress->setVisible(m_workspace.running());
        activity->setVisible(m_workspace.running());
        progress->setValue(0);
        activity->clear();
    };
    swap();
    connect(&m_workspace, &Workspace::runningChanged, progress, swap);
    connect(&m_workspace, &Workspace::progressed, progress, [=](const Progress& now) {
        progress->setValue(std::max(progress->value(), static_cast<int>(now.fraction * 100)));
        activity->setText(qt(now.text()));
    });
}

void MainWindow::runEnded()
{
    m_history->reload();
    m_traces.analyse(); // the run may have measured its prices
    const auto& runs = m_workspace.wholeRuns();
    if (!runs.empty() && runs.front()->status == RunStatus::Interrupted)
        m_banner->say(join(mapped(runs.front()->notes, &Note::text), " ") + " The results so far are kept.");
    else if (!runs.empty() && hasFailure(*runs.front()))
        m_banner->say("Some points failed.", true, "See why", [this] { m_tabs->setCurrentIndex(0); });
    if (m_closing)
        close();
}

void MainWindow::updateActions()
{
    const bool busy = m_workspace.running() || m_traces.tracing(); // either would disturb the other
    m_run->setEnabled(!busy &&
                      (wing() == Wing::Device ? m_planIsValid : wing() == Wing::Program || m_kernel->canProfile()));
    m_trace->setEnabled(!busy);
    m_traceAgain->setEnabled(!busy && m_traces.timeline());
    m_setup.verdict->setVisible(wing() == Wing::Device && !m_workspace.running());
    m_stop->setEnabled(busy);
    for (auto* action : m_needResults)
        action->setEnabled(!m_workspace.runs().empty());
    m_saveReport->setEnabled(wing() == Wing::Program
                                 ? showsATrace()
                                 : !m_workspace.runs().empty() || (wing() == Wing::Kernel && m_kernel->explanation()));
    const auto shown =
        wing() == Wing::Kernel ? oneLine(m_kernel->fileName())
        : wing() == Wing::Program
            ? (m_traces.timeline() ? oneLine(commandOf(m_traces.timeline()->trace())).substr(0, 80) : "")
            : join(mapped(m_workspace.runs(), [](const RunPtr& run) { return oneLine(runLabel(*run)); }));
    setWindowTitle(qt(shown.empty() ? "CLScope" : shown + " – CLScope"));
}

void MainWindow::attempt(const std::function<void()>& action)
{
    try {
        action();
    } catch (const std::runtime_error& error) {
        m_banner->say(error.what());
    }
}

void MainWindow::start(const std::function<Plan()>& plan)
{
    m_banner->hide();
    attempt([&] {
        if (m_traces.tracing())
            throw InputError("A program is being traced. Measuring now would disturb both.");
        m_workspace.start(plan());
        // A run of few experiments would leave the dashboard mostly empty.
        const auto& run = *m_workspace.runs().front();
        if (wing() == Wing::Kernel)
            return;
        const auto tiles = dashboardOf(run, run.devices.front());
        m_tabs->setCurrentWidget(std::ranges::count(tiles, true, &Tile::planned) > 2 ? static_cast<QWidget*>(m_summary)
                                                                                     : m_charts);
    });
}

void MainWindow::openOne(const std::string& file, Runs& runs, Strings& traces)
{
    if (isTraceFile(file))
        return traces.push_back(file);
    if (extensionOf(file) != "cl")
        try {
            return runs.push_back(loadResults(file));
        } catch (const InputError&) {
            if (!isKernelSetup(file))
                throw;
        }
    m_kernel->open(file);
    m_tabs->setCurrentWidget(m_kernel);
}

void MainWindow::open(const Strings& files, bool overlay)
{
    m_banner->hide();
    auto runs = overlay ? m_workspace.wholeRuns() : Runs();
    const auto before = runs.size();
    Strings traces;
    Strings problems;
    for (const auto& file : files)
        try {
            openOne(file, runs, traces);
            rememberFile(file);
        } catch (const std::runtime_error& error) {
            problems.emplace_back(error.what());
        }
    if (!overlay) // the newest is in focus, and is the new side of a comparison
        std::ranges::stable_sort(runs, std::greater(), [](const RunPtr& run) { return run->started; });
    if (runs.size() > before) {
        m_workspace.show(runs);
        m_traces.priceWith(runs);
        if (runs.size() > 1 && !overlay && m_tabs->currentWidget() == m_summary)
            m_tabs->setCurrentWidget(m_compare);
        else if (wing() == Wing::Program || (wing() == Wing::Kernel && runs.front()->plan.kernels.empty()))
            m_tabs->setCurrentWidget(m_summary);
        else if (wing() == Wing::Kernel)
            attempt([&] { m_kernel->turnTo(*runs.front()); });
    }
    if (overlay && traces.size() == 1 && m_traces.timeline())
        traces.push_back(m_traces.file());
    if (!traces.empty())
        attempt([&] { openTraces(traces); });
    if (!problems.empty())
        m_banner->say(join(problems, "\n"));
}

void MainWindow::addHost()
{
    const auto host =
        QInputDialog::getText(this, "Add host",
                              "A host that ssh can log in to with no prompt, such as user@server:", QLineEdit::Normal,
                              QSettings().value("host").toString())
            .trimmed();
    if (host.isEmpty())
        return;
    checkHostName(host.toStdString());
    QSettings().setValue("host", host);
    m_workspace.discover(host.toStdString());
}

void MainWindow::reportOn(const std::string& host)
{
    const auto& inventory = m_workspace.inventories().at(host);
    if (inventory.needsEngine)
        m_banner->say(inventory.problem, true, "Copy the engine to that host",
                      [this, host] { m_workspace.copyEngine(host); });
    else if (!inventory.advice().empty())
        m_banner->say(join(inventory.advice(), "\n"), true, "Look again", [this, host] { m_workspace.discover(host); });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!m_kernel->settleEdits())
        return event->ignore();
    saveLayout();
    // A run is stopped and saved first; then the window closes itself.
    m_closing = m_workspace.running();
    m_workspace.stop();
    event->setAccepted(!m_closing);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(event->mimeData()->hasUrls());
}

void MainWindow::dropEvent(QDropEvent* event)
{
    open(mapped(event->mimeData()->urls(), [](const QUrl& url) { return url.toLocalFile().toStdString(); }));
}

} // namespace clscope
