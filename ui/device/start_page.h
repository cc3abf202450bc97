// What the window shows when it has no results: the three jobs, and recent files.
#pragma once

#include "model/results_format.h"
#include "ui/shell/widgets.h"
#include "ui/shell/workspace.h"

#include <QThreadPool>
#include <QTreeWidget>

namespace clscope {

class StartPage : public QWidget {
    Q_OBJECT

public:
    enum class Job { Measure, Advise, Trace, Tune, ShowExample, TuneExample };

    explicit StartPage(Workspace& workspace);
    void setDevices(const std::vector<Device>& devices);

Q_SIGNALS:
    void jobWanted(clscope::StartPage::Job job);
    void fileWanted(const std::string& path);

protected:
    void showEvent(QShowEvent*) override;

private:
    QPushButton* jobButton(Job job, const QString& title, const QString& description);
    void refresh();
    void list(const std::vector<HistoryEntry>& history);

    Workspace& m_workspace;
    std::vector<Device> m_devices;
    QLabel* m_name = named(plainLabel(), "Device on show");
    QLabel* m_brief = named(plainLabel(), "About the device");
    QPushButton* m_measure;
    QTreeWidget* m_recent = named(new QTreeWidget, "Recent files");
    QLabel* m_noFiles =
        plainLabel("Your runs, traces and kernels will be listed here. Drop a file on the window to open it.");
    QThreadPool m_lister;
};

} // namespace clscope
