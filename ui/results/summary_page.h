// The Summary tab: the device before a run; afterwards headline figures, problems and advice.
#pragma once

#include "analysis/advice.h"
#include "ui/results/page.h"

#include <QCheckBox>
#include <QLineEdit>

namespace clscope {

class SummaryPage : public Page {
public:
    explicit SummaryPage(Workspace& workspace);
    void setDevices(const std::vector<Device>& devices);

    std::function<void(const Plan&)> onMeasure;

protected:
    void refresh() override;

private:
    /// Throws InputError.
    Question question() const;
    void measure();

    QWidget* m_asking = new QWidget;
    QLineEdit* m_size = named(new QLineEdit, "Size of your data");
    QCheckBox* m_ownAllocation = named(new QCheckBox("I control its allocation"), "I control its allocation");
    QCheckBox* m_readBack = named(new QCheckBox("I need results back"), "I need results back");
    QPushButton* m_measure = button("Measure this size", [this] { measure(); });
    DocumentView* m_view = named(new DocumentView, "Summary");
    std::vector<Device> m_devices;
};

} // namespace clscope
