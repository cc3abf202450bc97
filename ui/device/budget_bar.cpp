#include "ui/device/budget_bar.h"

#include "analysis/dashboard.h"
#include "ui/shell/qt_text.h"

namespace clscope {

BudgetBar::BudgetBar()
{
    setFixedHeight(96);
    hide();
}

void BudgetBar::display(const Run* run, const Question& question)
{
    const auto devices = run && run->status != RunStatus::Running ? measuredDevices(*run) : std::vector<Device>();
    const auto frame = devices.size() == 1 ? frameOf(*run, devices.front().id, question) : std::nullopt;
    setVisible(frame.has_value());
    if (!frame)
        return;
    m_period = 1 / *question.rate;
    m_verdict = verdictOf(*frame, m_period);
    m_fits = frame->fit == Fit::Yes;
    m_stages = {{"upload", recommendedOf(*run, frame->uploads).time.seconds},
                {"kernel", question.kernelSeconds},
                {"read-back", question.readBack ? recommendedOf(*run, frame->downloads).time.seconds : 0}};
    setAccessibleDescription(qt(m_verdict));
    redraw();
}

void BudgetBar::draw(QPainter& painter, const Theme& theme)
{
    const Figure none;
    Geometry nowhere;
    const Canvas canvas{painter, none, theme, nowhere};
    canvas.setFont(15, true);
    canvas.write({14, 8, width() - 28.0, 24}, m_verdict, Qt::AlignLeft, m_fits ? theme.text : theme.failure());
    canvas.setFont(12);
    double total = 0;
    for (const auto& [name, seconds] : m_stages)
        total += seconds;
    const double scale = (width() - 28) / std::max(total, m_period);
    const QRectF budget(14, 38, scale * m_period, 24);
    painter.fillRect(budget, theme.shade(0.1));
    double left = budget.left();
    double key = left;
    for (std::size_t i = 0; i < m_stages.size(); ++i)
        if (const auto& [name, seconds] = m_stages[i]; seconds > 0) {
            const auto label = name + " " + formatSeconds(seconds);
            const auto colour = theme.colour(std::array<std::size_t, 3>{1, 0, 2}[i]);
            painter.fillRect(QRectF(left, budget.top(), std::max(1.0, scale * seconds), budget.height()), colour);
            painter.fillRect(QRectF(key, 74, 10, 10), colour);
            canvas.write({key + 14, 70, textWidth(label) + 2, textLine}, label);
            left += scale * seconds;
            key += 32 + textWidth(label);
        }
    painter.fillRect(QRectF(budget.right() - 1, budget.top() - 4, 2, budget.height() + 8), theme.text);
    canvas.write({14, 70, width() - 28.0, textLine}, "The line marks a frame's " + formatSeconds(m_period),
                 Qt::AlignRight);
}

} // namespace clscope
