// The Charts tab: one experiment at a time, following the run until the user picks one.
#pragma once

#include "ui/charts/chart_view.h"
#include "ui/device/page.h"
#include "ui/device/point_panel.h"

#include <QCheckBox>
#include <QComboBox>

namespace clscope {

class ChartsPage : public Page {
public:
    explicit ChartsPage(Workspace& workspace);

    /// And stops following the run.
    void turnTo(const std::string& experiment);
    /// Up to date even while the tab is hidden.
    const std::optional<Figure>& figure();

protected:
    void refresh() override;

private:
    void choose(const std::string& experiment);

    QComboBox* m_experiments = named(new QComboBox, "Experiment");
    QComboBox* m_quantity = named(new QComboBox, "Rate or time");
    QComboBox* m_place = named(new QComboBox, "Place on the x axis");
    QCheckBox* m_logarithmic = named(new QCheckBox("Log"), "Logarithmic");
    ChartView* m_chart = named(new ChartView, "Chart");
    QLabel* m_caption = named(plainLabel(), "Finding");
    QLabel* m_explanation = plainLabel();
    PointPanel* m_point = new PointPanel;
    std::string m_subject; ///< the runs and devices on show, to which a picked point belongs
    std::string m_experiment;
    FigureOptions m_options;
    bool m_following = false;
};

} // namespace clscope
