// The Device tab: every property, searchable, for one device or several side by side.
#pragma once

#include "display/property_rows.h"
#include "ui/device/page.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QTreeWidget>

namespace clscope {

class PropertiesPage : public Page {
public:
    explicit PropertiesPage(Workspace& workspace);
    void setDevices(const std::vector<Device>& devices);

protected:
    void refresh() override;

private:
    void filter();

    QLineEdit* m_search = named(new QLineEdit, "Search the properties");
    QCheckBox* m_ofRuns = named(new QCheckBox("Devices of the open runs"), "Devices of the open runs");
    QCheckBox* m_differences = named(new QCheckBox("Only differences"), "Only differences");
    QTreeWidget* m_tree = named(new QTreeWidget, "Properties");
    QLabel* m_hint = plainLabel("Select a device on the left. Select two, with Ctrl, to see them side by side.");
    std::vector<Device> m_devices;
    std::vector<Device> m_shown;
    std::vector<PropertyRow> m_rows;
};

} // namespace clscope
