// The Over time tab: any figure of one device, through its runs in the history.
#pragma once

#include "ui/charts/trend_view.h"
#include "ui/device/page.h"

#include <QComboBox>
#include <QThreadPool>

namespace clscope {

class TrendPage : public Page {
    Q_OBJECT

public:
    explicit TrendPage(Workspace& workspace);
    /// The first stands in when no results are on show.
    void setDevices(const std::vector<Device>& devices);

Q_SIGNALS:
    void fileWanted(const std::string& path);

protected:
    void refresh() override;
    void showEvent(QShowEvent*) override;

private:
    /// By file. Digests hold only one device.
    using Digests = std::map<std::string, RunPtr>;

    void load();
    void adopt(Digests digests);
    void offerChoices();

    QLabel* m_name = named(enlarge(plainLabel(), 1.25), "Device over time");
    QComboBox* m_experiments = named(new QComboBox, "Experiment over time");
    QComboBox* m_variants = named(new QComboBox, "Curve over time");
    QComboBox* m_places = named(new QComboBox, "Place over time");
    TrendView* m_chart = named(new TrendView, "Chart over time");
    QLabel* m_caption = named(plainLabel(), "Run over time");
    std::vector<Device> m_standIns;
    std::optional<Device> m_device;
    Digests m_digests;
    Run m_choices;
    QThreadPool m_reader;
};

} // namespace clscope
