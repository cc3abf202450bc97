#include "runs/time_left.h"

#include <algorithm>

namespace clscope {
namespace {

/// A ratio that starts at a guess, and goes where the evidence leads.
struct Learnt {
    double guess;
    double weight; ///< of evidence that counts as much as the guess
    double sum = guess * weight;

    void add(double value, double over)
    {
        sum += value;
        weight += over;
    }
    double ratio() const { return sum / weight; }
};

} // namespace

double secondsLeft(const std::vector<CurveTime>& curves, std::size_t current, double secondsIntoPass)
{
    // Curves that have not run are judged by those that have. A compiler with a cold cache is slow for all of them.
    Learnt passOverAllowance{1.45, 15 * curves.at(current).allowance};
    Learnt oneOffOverWeight{0.015, 6};
    for (const auto& curve : curves)
        if (curve.firstPassIsOver && curve.passSeconds) {
            passOverAllowance.add(std::min(*curve.passSeconds, 4 * curve.allowance), curve.allowance);
            oneOffOverWeight.add(curve.oneOffSeconds, curve.oneOffWeight);
        }
    const auto passOf = [&](const CurveTime& curve) {
        return curve.passSeconds.value_or(passOverAllowance.ratio() * curve.allowance);
    };
    const auto oneOffOf = [&](const CurveTime& curve) {
        return curve.firstPassIsOver || curve.passesLeft == 0 ? 0 : oneOffOverWeight.ratio() * curve.oneOffWeight;
    };
    // A pass that overruns is evidence before it ends.
    const auto& now = curves[current];
    if (!now.firstPassIsOver && secondsIntoPass > passOf(now) + oneOffOf(now))
        oneOffOverWeight.add(secondsIntoPass - passOf(now), now.oneOffWeight);

    double left = 0;
    for (const auto& curve : curves)
        left += curve.passesLeft * passOf(curve) + oneOffOf(curve);
    return left - (now.passesLeft > 0 ? std::min(secondsIntoPass, passOf(now) + oneOffOf(now)) : 0);
}

} // namespace clscope
