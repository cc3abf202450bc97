// The window's menus and tool bar.
#include "ui/shell/main_window.h"

#include "ui/device/charts_page.h"
#include "ui/device/compare_page.h"
#include "ui/device/history_panel.h"
#include "ui/kernel/kernel_page.h"
#include "ui/reports/exports.h"
#include "ui/shell/manual.h"
#include "ui/shell/recent.h"
#include "ui/shell/resources.h"
#include "ui/trace/source_pane.h"
#include "ui/trace/trace_page.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QSplitter>
#include <QTabWidget>
#include <QToolBar>

namespace clscope {

QAction* MainWindow::addItem(QMenu* menu, const QString& text, const QKeySequence& keys,
                             const std::function<void()>& action)
{
    auto* item = menu->addAction(text, keys, this, [this, action] { attempt(action); });
    item->setObjectName(QString(text).remove('&').remove("…"));
    return item;
}

void MainWindow::askForResults(bool overlay)
{
    const auto files = QFileDialog::getOpenFileNames(this, "Open results", QSettings().value("folder").toString(),
                                                     "Results and traces (*.json *.cltrace);;All files (*)");
    open(mapped(files, [](const QString& file) { return file.toStdString(); }), overlay);
}

void MainWindow::askForDriver()
{
    const auto path = QFileDialog::getOpenFileName(this, "Add driver", {}, "OpenCL drivers (*.icd *.so *.so.*)");
    if (!path.isEmpty())
        m_workspace.addDriver(path.toStdString());
}

void MainWindow::saveReport()
{
    if (const auto* difference = showsATrace() ? m_tracePage->shownDifference() : nullptr)
        m_saving.comparison(*difference);
    else if (showsATrace())
        m_saving.profile(m_traces.analysis()->profile);
    else if (m_tabs->currentWidget() == m_compare && m_compare->hasComparison())
        m_compare->save();
    else if (wing() == Wing::Kernel && m_kernel->explanation() && !m_kernel->showsARun())
        m_saving.explanation(*m_kernel->explanation());
    else
        m_saving.report(m_workspace.runs());
}

void MainWindow::makeRecentMenu(QMenu* menu)
{
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        for (const auto& file : recentFiles())
            menu->addAction(qt(replaced(oneLine(file), "&", "&&")), this, [this, file] { open({file}); });
        if (menu->isEmpty())
            menu->addAction("No files yet")->setEnabled(false);
    });
}

void MainWindow::showManual(const QString& place)
{
    if (!m_manual)
        m_manual = new Manual(this);
    m_manual->open(place);
}

void MainWindow::makeFileMenu()
{
    auto* menu = menuBar()->addMenu("&File");
    addItem(menu, "&Open results…", QKeySequence::Open, [this] { askForResults(false); });
    addItem(menu, "Open &kernel…", {"Ctrl+K"}, [this] {
        m_tabs->setCurrentWidget(m_kernel);
        m_kernel->askForFile();
    });
    makeRecentMenu(menu->addMenu("Open rece&nt"));
    auto* overlay = addItem(menu, "O&verlay results…", {"Ctrl+Shift+O"}, [this] { askForResults(true); });
    auto* save = addItem(menu, "&Save results…", QKeySequence::Save,
                         [this] { m_saving.results(m_workspace.wholeRuns().front()); });
    m_saveChart = addItem(menu, "Save &chart…", {"Ctrl+E"}, [this] {
        if (const auto figure = m_charts->figure())
            m_saving.chart(*figure);
    });
    m_saveReport = addItem(menu, "Save &report…", {"Ctrl+P"}, [this] { saveReport(); });
    auto* closeResults = addItem(menu, "C&lose results", {"Ctrl+W"}, [this] {
        m_workspace.choose({});
        m_workspace.show({});
        m_tabs->setCurrentIndex(0);
    });
    append(m_needResults, {closeResults, overlay, save, m_saveChart, m_saveReport});
    menu->addSeparator();
    addItem(menu, "Add &driver…", {}, [this] { askForDriver(); });
    addItem(menu, "Add &host…", {}, [this] { addHost(); });
    menu->addSeparator();
    addItem(menu, "&Quit", {"Ctrl+Q"}, [this] { close(); });
}

