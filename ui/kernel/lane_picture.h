// Which lanes of a warp touch which bytes or banks, in one request.
#pragma once

#include "kernel/counts/counts.h"

#include <QWidget>

namespace clscope {

class LanePicture : public QWidget {
public:
    LanePicture();

    void display(const explain::Access& access, const explain::Architecture& architecture);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// A sector or a bank, with the lanes that use it.
    struct Cell {
        std::vector<std::size_t> lanes;
        double filled = 0; ///< the share of a sector that is used
        std::size_t passes = 0;
        bool followsGap = false;
    };

    std::size_t m_lanes = 0;
    std::vector<Cell> m_cells;
    bool m_showsBanks = false;
};

} // namespace clscope
