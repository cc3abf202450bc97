#include "ui/trace/host_page.h"

#include <QScrollArea>
#include <QSplitter>

namespace clscope {

HostPage::HostPage(TraceWorkspace& workspace) : m_workspace(workspace)
{
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(Qt::EditRole);
    m_view->setModel(&m_sorted);
    m_model.setTable(hostTableOf(trace::Stacks(), {}));
    makeSortable(m_view, {40, 28, 12, 8, 14});
    m_view->sortByColumn(2, Qt::DescendingOrder);
    m_state->setSizeAdjustPolicy(QComboBox::AdjustToContents);

    auto* scroller = named(new QScrollArea, "Around the flame graph");
    scroller->setWidgetResizable(true);
    scroller->setWidget(m_flame);
    auto* parts = named(new QSplitter(Qt::Vertical), "Flame graph and functions");
    parts->addWidget(scroller);
    parts->addWidget(m_view);
    parts->setSizes({300, 200});
    auto* controls = row({m_state, m_whileIdle, m_note});
    controls->setStretch(2, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(controls);
    layout->addWidget(parts, 1);

    connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) { m_flame->highlight(index.data(RowsModel::FirstCallRole).toUInt()); });
    connect(m_state, &QComboBox::activated, this, &HostPage::refresh);
    connect(m_whileIdle, &QCheckBox::toggled, this, &HostPage::refresh);
    connect(&workspace, &TraceWorkspace::analysisChanged, this, &HostPage::refresh);
    connect(&workspace, &TraceWorkspace::timelineChanged, this, &HostPage::refresh);
}

void HostPage::refresh()
{
    if (!isVisible())
        return;
    const auto& analysis = m_workspace.analysis();
    const auto recorded = analysis ? analysis->profile.trace : std::make_shared<trace::Trace>();
    const int state = m_state->currentData().toInt();
    const trace::SampleFilter filter{analysis ? analysis->profile.summary.span : trace::Scope(),
                                     m_whileIdle->isChecked(), static_cast<trace::HostState>(state)};
    std::vector<std::pair<std::string, QVariant>> states;
    for (const auto time : timesByState(*recorded, filter))
        states.emplace_back(nameOf(static_cast<trace::HostState>(states.size())) +
                                (time ? ": " + formatSeconds(trace::inSeconds(time)) : ""),
                            static_cast<int>(states.size()));
    offer(m_state, states, state);

    const auto times = timesByStack(*recorded, filter);
    m_flame->display(recorded, times.empty() ? std::vector<trace::FlameBox>() : flameOf(recorded->stacks, times));
    m_model.setTable(hostTableOf(recorded->stacks, times));
    m_note->setText(
        recorded->recording         ? "Samples appear when the recording ends."
        : recorded->samples.empty() ? "This trace has no samples. Its findings say why, if the system forbade them."
        : times.empty()             ? "No sample is of this kind."
                        : "Your own functions are orange. Click one to zoom in, and the top row to zoom out.");
}

} // namespace clscope
