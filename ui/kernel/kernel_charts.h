// A kernel's configurations as a heat map or as bars, above its place on the roofline.
#pragma once

#include "ui/charts/chart_view.h"
#include "ui/shell/widgets.h"

namespace clscope {

class KernelCharts : public QWidget {
public:
    KernelCharts();
    /// Null for none.
    void display(const RunPtr& run);

private:
    ChartView* m_configurations = named(new ChartView, "Configurations");
    ChartView* m_roofline = named(new ChartView, "Roofline");
};

} // namespace clscope
