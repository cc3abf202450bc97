#include "ui/device/device_tree.h"

#include "analysis/pairing.h"
#include "display/labels.h"
#include "model/errors.h"
#include "ui/shell/qt_text.h"

#include <QSettings>

namespace clscope {

DeviceTree::DeviceTree(Workspace& workspace)
    : m_workspace(workspace), m_ticked(QSettings().value("devices").toStringList())
{
    setHeaderLabel("Devices");
    setSelectionMode(ExtendedSelection);
    connect(&workspace, &Workspace::devicesChanged, this, &DeviceTree::rebuild);
    connect(this, &QTreeWidget::itemChanged, this, &DeviceTree::toggled);
    connect(&workspace, &Workspace::runsChanged, this, &DeviceTree::followChoice);
    connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
        m_workspace.choose(selectedItems().empty() ? std::vector<Device>() : inspected());
        Q_EMIT changed();
    });
}

void DeviceTree::rebuild()
{
    QSignalBlocker quiet(this);
    m_entries.clear();
    clear();
    const auto add = [&](QTreeWidgetItem* parent, const std::string& text, const std::string& tip) {
        auto* item = new QTreeWidgetItem(parent, {qt(text)});
        item->setToolTip(0, plainTip(tip));
        item->setFlags(Qt::ItemIsEnabled);
        return item;
    };
    for (const auto& [host, inventory] : m_workspace.inventories())
        for (const auto& driver : inventory.drivers) {
            const auto prefix = host.empty() ? "" : host + ": ";
            if (!driver.problem.empty())
                add(invisibleRootItem(), prefix + "⚠ " + split(driver.file, '/').back(),
                    driver.file + " " + driver.problem);
            for (const auto& platform : driver.platforms) {
                auto* parent = add(invisibleRootItem(), prefix + platform.name, driver.file);
                for (const auto& device : platform.devices) {
                    auto* item = add(parent, device.id + "  " + device.name,
                                     device.name + " · " + deviceBrief(device) + " · driver " + device.driver);
                    item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsUserCheckable);
                    item->setData(0, Qt::UserRole, qt(host + '\n' + identityOf(device)));
                    item->setCheckState(0, m_ticked.contains(item->data(0, Qt::UserRole).toString()) ? Qt::Checked
                                                                                                     : Qt::Unchecked);
                    m_entries.push_back({host, device, item});
                }
            }
        }
    if (m_workspace.discovering())
        add(invisibleRootItem(), "Asking the drivers…", "");
    if (!m_entries.empty() &&
        std::ranges::none_of(m_entries, [](const Entry& entry) { return entry.item->checkState(0) == Qt::Checked; }))
        m_entries.front().item->setCheckState(0, Qt::Checked);
    expandAll();
    followChoice();
    quiet.unblock();
    Q_EMIT changed();
}

void DeviceTree::followChoice()
{
    bool moved = false;
    for (const QSignalBlocker quiet(this); const auto& entry : m_entries) {
        const bool chosen = std::ranges::any_of(
            m_workspace.chosen(), [&](const Device& one) { return isSameDeviceAndDriver(one, entry.device); });
        moved |= chosen != entry.item->isSelected();
        entry.item->setSelected(chosen);
    }
    if (moved)
        Q_EMIT changed();
}

void DeviceTree::toggled(QTreeWidgetItem* item)
{
    QSignalBlocker quiet(this);
    const auto* changedEntry = findBy(m_entries, &Entry::item, item);
    m_ticked.clear();
    for (const auto& entry : m_entries) {
        if (changedEntry && entry.host != changedEntry->host) // a run belongs to one host
            entry.item->setCheckState(0, Qt::Unchecked);
        if (entry.item->checkState(0) == Qt::Checked)
            m_ticked << entry.item->data(0, Qt::UserRole).toString();
    }
    QSettings().setValue("devices", m_ticked);
    quiet.unblock();
    Q_EMIT changed();
}

void DeviceTree::applyTo(Plan& plan) const
{
    plan.devices.clear();
    for (const auto& entry : m_entries)
        if (entry.item->checkState(0) == Qt::Checked) {
            plan.devices.push_back(entry.device.id);
            plan.host = entry.host;
        }
    if (plan.devices.empty())
        throw InputError(!m_entries.empty()          ? "Tick a device."
                         : m_workspace.discovering() ? "Waiting for the drivers."
                                                     : "There is no device to run on.");
    plan.drivers = plan.host.empty() ? m_workspace.extraDrivers() : Strings();
}

std::vector<Device> DeviceTree::inspected() const
{
    std::vector<Device> devices;
    for (const auto& entry : m_entries)
        if (selectedItems().empty() ? entry.item->checkState(0) == Qt::Checked : entry.item->isSelected())
            devices.push_back(entry.device);
    return devices;
}

} // namespace clscope
