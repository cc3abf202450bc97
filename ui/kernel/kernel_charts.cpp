#include "ui/kernel/kernel_charts.h"

namespace clscope {

KernelCharts::KernelCharts()
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    for (auto* chart : {m_configurations, m_roofline}) {
        chart->setMinimumWidth(300);
        layout->addWidget(chart, chart == m_roofline ? 2 : 3);
    }
    m_configurations->hint = "Click Profile to time every configuration.";
    display({});
}

void KernelCharts::display(const RunPtr& run)
{
    const auto figureIn = [&](const char* role, const FigureOptions& options) {
        const auto* experiment = run ? findBy(run->catalogue, &ExperimentInfo::role, role) : nullptr;
        return experiment && findBy(run->series, &Series::experiment, experiment->id)
                   ? std::optional(figureOf({run}, experiment->id, options))
                   : std::nullopt;
    };
    m_configurations->setFigure(figureIn(role::ownKernel, {.asTime = true}));
    m_roofline->setFigure(figureIn(role::roofline, {}));
    m_roofline->setVisible(m_roofline->figure().has_value());
}

} // namespace clscope
