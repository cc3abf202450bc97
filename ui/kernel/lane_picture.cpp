#include "ui/kernel/lane_picture.h"

#include "model/formatted.h"
#include "ui/shell/qt_text.h"

#include <QPainter>

#include <set>

namespace clscope {

LanePicture::LanePicture()
{
    setFixedHeight(8 * fontMetrics().height());
}

void LanePicture::display(const explain::Access& access, const explain::Architecture& architecture)
{
    m_lanes = access.pattern.size();
    m_showsBanks = access.space == explain::Space::Local;
    const bool isAtomic = access.kind == explain::AccessKind::Atomic;
    std::map<Bytes, Cell> cells;
    for (Bytes bank = 0; m_showsBanks && bank < architecture.banks; ++bank)
        cells[bank];
    std::set<Bytes> seen;
    for (std::size_t lane = 0; lane < m_lanes; ++lane)
        if (const auto offset = access.pattern[lane]) {
            auto& cell = cells[m_showsBanks ? *offset / 4 % architecture.banks : *offset / architecture.sector];
            const bool isNew = seen.insert(*offset).second;
            cell.lanes.push_back(lane);
            cell.passes += isAtomic || (m_showsBanks && isNew);
            cell.filled += isNew ? access.width / static_cast<double>(m_showsBanks ? 4 : architecture.sector) : 0;
        }
    m_cells.clear();
    for (auto& [place, cell] : cells) {
        cell.followsGap = !m_cells.empty() && !cells.contains(place - 1);
        m_cells.push_back(cell);
    }
    setAccessibleDescription(
        qt(m_showsBanks ? formatted("The {} banks of {}, with the passes that each takes", architecture.banks,
                                    oneLine(access.buffer))
                        : formatted("{} of {} bytes in {}, filled as far as they are used",
                                    counted(m_cells.size(), "sector"), architecture.sector, oneLine(access.buffer))));
    update();
}

void LanePicture::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double text = fontMetrics().height();
    const QColor used(0, 114, 178);
    const QColor crowded(213, 94, 0);
    const auto outline = palette().color(QPalette::PlaceholderText);
    painter.drawText(QRectF(0, 0, width(), text), qt(formatted("The {} lanes of one request", m_lanes)));
    painter.drawText(QRectF(0, height() - text, width(), text), accessibleDescription());

    const double laneWidth = (width() - 1.0) / static_cast<double>(std::max<std::size_t>(1, m_lanes));
    const auto laneAt = [&](std::size_t lane) {
        return QRectF(static_cast<double>(lane) * laneWidth + 1, 1.2 * text, laneWidth - 2, 0.7 * text);
    };
    painter.setPen(outline);
    for (std::size_t lane = 0; lane < m_lanes; ++lane)
        painter.drawRect(laneAt(lane));
    constexpr double gap = 0.4; // of a cell, for however much lies between two
    const double cellWidth =
        (width() - 1.0) /
        std::max(8.0, static_cast<double>(m_cells.size()) +
                          gap * static_cast<double>(std::ranges::count(m_cells, true, &Cell::followsGap)));
    for (double left = 0; const auto& cell : m_cells) {
        left += cell.followsGap ? gap * cellWidth : 0;
        const QRectF box(std::exchange(left, left + cellWidth) + 0.5, height() - 2.4 * text, cellWidth, 1.2 * text);
        const auto colour = cell.passes > 1 ? crowded : used;
        painter.fillRect(QRectF(box.topLeft(), QSizeF(box.width() * std::min(1.0, cell.filled), box.height())), colour);
        painter.setPen(QColor(colour.red(), colour.green(), colour.blue(), 130));
        for (const auto lane : cell.lanes) {
            painter.fillRect(laneAt(lane), colour);
            painter.drawLine(QPointF(laneAt(lane).center().x(), laneAt(lane).bottom()),
                             QPointF(box.center().x(), box.top()));
        }
        painter.setPen(outline);
        painter.drawRect(box);
        painter.setPen(palette().color(QPalette::Text));
        if (cell.passes > 1)
            painter.drawText(box.translated(box.width() + 2, 0).adjusted(0, -text, 2 * text, -1.2 * text),
                             QString("×%1").arg(cell.passes));
    }
}

} // namespace clscope
