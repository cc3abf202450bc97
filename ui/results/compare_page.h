// The Compare tab: the run in focus against those overlaid on it, or the two drivers within it.
#pragma once

#include "analysis/comparison.h"
#include "analysis/views.h"
#include "ui/results/page.h"

#include <QDoubleSpinBox>
#include <QPushButton>

namespace clscope {

class ComparePage : public Page {
public:
    ComparePage(Workspace& workspace, std::function<void(const Document&)> save) : Page(workspace)
    {
        m_threshold->setRange(0, 90);
        m_threshold->setDecimals(1);
        m_threshold->setValue(CompareOptions().thresholdPercent);
        m_threshold->setSuffix(" %");
        m_newRuns->setMinimum(1);
        m_newRuns->setToolTip("This many of the open runs, from the first, are the new side. The rest are the base.");
        connect(m_threshold, &QDoubleSpinBox::valueChanged, this, [this] { refresh(); });
        connect(m_newRuns, &QSpinBox::valueChanged, this, [this] { refresh(); });
        m_layout->addLayout(
            row({new QLabel("Threshold"), m_threshold, new QLabel("New runs"), m_newRuns, nullptr,
                 button("Save comparison…", [this, save = std::move(save)] { save(document(true)); })}));
        m_layout->addWidget(m_view);
    }

protected:
    void refresh() override { m_view->display(document(false)); }

private:
    Document document(bool everyPoint) const
    {
        return comparisonView(m_workspace.runs(), m_newRuns->value(), m_threshold->value(), everyPoint);
    }

    QDoubleSpinBox* m_threshold = named(new QDoubleSpinBox, "Threshold");
    QSpinBox* m_newRuns = named(new QSpinBox, "New runs");
    DocumentView* m_view = named(new DocumentView, "Comparison");
};

} // namespace clscope
