// Bars of where a run's time went: in all, from start to end, and beside another run's.
#pragma once

#include "trace/replay/course.h"
#include "ui/charts/drawn.h"

namespace clscope {

/// Each slice is a column, stacked from what filled it.
void paintCourse(QPainter& painter, const QRectF& box, const trace::Course& course, const Theme& theme);

/// All to one scale, above a key.
class TimeBars : public Drawn {
public:
    struct Bar {
        std::string label; ///< none for a bar that stands alone, whose key then has its shares
        trace::Breakdown breakdown{};
        trace::Course course; ///< in place of the breakdown
    };

    void display(std::vector<Bar> bars);

protected:
    void draw(QPainter& painter, const Theme& theme) override;

private:
    std::vector<Bar> m_bars;
    std::vector<std::pair<trace::Activity, std::string>> m_key;
};

} // namespace clscope
