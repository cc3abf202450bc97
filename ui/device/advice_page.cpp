#include "ui/device/advice_page.h"

#include "analysis/dashboard.h"
#include "analysis/views.h"
#include "model/errors.h"
#include "model/sizes.h"
#include "runs/earlier_runs.h"

namespace clscope {

AdvicePage::AdvicePage(Workspace& workspace)
    : Page(workspace), m_withDeadlines(runsWithDeadlines, [this] { invalidate(); })
{
    for (const auto& [field, hint] :
         {std::pair{m_size, "such as 3 MiB"}, {m_rate, "such as 60"}, {m_kernel, "such as 4"}}) {
        field->setPlaceholderText(hint);
        field->setMaximumWidth(120);
        connect(field, &QLineEdit::textChanged, this, [this] { refresh(); });
    }
    m_ownAllocation->setChecked(true);
    for (auto* box : {m_ownAllocation, m_readBack})
        connect(box, &QCheckBox::toggled, this, [this] { refresh(); });
    m_layout->addLayout(row({new QLabel("Size of your data"), m_size, new QLabel("Frames a second"), m_rate,
                             new QLabel("Kernel, in ms"), m_kernel, nullptr}));
    m_layout->addLayout(row({m_ownAllocation, m_readBack, nullptr, m_measure}));
    m_layout->addWidget(m_budget);
    m_layout->addWidget(m_view);
    connect(&workspace, &Workspace::runningChanged, this, [this] { invalidate(); });
}

Question AdvicePage::question() const
{
    Question question{.ownAllocation = m_ownAllocation->isChecked(), .readBack = m_readBack->isChecked()};
    const ParameterInfo milliseconds{.name = "The kernel's time", .kind = ParameterKind::Real, .most = 10000};
    readField(m_size, [&](const std::string& text) { question.size = parseSize(text); });
    readField(m_rate, [&](const std::string& text) {
        question.rate = parseRate(text);
        if (!question.size)
            throw InputError("Give the size of a frame too.");
    });
    readField(m_kernel, [&](const std::string& text) {
        question.kernelSeconds = parseParameter(milliseconds, text) / 1e3;
        if (!question.rate)
            throw InputError("Give the frames a second too.");
    });
    return question;
}

void AdvicePage::measure()
{
    const auto run = m_workspace.runs().empty() ? std::make_shared<const Run>() : m_workspace.runs().front();
    Q_EMIT measuringWanted(planToAnswerWithStreams(*run, question()), measuredDevices(*run));
}

void AdvicePage::refresh()
try {
    m_measure->setEnabled(false);
    m_budget->hide();
    const auto asked = question();
    auto run = runToAdviseFrom(m_workspace.runs());
    if (run)
        run = withDeadlinesOf(m_withDeadlines.of(run), run, asked);
    m_budget->display(run.get(), asked);
    m_measure->setEnabled(asked.size && !m_workspace.running());
    if (!run)
        return m_view->display({Paragraph{"Give the size of your data, and for a stream its frames a second. Then "
                                          "click Measure this size. Or open a run from the history."}});
    m_view->display(adviceView(*run, asked));
} catch (const InputError& error) {
    m_view->display({Paragraph{error.what(), true}});
}

} // namespace clscope
