#include "ui/results/summary_page.h"

#include "analysis/report.h"
#include "model/errors.h"
#include "model/properties.h"
#include "model/sizes.h"

#include <QPushButton>

namespace clscope {
namespace {

Document introduction(const std::vector<Device>& devices)
{
    if (devices.empty())
        return {Heading{1, "CLScope"}, Paragraph{"Devices appear on the left as their drivers answer. Help ▸ Open "
                                                 "example shows the results of a real GPU."}};
    const Strings main{"CL_DEVICE_VENDOR",
                       "CL_DEVICE_VERSION",
                       "CL_DRIVER_VERSION",
                       "CL_DEVICE_MAX_COMPUTE_UNITS",
                       "CL_DEVICE_MAX_CLOCK_FREQUENCY",
                       "CL_DEVICE_GLOBAL_MEM_SIZE",
                       "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                       "CL_DEVICE_HOST_UNIFIED_MEMORY",
                       "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE",
                       "CL_DEVICE_LOCAL_MEM_SIZE",
                       "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                       "CL_DEVICE_SVM_CAPABILITIES",
                       "PCIE_LINK_SPEED",
                       "PCIE_LINK_WIDTH"};
    Table table;
    for (const auto& row : propertyRows({devices.front()}))
        if (contains(main, row.name))
            table.rows.push_back({row.label, row.values.front()});
    return {Heading{1, devices.front().name},
            Paragraph{deviceBrief(devices.front()) + " · " + devices.front().platform}, table,
            Paragraph{"Click Run to measure the ticked experiments. The Device tab has every property."}};
}

} // namespace

SummaryPage::SummaryPage(Workspace& workspace) : Page(workspace)
{
    m_size->setPlaceholderText("such as 3 MiB");
    m_size->setMaximumWidth(130);
    m_ownAllocation->setChecked(true);
    m_asking->setLayout(row({new QLabel("Best route for"), m_size, m_ownAllocation, m_readBack, nullptr, m_measure}));
    m_asking->layout()->setContentsMargins({});
    m_layout->addWidget(m_asking);
    m_layout->addWidget(m_view);
    connect(m_size, &QLineEdit::textChanged, this, [this] { refresh(); });
    for (auto* box : {m_ownAllocation, m_readBack})
        connect(box, &QCheckBox::toggled, this, [this] { refresh(); });
    connect(&workspace, &Workspace::runningChanged, this, [this] { invalidate(); });
}

void SummaryPage::setDevices(const std::vector<Device>& devices)
{
    m_devices = devices;
    invalidate();
}

Question SummaryPage::question() const
{
    const auto size = m_size->text().trimmed().toStdString();
    return {size.empty() ? std::nullopt : std::optional(parseSize(size)), m_ownAllocation->isChecked(),
            m_readBack->isChecked()};
}

void SummaryPage::measure()
{
    const auto& run = *m_workspace.runs().front();
    auto plan = planToAnswer(run, {}, question());
    plan.selectors.emplace_back("stream");
    plan.settings = {m_readBack->isChecked() ? "read-back=yes" : "read-back=no"};
    onMeasure(plan);
}

void SummaryPage::refresh()
{
    const auto& runs = m_workspace.runs();
    m_asking->setVisible(!runs.empty());
    m_measure->setEnabled(false);
    if (runs.empty())
        return m_view->display(introduction(m_devices));
    Document document;
    try {
        const auto asked = question();
        m_measure->setEnabled(asked.size && !m_workspace.running());
        for (const auto& run : runs) {
            if (!run->title.empty())
                document.push_back(Heading{1, run->title});
            if (!asked.size)
                append(document, summaryOf(*run));
            if (run->status != RunStatus::Running)
                append(document, adviceOn(*run, asked));
        }
    } catch (const InputError& error) {
        document = {Paragraph{error.what(), true}};
    }
    m_view->display(document);
}

} // namespace clscope
