#include "runs/time_left.h"

#include <algorithm>
#include <array>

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

/// How many times the usual a first pass spends on racing, and on compiling: a least-squares fit that starts at a
/// guess. A cold cache slows the one and not the other, and curves mix them differently.
class OneOffs {
public:
    void add(const UsualCost& usual, double seconds)
    {
        const double weight = 1 / (usual.racing + usual.compiling + 0.3); // long ones scatter more
        m_racingSquares += weight * usual.racing * usual.racing;
        m_products += weight * usual.racing * usual.compiling;
        m_compilingSquares += weight * usual.compiling * usual.compiling;
        m_byRacing += weight * usual.racing * seconds;
        m_byCompiling += weight * usual.compiling * seconds;
    }

    double of(const UsualCost& usual) const
    {
        const double determinant = m_racingSquares * m_compilingSquares - m_products * m_products;
        const double racing = (m_byRacing * m_compilingSquares - m_byCompiling * m_products) / determinant;
        const double compiling = (m_byCompiling * m_racingSquares - m_byRacing * m_products) / determinant;
        return compiling < 0 ? usual.racing * m_byRacing / m_racingSquares
               : racing < 0  ? usual.compiling * m_byCompiling / m_compilingSquares
                             : usual.racing * racing + usual.compiling * compiling;
    }

private:
    // Racing is much as usual. Whether the cache is warm is anyone's guess, so that gives way at once.
    double m_racingSquares = 1;
    double m_byRacing = 1;
    double m_compilingSquares = 0.05;
    double m_byCompiling = 0.5 * m_compilingSquares;
    double m_products = 0;
};

/// The link sets the pace of sweeps, the device that of kernels, and the preset that of the rest.
std::size_t kindOf(const CurveTime& curve)
{
    return curve.usual.sweeping > 0 ? 0 : curve.usual.compiling > 0 ? 1 : 2;
}

} // namespace

double usualPassOf(const CurveTime& curve)
{
    return curve.usual.sweeping > 0 ? 1.6 * curve.usual.sweeping * curve.allowance
                                    : 0.9 * curve.allowance + curve.usual.eachPass;
}

UsualCost scaled(UsualCost cost, bool onCpu, double presetAgainstQuick)
{
    const double share = onCpu ? 1 : 0.35; // as on an H100
    return {share * cost.racing, share * cost.compiling, share * presetAgainstQuick * cost.eachPass, cost.sweeping};
}

double secondsLeft(const std::vector<CurveTime>& curves, std::size_t current, double secondsIntoPass)
{
    // Curves that have not run are judged by those of their kind that have.
    const auto& now = curves.at(current);
    std::array paces{Learnt{1, now.allowance}, Learnt{1, 10 * now.allowance}, Learnt{1, 10 * now.allowance}};
    OneOffs oneOffs;
    for (const auto& curve : curves)
        if (curve.firstPassIsOver && curve.passSeconds) {
            paces[kindOf(curve)].add(*curve.passSeconds, usualPassOf(curve));
            oneOffs.add(curve.usual, curve.oneOffSeconds);
        }
    const auto passOf = [&](const CurveTime& curve) {
        return curve.passSeconds.value_or(paces[kindOf(curve)].ratio() * usualPassOf(curve));
    };
    const auto oneOffOf = [&](const CurveTime& curve) {
        return curve.firstPassIsOver || curve.passesLeft == 0 ? 0 : oneOffs.of(curve.usual);
    };
    double left = 0;
    for (const auto& curve : curves)
        left += curve.passesLeft * passOf(curve) + oneOffOf(curve);
    return left - std::min(secondsIntoPass, std::min(1.0, now.passesLeft) * passOf(now) + oneOffOf(now));
}

} // namespace clscope
