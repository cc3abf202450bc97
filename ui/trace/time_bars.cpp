#include "ui/trace/time_bars.h"

#include "model/formatted.h"
#include "ui/shell/qt_text.h"
#include "ui/trace/timeline_picture.h"

#include <numeric>

namespace clscope {
namespace {

constexpr int barPitch = 26;

double lengthOf(const TimeBars::Bar& bar)
{
    return static_cast<double>(
        std::max({trace::Time{1}, bar.course.length, std::reduce(bar.breakdown.begin(), bar.breakdown.end())}));
}

} // namespace

void paintCourse(QPainter& painter, const QRectF& box, const trace::Course& course, const Theme& theme)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.fillRect(box, colourOf(trace::Activity::Host, theme));
    const auto count = course.slices.size();
    const auto columns = std::min(count, static_cast<std::size_t>(std::max(1.0, box.width())));
    for (std::size_t column = 0; column < columns; ++column) {
        const auto slices =
            std::span(course.slices).first((column + 1) * count / columns).subspan(column * count / columns);
        const double width = box.width() / static_cast<double>(columns);
        double bottom = box.bottom();
        for (std::size_t i = 0; i + 1 < trace::activityCount; ++i) {
            double share = 0;
            for (const auto& slice : slices)
                share += static_cast<double>(slice[i]) / static_cast<double>(course.sliceLength() * std::ssize(slices));
            const double height = std::min(bottom - box.top(), box.height() * share);
            bottom -= height;
            painter.fillRect(QRectF(box.left() + width * static_cast<double>(column), bottom, width, height),
                             colourOf(static_cast<trace::Activity>(i), theme));
        }
    }
    painter.restore();
}

void TimeBars::display(std::vector<Bar> bars)
{
    m_bars = std::move(bars);
    m_key.clear();
    Strings description = mapped(m_bars, &Bar::label);
    for (std::size_t i = 0; i < trace::activityCount && !m_bars.empty(); ++i) {
        const auto activity = static_cast<trace::Activity>(i);
        if (m_bars.size() == 1) {
            const double percent = 100 * static_cast<double>(m_bars[0].breakdown[i]) / lengthOf(m_bars[0]);
            description.push_back(formatted("{} {:.0f}%", nameOf(activity), percent));
            if (percent >= 0.5)
                m_key.emplace_back(activity, description.back());
        } else if (m_bars[0].course.slices.empty() || activity == trace::Activity::Kernels ||
                   activity == trace::Activity::Transfers) {
            m_key.emplace_back(activity, nameOf(activity));
        }
    }
    std::erase(description, "");
    setAccessibleDescription(qt(join(description)));
    setFixedHeight(barPitch * static_cast<int>(m_bars.size()) + 22);
    setVisible(!m_bars.empty());
    redraw();
}

void TimeBars::draw(QPainter& painter, const Theme& theme)
{
    double names = 0;
    double longest = 1;
    for (const auto& bar : m_bars) {
        names = std::max(names, bar.label.empty() ? 0 : textWidth(bar.label) + 12);
        longest = std::max(longest, lengthOf(bar));
    }
    const double scale = (width() - names) / longest;
    painter.setFont(chartFont());
    double top = 2;
    for (const auto& bar : m_bars) {
        painter.setPen(theme.text);
        painter.drawText(QRectF(2, top, names, barPitch - 4), Qt::AlignVCenter, qt(bar.label));
        if (!bar.course.slices.empty())
            paintCourse(painter, {names, top, scale * lengthOf(bar), barPitch - 4}, bar.course, theme);
        double left = names;
        for (std::size_t i = 0; i < trace::activityCount; ++i) {
            const double length = scale * static_cast<double>(bar.breakdown[i]);
            painter.fillRect(QRectF(left, top, length, barPitch - 4), colourOf(static_cast<trace::Activity>(i), theme));
            left += length;
        }
        top += barPitch;
    }
    paintKey(painter, QRectF(names + 2, top, width(), 20), m_key, theme);
}

} // namespace clscope
