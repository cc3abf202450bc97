// One small chart of the dashboard, with its headline. It is a button, which opens the full chart.
#pragma once

#include "analysis/dashboard.h"
#include "ui/shell/widgets.h"

#include <QAbstractButton>

namespace clscope {

class Sketch;

class TileButton : public QAbstractButton {
public:
    explicit TileButton(const QString& title);
    /// `run` holds the tile's series, and only its device.
    void setTile(const Tile& tile, const RunPtr& run);

protected:
    void paintEvent(QPaintEvent*) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QLabel* m_headline = enlarge(plainLabel(), 1.35);
    QLabel* m_detail = plainLabel();
    QLabel* m_limit = plainLabel();
    QLabel* m_warning = plainLabel();
    Sketch* m_sketch;
    std::optional<double> m_share;
};

} // namespace clscope
