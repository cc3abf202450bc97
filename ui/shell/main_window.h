// The window: lays the views out, and connects its menus to the workspace.
#pragma once

#include "ui/device/setup.h"
#include "ui/reports/saving.h"
#include "ui/shell/appearance.h"
#include "ui/shell/wing.h"
#include "ui/trace/trace_workspace.h"

#include <QMainWindow>

class QActionGroup;
class QTabWidget;

namespace clscope {

class ChartsPage;
class ComparePage;
class HistoryPanel;
class KernelPage;
class Manual;
class SummaryPage;
class TracePage;

class MainWindow : public QMainWindow {
public:
    MainWindow();
    ~MainWindow() override;

    /// Shows the results, in place of those on show or over them. A .cl file goes to the Kernel workspace.
    /// A trace goes to the Program workspace, and of two the newer is held against the older.
    /// A file that cannot be read gets a message.
    void open(const Strings& files, bool overlay = false);
    Workspace& workspace() { return m_workspace; }
    TraceWorkspace& traces() { return m_traces; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeSidebar();

    void makeWingBar();
    /// By the page on show.
    Wing wing() const;
    /// Shows the controls, the status and the history of the page's workspace.
    void enterWing();
    /// The workspace's main action.
    void runWing();
    void forget(const Strings& files);

    void makePages();
    /// `manual` is the place in the manual that F1 shows for it.
    void addPage(QWidget* page, const QString& title, const QString& manual);
    void connectStartPage();
    void measureEverything(const std::vector<Device>& devices);
    void openOne(const std::string& file, Runs& runs, Strings& traces);
    void restoreLayout();
    void saveLayout() const;
    void makeRecentMenu(QMenu* menu);
    void showManual(const QString& place);
    /// Its failures go to the banner.
    QAction* addItem(QMenu* menu, const QString& text, const QKeySequence& keys, const std::function<void()>& action);
    void makeFileMenu();
    void makeEditMenu();
    void makeMeasureMenu();
    void makeViewMenu();
    void makeHelpMenu();
    void makeToolBar();
    void askForResults(bool overlay);
    void askForDriver();
    /// Of what is on show.
    void saveReport();
    void runEnded();
    void makeTracePage();
    void openTraces(Strings files);
    void askForProgram();
    /// Without asking, if this window has run the program.
    void traceAgain();
    void traceAgainst(const std::string& base, std::optional<int> runs = {});
    void requireIdleDevices() const;
    /// Runs the traced program again, to capture this launch for the Kernel workspace; or a typical one, to explain.
    void askForCapture(trace::Index call, bool explains);
    void openCapture();
    void measurePrices();
    bool showsATrace() const;
    void makeStatusBar();
    void updateActions();
    void start(const std::function<Plan()>& plan);
    void addHost();
    void reportOn(const std::string& host);
    /// Shows what goes wrong in the banner.
    void attempt(const std::function<void()>& action);

    Workspace m_workspace;
    TraceWorkspace m_traces;
    Setup m_setup{m_workspace};
    Banner* m_banner = new Banner;
    Saving m_saving{this, m_banner};
    Appearance m_appearance;

    QTabWidget* m_tabs;
    SummaryPage* m_summary = nullptr;
    ChartsPage* m_charts = nullptr;
    ComparePage* m_compare = nullptr;
    QWidget* m_advice = nullptr;
    Manual* m_manual = nullptr;
    KernelPage* m_kernel = nullptr;
    std::string m_capturedSetup; ///< that the program being traced is to leave
    std::string m_capturedFrom;  ///< the trace that was on show
    bool m_explainsCapture = false;
    TracePage* m_tracePage = nullptr;
    HistoryPanel* m_history;
    QAction* m_run = nullptr;
    QAction* m_trace = nullptr;
    QAction* m_traceAgain = nullptr;
    QAction* m_stop = nullptr;
    QAction* m_copyCommand = nullptr;
    QAction* m_saveChart = nullptr;
    QAction* m_saveReport = nullptr;
    QAction* m_showSidebar = nullptr;
    QAction* m_effort = nullptr; ///< the preset and the sizes
    QAction* m_gap = nullptr;
    QToolBar* m_toolBar = nullptr;
    QActionGroup* m_wings = nullptr;
    QList<QAction*> m_views; ///< by tab
    QTabWidget* m_sideTabs = nullptr;
    QWidget* m_devicePage = nullptr; ///< that was last on show
    std::optional<Wing> m_entered;
    int m_deviceSideTab = 0;
    bool m_comparesNext = false;
    std::vector<QAction*> m_needResults;
    bool m_planIsValid = false;
    bool m_closing = false;
};

} // namespace clscope
