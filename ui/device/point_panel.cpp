#include "ui/device/point_panel.h"

#include "analysis/views.h"
#include "model/selection.h"
#include "ui/charts/painting.h"

#include <QPushButton>

namespace clscope {

/// A row of dots for each pass.
class SampleStrip : public QWidget {
public:
    std::vector<Samples> passes;

protected:
    void paintEvent(QPaintEvent*) override
    {
        if (passes.empty())
            return;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const auto theme = Theme::of(palette());
        Samples all;
        for (const auto& pass : passes)
            append(all, pass);
        const auto [least, most] = std::ranges::minmax(all);
        const Scale scale{least * 0.99, most * 1.01, true};
        const QRectF plot(0, 0, width(), height() - textLine);
        painter.fillRect(plot, theme.background);
        painter.drawText(rect(), Qt::AlignBottom | Qt::AlignLeft, qt(formatSeconds(least)));
        painter.drawText(rect(), Qt::AlignBottom | Qt::AlignHCenter, "samples, by pass");
        painter.drawText(rect(), Qt::AlignBottom | Qt::AlignRight, qt(formatSeconds(most)));
        auto colour = theme.colour(0);
        colour.setAlphaF(0.55F);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        for (std::size_t i = 0; i < passes.size(); ++i)
            for (const double seconds : passes[i])
                painter.drawEllipse(
                    QPointF(6 + (plot.width() - 12) * scale.share(seconds),
                            plot.height() * (static_cast<double>(i) + 0.5) / static_cast<double>(passes.size())),
                    3, 3);
    }
};

PointPanel::PointPanel() : m_strip(named(new SampleStrip, "Samples"))
{
    m_strip->setFixedSize(280, 76);
    auto* facts = row({m_facts, m_strip});
    auto* command = row({m_command, button("Copy command", [this] { copyText(m_command->text().toStdString()); }),
                         button("Close", [this] { hide(); })});
    command->setStretch(0, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(facts);
    layout->addLayout(command);
    hide();
}

void PointPanel::showPoint(const Curve& curve, const Point& point)
{
    m_facts->setText(qt(pointFacts(curve, point)));
    m_command->setText(qt(commandLine(planToRepeat(*curve.run, *curve.series, point.x))));
    m_strip->passes = point.seconds;
    m_strip->update();
    show();
}

} // namespace clscope