void MainWindow::makeEditMenu()
{
    auto* menu = menuBar()->addMenu("&Edit");
    m_needResults.push_back(addItem(menu, "Copy &chart", {"Ctrl+Shift+C"}, [this] {
        if (const auto figure = m_charts->figure())
            QApplication::clipboard()->setImage(chartImage(*figure, 2));
    }));
    m_copyCommand = addItem(menu, "Copy command &line", {"Ctrl+L"}, [this] {
        const auto command =
            commandLine(wing() == Wing::Kernel && !m_kernel->joinsRun() ? m_kernel->plan() : m_setup.plan());
        copyText(command);
        m_banner->say("Copied: " + command, false);
    });
    addItem(menu, "&Editor…", {}, [this] { askForEditor(this); });
}

void MainWindow::makeMeasureMenu()
{
    auto* menu = menuBar()->addMenu("&Measure");
    m_run = addItem(menu, "&Run", {"Ctrl+R"}, [this] { runWing(); });
    m_trace = addItem(menu, "&Trace a program…", {"Ctrl+T"}, [this] { askForProgram(); });
    m_traceAgain = addItem(menu, "Trace &again and compare", {"Ctrl+Shift+T"}, [this] { traceAgain(); });
    m_stop = addItem(menu, "&Stop", {"Esc"}, [this] {
        m_workspace.stop();
        if (m_traces.tracing())
            m_banner->say("You stopped the program, by SIGTERM. The trace has all that it did until then.", false);
        m_traces.stop();
    });
    addItem(menu, "Look for &devices again", {"F5"}, [this] {
        m_workspace.discover();
        if (m_workspace.running())
            m_banner->say("Devices will be looked for when the run ends, so as not to disturb it.", false);
    });
    m_trace->setIconText("▶ Trace a program…");
    m_stop->setIconText("■ Stop");
}

void MainWindow::makeViewMenu()
{
    auto* menu = menuBar()->addMenu("&View");
    for (int i = 0; i < m_tabs->count(); ++i)
        m_views << addItem(menu, m_tabs->tabText(i), {}, [this, i] { m_tabs->setCurrentIndex(i); });
    menu->addSeparator();
    m_showSidebar = addItem(menu, "&Sidebar", {"F9"}, [] {});
    m_showSidebar->setCheckable(true);
    m_showSidebar->setChecked(true);
    connect(m_showSidebar, &QAction::toggled, findChild<QSplitter*>("Devices and set-up"), &QWidget::setVisible);
    connect(m_showSidebar, &QAction::toggled, m_history, &HistoryPanel::reload);
    addItem(menu, "Go to the &devices", {"Ctrl+D"}, [this] {
        m_showSidebar->setChecked(true);
        m_setup.devices->setFocus();
    });
    addItem(menu, "&Next control", {"F6"}, [this] { focusNextChild(); }); // where Tab is for typing
    auto* themes = menu->addMenu("&Theme");
    auto* group = new QActionGroup(themes);
    using Choice = Appearance::Choice;
    for (const auto& [title, choice] :
         {std::pair{"As the &system", Choice::System}, {"&Light", Choice::Light}, {"&Dark", Choice::Dark}}) {
        auto* item =
            group->addAction(addItem(themes, title, {}, [this, choice = choice] { m_appearance.choose(choice); }));
        item->setCheckable(true);
        item->setChecked(choice == Appearance::choice());
    }
}

void MainWindow::makeHelpMenu()
{
    auto* menu = menuBar()->addMenu("&Help");
    addItem(menu, "&Help on this view", {"F1"},
            [this] { showManual(m_tabs->currentWidget()->property("manual").toString()); });
    addItem(menu, "Open &example", {}, [this] {
        m_workspace.show({exampleRun()});
        m_tabs->setCurrentWidget(m_devicePage);
    });
    addItem(menu, "&About", {}, [this] {
        QMessageBox::about(this, "About CLScope",
                           QString("CLScope %1 profiles OpenCL devices and programs. Its source is under the MIT "
                                   "licence. This program links Qt Charts, and so is under GPL-3.0.")
                               .arg(toolVersion()));
    });
}

void MainWindow::makeToolBar()
{
    m_toolBar = named(addToolBar("Main"), "Main");
    m_toolBar->setMovable(false);
    auto* controls = new QWidget;
    controls->setLayout(row({new QLabel("Preset"), m_setup.preset, new QLabel("Sizes"), m_setup.sizes}));
    controls->layout()->setContentsMargins(12, 0, 0, 0);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_effort = m_toolBar->addWidget(controls);
    m_gap = m_toolBar->addWidget(gap);
}

} // namespace clscope
