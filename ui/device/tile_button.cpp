#include "ui/device/tile_button.h"

#include "ui/charts/drawn.h"
#include "ui/charts/sketch.h"

#include <QKeyEvent>
#include <QPainter>

namespace clscope {
namespace {

constexpr int barHeight = 4;

} // namespace

class Sketch : public Drawn {
public:
    void set(const Tile& tile, const RunPtr& run)
    {
        auto figure = sketchOf(tile, run);
        // Most tiles of a live run are as they were a moment ago.
        const auto same = [](const Curve& a, const Curve& b) { return *a.series == *b.series; };
        if (std::ranges::equal(figure.curves, m_figure.curves, same))
            return;
        m_figure = std::move(figure);
        m_leader = tile.series;
        redraw();
    }

protected:
    void draw(QPainter& painter, const Theme& theme) override
    {
        paintSketch(painter, rect(), m_figure, m_leader, theme);
    }

private:
    Figure m_figure;
    const Series* m_leader = nullptr;
};

TileButton::TileButton(const QString& title) : m_sketch(new Sketch)
{
    named(this, title);
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* name = enlarge(plainLabel(title.toStdString()), 1);
    for (auto* label : {name, m_headline})
        label->setWordWrap(false);
    m_detail->setForegroundRole(QPalette::PlaceholderText);
    m_sketch->setMinimumSize(200, 96);
    markInvalid(m_warning, true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 6, 10, 6);
    layout->setSpacing(1);
    layout->addLayout(row({name, nullptr, m_headline}));
    layout->addWidget(m_detail);
    layout->addWidget(m_limit);
    layout->addSpacing(barHeight + 2);
    layout->addWidget(m_warning);
    layout->addWidget(m_sketch, 1);
    for (auto* child : findChildren<QWidget*>()) {
        child->setAttribute(Qt::WA_TransparentForMouseEvents);
        child->setFocusPolicy(Qt::NoFocus);
    }
}

void TileButton::setTile(const Tile& tile, const RunPtr& run)
{
    m_headline->setText(qt(tile.headline));
    m_detail->setText(qt(tile.detail.substr(0, 200)));
    m_limit->setText(qt(tile.limit));
    m_warning->setText(qt("⚠ " + tile.warning));
    m_warning->setVisible(!tile.warning.empty());
    m_share = tile.share;
    m_sketch->set(tile, run);
    setAccessibleDescription(qt(join({tile.headline, tile.detail, tile.limit, tile.warning}, "\n")));
    update();
}

void TileButton::paintEvent(QPaintEvent*)
{
    const auto theme = Theme::of(palette());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() || underMouse() ? QPen(palette().highlight(), 2) : QPen(theme.shade(0.2), 1));
    painter.setBrush(theme.background);
    painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 5, 5);
    if (!m_share)
        return;
    QRectF bar(m_limit->x(), m_limit->geometry().bottom() + 2, m_limit->width(), barHeight);
    painter.fillRect(bar, theme.shade(0.12));
    bar.setWidth(bar.width() * std::min(1.0, *m_share));
    painter.fillRect(bar, theme.colour(0));
}

void TileButton::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        return click();
    QAbstractButton::keyPressEvent(event);
}

} // namespace clscope
