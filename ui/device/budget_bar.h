// Whether a frame fits: the verdict, above a bar of its stages against the time that it has.
#pragma once

#include "analysis/frame_advice.h"
#include "ui/charts/drawn.h"

namespace clscope {

class BudgetBar : public Drawn {
public:
    BudgetBar();
    /// Hides itself unless the run can answer for a size and a rate.
    void display(const Run* run, const Question& question);

protected:
    void draw(QPainter& painter, const Theme& theme) override;

private:
    std::string m_verdict;
    bool m_fits = false;
    double m_period = 0;
    std::vector<std::pair<std::string, double>> m_stages;
};

} // namespace clscope
