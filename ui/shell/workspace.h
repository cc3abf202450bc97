// What the window is about: the hosts' devices, the run under way and the results on show. It has no widgets.
#pragma once

#include "runs/discovery.h"
#include "runs/run_executor.h"

#include <QObject>

#include <QThreadPool>
#include <utility>

namespace clscope {

class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    /// Looks at a host again, or for the first time. The empty name is this machine.
    /// Discovery builds and runs kernels, which would disturb a run, so during one it waits for the end.
    void discover(const std::string& host = {});

    void addDriver(const std::string& path);
    /// Copies our engine to the host on another thread, then looks at the host again.
    void copyEngine(const std::string& host);
    const std::map<std::string, Inventory>& inventories() const { return m_inventories; }
    const Strings& extraDrivers() const { return m_drivers; }
    bool discovering() const;

    /// Throws InputError.
    Run plan(const Plan& plan) const;
    void start(const Plan& plan);
    void stop();
    bool running() const { return m_executor != nullptr; }

    /// The first is the one in focus; the others are overlaid on it. They hold only the chosen devices, if any are.
    const Runs& runs() const { return m_narrowed; }
    const Runs& wholeRuns() const { return m_runs; }
    /// Drops a choice of devices that would hide any of them.
    void show(Runs runs);
    /// Turns to these devices' results: those on show, or else their last ones. With none, all are on show again.
    void choose(const std::vector<Device>& devices);
    const std::vector<Device>& chosen() const { return m_chosen; }
    /// Their last results are being read from the history.
    bool recalling() const { return m_recalling; }
    /// Points the plan at the devices of today that these were. Throws InputError if one is not here.
    void aim(Plan& plan, const std::vector<Device>& devices) const;
    /// Gives its title and notes to the same run on show, or under way.
    void adoptAnnotation(const Run& edited);

Q_SIGNALS:
    void devicesChanged();
    void discovered(const std::string& host);
    void runsChanged();
    void progressed(const clscope::Progress& progress);
    void runningChanged();
    void problem(const std::string& text);

private:
    void refresh();
    void narrow();
    void recall();

    Strings m_drivers;
    Strings m_hostsToDiscover;
    std::map<std::string, std::unique_ptr<Discovery>> m_discoveries;
    std::map<std::string, Inventory> m_inventories;
    std::unique_ptr<RunExecutor> m_executor;
    QTimer m_refresh;
    Runs m_runs;
    Runs m_narrowed;
    std::vector<Device> m_chosen;
    RunPtr m_unsaved; ///< the last run, if the history could not keep it
    bool m_recalling = false;
    QThreadPool m_helpers;
};

} // namespace clscope
