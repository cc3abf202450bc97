// The Advice tab: which route suits your data, and whether your frames fit.
#pragma once

#include "analysis/advice.h"
#include "ui/device/budget_bar.h"
#include "ui/device/page.h"
#include "ui/device/related_runs.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>

namespace clscope {

class AdvicePage : public Page {
    Q_OBJECT

public:
    explicit AdvicePage(Workspace& workspace);

Q_SIGNALS:
    /// With no devices, those that are chosen.
    void measuringWanted(const clscope::Plan& plan, const std::vector<clscope::Device>& devices);

protected:
    void refresh() override;

private:
    /// Throws InputError.
    Question question() const;
    void measure();

    QLineEdit* m_size = named(new QLineEdit, "Size of your data");
    QLineEdit* m_rate = named(new QLineEdit, "Frames a second");
    QLineEdit* m_kernel = named(new QLineEdit, "Milliseconds of your kernel");
    QCheckBox* m_ownAllocation = named(new QCheckBox("I control its allocation"), "I control its allocation");
    QCheckBox* m_readBack = named(new QCheckBox("I need results back"), "I need results back");
    QPushButton* m_measure = button("Measure this size", [this] { measure(); });
    BudgetBar* m_budget = named(new BudgetBar, "Budget of a frame");
    DocumentView* m_view = named(new DocumentView, "Advice");
    RelatedRuns m_withDeadlines;
};

} // namespace clscope
