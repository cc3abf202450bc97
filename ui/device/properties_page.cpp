#include "ui/device/properties_page.h"

#include "analysis/views.h"

#include <utility>

namespace clscope {
namespace {

/// A long list is cut short in its own row, so the entries that match are shown under it.
void unfoldMatches(QTreeWidgetItem& item, const QString& typed)
{
    const auto matches = [&](const QTreeWidgetItem* entry) {
        for (int column = 1; column < entry->columnCount() && !typed.isEmpty(); ++column)
            if (entry->text(column).contains(typed, Qt::CaseInsensitive))
                return true;
        return false;
    };
    bool any = false;
    for (int i = 0; i < item.childCount(); ++i)
        any |= matches(item.child(i));
    for (int i = 0; i < item.childCount(); ++i)
        item.child(i)->setHidden(any && !matches(item.child(i)));
    item.setExpanded(any);
}

} // namespace

PropertiesPage::PropertiesPage(Workspace& workspace) : Page(workspace)
{
    m_search->setPlaceholderText("Search names and values, such as svm or fp64");
    m_search->setClearButtonEnabled(true);
    m_tree->setAlternatingRowColors(true);
    m_hint->setForegroundRole(QPalette::PlaceholderText);
    makeCopyable(m_tree);
    m_layout->addLayout(row({m_search, m_ofRuns, m_differences}));
    m_layout->addWidget(m_tree);
    m_layout->addWidget(m_hint);
    connect(m_search, &QLineEdit::textChanged, this, [this] { filter(); });
    connect(m_differences, &QCheckBox::toggled, this, [this] { filter(); });
    connect(m_ofRuns, &QCheckBox::toggled, this, [this] { refresh(); });
}

void PropertiesPage::setDevices(const std::vector<Device>& devices)
{
    m_devices = devices;
    invalidate();
}

void PropertiesPage::refresh()
{
    m_ofRuns->setVisible(!m_workspace.runs().empty());
    auto devices = m_devices;
    if (m_ofRuns->isChecked() || devices.empty()) {
        devices.clear();
        for (const auto& run : m_workspace.runs())
            for (const auto& device : run->devices)
                addOnce(devices, device);
    }
    m_differences->setVisible(devices.size() > 1);
    if (std::exchange(m_shown, devices) == devices)
        return;
    m_tree->clear();
    m_rows = propertyRows(devices);
    QStringList header{"Property"};
    for (const auto& device : devices)
        header << qt(device.id + " " + device.name);
    m_tree->setColumnCount(static_cast<int>(header.size()) + 1);
    m_tree->setHeaderLabels(header << "OpenCL name");
    QTreeWidgetItem* group = nullptr;
    auto bold = font();
    bold.setBold(true);
    for (const auto& property : m_rows) {
        if (!group || group->text(0) != qt(property.group)) {
            group = new QTreeWidgetItem(m_tree, {qt(property.group)});
            group->setFont(0, bold);
        }
        auto* item = new QTreeWidgetItem(group, {qt((property.differs() ? "≠ " : "") + property.label)});

        int column = 0;
        for (const auto& value : property.values) {
            item->setText(++column, qt(value));
            item->setToolTip(column, plainTip(value));
            if (property.differs() || property.failed)
                item->setBackground(column, QColor(230, 159, 0, 56));
        }
        item->setText(++column, qt(property.name));
        item->setToolTip(0, plainTip(property.name));
        // A long list also unfolds, an entry to a row.
        Strings entries;
        for (const auto& device : devices)
            for (const auto& entry : device.properties.list(property.name))
                addOnce(entries, entry);
        for (const auto& entry : entries.size() > 2 ? entries : Strings()) {
            auto* child = new QTreeWidgetItem(item);
            for (std::size_t i = 0; i < devices.size(); ++i)
                child->setText(static_cast<int>(i) + 1,
                               devices[i].properties.lists(property.name, entry) ? qt(entry) : "");
        }
        group->setExpanded(true);
    }
    for (int column = 0; column + 1 < header.size(); ++column)
        m_tree->setColumnWidth(column, column == 0 || devices.size() > 1 ? 260 : 360);
    filter();
}

void PropertiesPage::filter()
{
    const auto typed = m_search->text().toStdString();
    const bool onlyDifferences = m_shown.size() > 1 && m_differences->isChecked();
    auto property = m_rows.begin(); // the tree has them in this order
    for (int g = 0; g < m_tree->topLevelItemCount(); ++g) {
        auto* group = m_tree->topLevelItem(g);
        bool any = false;
        for (int i = 0; i < group->childCount(); ++i) {
            auto* item = group->child(i);
            const bool wanted = matchesSearch(*property, typed) && (!onlyDifferences || property->differs());
            ++property;
            item->setHidden(!wanted);
            unfoldMatches(*item, m_search->text().trimmed());
            any |= wanted;
        }
        group->setHidden(!any);
    }
}

} // namespace clscope
