#include "ui/results/summary_page.h"

#include "analysis/views.h"
#include "model/errors.h"
#include "model/sizes.h"

#include <QPushButton>

namespace clscope {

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
    onMeasure(planToAnswerWithStreams(*m_workspace.runs().front(), question()));
}

void SummaryPage::refresh()
{
    const auto& runs = m_workspace.runs();
    m_asking->setVisible(!runs.empty());
    m_measure->setEnabled(false);
    if (runs.empty())
        return m_view->display(deviceIntroduction(m_devices));
    Document document;
    try {
        const auto asked = question();
        m_measure->setEnabled(asked.size && !m_workspace.running());
        document = summaryView(runs, asked);
    } catch (const InputError& error) {
        document = {Paragraph{error.what(), true}};
    }
    m_view->display(document);
}

} // namespace clscope
