#include "ui/main_window.h"

#include "runs/history.h"
#include "runs/remote.h"
#include "ui/devices/properties_page.h"

#include "ui/results/charts_page.h"
#include "ui/results/compare_page.h"
#include "ui/results/history_panel.h"
#include "ui/results/summary_page.h"
#include "ui/results/table_page.h"
#include "ui/style.h"

#include "model/errors.h"
#include "system/files.h"
#include "ui/kernel/kernel_page.h"

#include <QCloseEvent>

#include <QInputDialog>

#include <QMimeData>
#include <QPainter>
#include <QProgressBar>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QSvgRenderer>

static void loadResources()
{
    Q_INIT_RESOURCE(resources);
}

namespace clscope {
namespace {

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

MainWindow::MainWindow()
    : m_splitter(new QSplitter), m_tabs(named(new QTabWidget, "Views")), m_history(new HistoryPanel)
{
    loadResources();
    adoptStyle();
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    makePages();
    m_splitter->addWidget(makeSidebar());
    m_splitter->addWidget(m_tabs);
    m_splitter->setStretchFactor(1, 1);
    m_splitter->setSizes({300, 900});
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins(4, 2, 4, 0);
    layout->addWidget(m_banner);
    layout->addWidget(m_splitter, 1);
    makeFileMenu();
    makeEditMenu();
    makeMeasureMenu();
    makeViewMenu();
    makeHelpMenu();
    makeToolBar();
    makeStatusBar();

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
    connect(m_history, &HistoryPanel::openRequested, this, &MainWindow::open);
    connect(m_history, &HistoryPanel::edited, this,
            [this](const RunPtr& edited) { m_workspace.adoptAnnotation(*edited); });

    const QSettings settings;
    resize(1240, 690);
    restoreGeometry(settings.value("geometry").toByteArray());
    m_splitter->restoreState(settings.value("splitter").toByteArray());
    updateActions();
    m_workspace.discover();
}

MainWindow::~MainWindow()
{
    m_tabs->disconnect(this);
    delete takeCentralWidget(); // its views refer to the workspace, which goes before a QWidget's children do
}

QWidget* MainWindow::makeSidebar()
{
    auto* parameters = new QScrollArea;
    parameters->setWidget(m_setup.parametersPanel);
    parameters->setWidgetResizable(true);
    parameters->setFrameShape(QFrame::NoFrame);
    auto* tabs = named(new QTabWidget, "Setup");
    tabs->addTab(m_setup.experimentsPanel, "Experiments");
    tabs->addTab(parameters, "Parameters");
    tabs->addTab(m_history, "History");
    auto* sidebar = new QSplitter(Qt::Vertical);
    sidebar->addWidget(m_setup.devices);
    sidebar->addWidget(tabs);
    sidebar->setStretchFactor(1, 1);
    sidebar->setSizes({130, 470});
    return sidebar;
}

void MainWindow::makePages()
{
    auto* summary = new SummaryPage(m_workspace);
    auto* properties = new PropertiesPage(m_workspace);
    m_tabs->addTab(summary, "Summary");
    m_tabs->addTab(m_charts = new ChartsPage(m_workspace), "Charts");
    m_tabs->addTab(new TablePage(m_workspace), "Table");
    m_tabs->addTab(properties, "Device");
    m_tabs->addTab(new ComparePage(m_workspace, [this](const Document& document) { m_saving.comparison(document); }),
                   "Compare");
    m_tabs->addTab(m_kernel = new KernelPage(m_workspace, m_setup, m_saving), "Kernel");
    makeTracePage();
    connect(m_kernel, &KernelPage::profileRequested, this, [this](const Plan& plan) {
        start([&] { return plan; });
        m_tabs->setCurrentWidget(m_kernel);
    });
    connect(m_setup.devices, &DeviceTree::changed, summary, [=, this] {
        summary->setDevices(m_setup.devices->inspected());
        properties->setDevices(m_setup.devices->inspected());
    });
    summary->onMeasure = [this](Plan plan) {
        start([&] {
            m_setup.devices->applyTo(plan);
            return plan;
        });
        m_tabs->setCurrentIndex(0);
    };
}

void MainWindow::makeStatusBar()
{
    auto* progress = named(new QProgressBar, "Progress");
    auto* activity = named(plainLabel(), "Activity");
    progress->setFixedWidth(200);
    activity->setWordWrap(false);
    statusBar()->addWidget(m_setup.verdict, 1);
    statusBar()->addWidget(progress);
    statusBar()->addWidget(activity, 1);
    const auto swap = [=, this] {
        m_setup.verdict->setVisible(!m_workspace.running());
        progress->setVisible(m_workspace.running());
        activity->setVisible(m_workspace.running());
        progress->setValue(0);
        activity->clear();
    };
    swap();
    connect(&m_workspace, &Workspace::runningChanged, progress, swap);
    connect(&m_workspace, &Workspace::progressed, progress, [=](const Progress& now) {
        progress->setValue(static_cast<int>(now.fraction * 100));
        activity->setText(qt(now.text()));
    });
}

void MainWindow::runEnded()
{
    m_history->reload();
    m_traces.analyse(); // the run may have measured its prices
    const auto& runs = m_workspace.runs();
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
    m_run->setEnabled(m_planIsValid && !busy);
    m_trace->setEnabled(!busy);
    m_stop->setEnabled(busy);
    for (auto* action : m_needResults)
        action->setEnabled(!m_workspace.runs().empty());
    m_saveReport->setEnabled(showsATrace() || !m_workspace.runs().empty());
    const auto shown =
        showsATrace() ? oneLine(split(m_traces.file(), '/').back())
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
        m_tabs->setCurrentWidget(m_charts);
    });
}

void MainWindow::open(const Strings& files, bool overlay)
{
    auto runs = overlay ? m_workspace.runs() : Runs();
    const auto before = runs.size();
    Strings traces;
    for (const auto& file : files)
        attempt([&] {
            if (isTraceFile(file))
                return traces.push_back(file);
            if (extensionOf(file) != "cl")
                return runs.push_back(loadResults(file));
            m_kernel->open(file);
            m_tabs->setCurrentWidget(m_kernel);
        });
    if (runs.size() > before) {
        m_workspace.show(runs);
        if (showsATrace())
            m_tabs->setCurrentIndex(0);
    }
    if (overlay && traces.size() == 1 && m_traces.timeline())
        traces.push_back(m_traces.file());
    if (!traces.empty())
        attempt([&] { openTraces(traces); });
}

void MainWindow::addHost()
{
    const auto host =
        QInputDialog::getText(this, "Add host", "A host that ssh reaches without asking anything, such as user@server:",
                              QLineEdit::Normal, QSettings().value("host").toString())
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
        m_banner->say(inventory.problem, true, "Copy ours into my cache there",
                      [this, host] { m_workspace.copyEngine(host); });
    else if (!inventory.advice().empty())
        m_banner->say(join(inventory.advice(), "\n"), true, "Look again", [this, host] { m_workspace.discover(host); });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!m_kernel->settleEdits())
        return event->ignore();
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("splitter", m_splitter->saveState());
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
