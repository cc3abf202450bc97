// Hosts, platforms and devices. Ticks choose what runs; the selection chooses whose results are on show.
#pragma once

#include "ui/shell/workspace.h"

#include <QTreeWidget>

namespace clscope {

class DeviceTree : public QTreeWidget {
    Q_OBJECT

public:
    explicit DeviceTree(Workspace& workspace);

    /// Sets the plan's host, drivers and devices. Throws InputError.
    void applyTo(Plan& plan) const;
    std::vector<Device> inspected() const;

Q_SIGNALS:
    void changed();

private:
    struct Entry {
        std::string host;
        Device device;
        QTreeWidgetItem* item;
    };

    void rebuild();
    void followChoice();
    void toggled(QTreeWidgetItem* item);

    Workspace& m_workspace;
    std::vector<Entry> m_entries;
    QStringList m_ticked; ///< as the user left them, here or last time
};

} // namespace clscope
