// The Compare tab: the run in focus against those overlaid on it, or the two drivers within it.
#pragma once

#include "analysis/comparison.h"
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
        const auto& runs = m_workspace.runs();
        if (runs.empty() || runs.front()->status == RunStatus::Running ||
            (runs.size() == 1 && runs.front()->devices.size() < 2))
            return {Heading{1, "Comparison"},
                    Paragraph{
                        "Select two or more finished runs in the history and click Open; the newest is held against "
                        "the others. "
                        "Or use File ▸ Add driver, tick both devices and click Run, so that their passes alternate."}};
        const auto split = runs.begin() + std::clamp<std::ptrdiff_t>(std::ssize(runs) - 1, 1, m_newRuns->value());
        const Runs current(runs.begin(), split);
        const Runs base(split, runs.end());
        auto made = comparisonDocument(compareRuns(base, current, {m_threshold->value()}), everyPoint);
        const auto labels = [](const Runs& side) {
            return join(mapped(side, [](const RunPtr& run) { return runLabel(*run); }));
        };
        if (!base.empty())
            made.insert(made.begin() + 1, Paragraph{"New: " + labels(current) + ". Base: " + labels(base) + "."});
        return made;
    }

    QDoubleSpinBox* m_threshold = named(new QDoubleSpinBox, "Threshold");
    QSpinBox* m_newRuns = named(new QSpinBox, "New runs");
    DocumentView* m_view = named(new DocumentView, "Comparison");
};

} // namespace clscope
