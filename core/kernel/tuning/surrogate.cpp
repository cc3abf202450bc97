#include "kernel/tuning/surrogate.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace clscope {
namespace {

/// The share of the costs' variance that is put down to measuring.
constexpr double noise = 0.01;

double dot(const Samples& shorter, const Samples& other)
{
    return std::inner_product(shorter.begin(), shorter.end(), other.begin(), 0.0);
}

} // namespace

Surrogate::Surrogate(std::vector<Samples> places, Samples costs, Samples& weights)
    : m_places(std::move(places)), m_costs(std::move(costs)), m_weights(weights)
{
    const double mean = std::reduce(m_costs.begin(), m_costs.end()) / static_cast<double>(m_costs.size());
    const double spread = std::max(1e-9, std::sqrt(variance(m_costs)));
    for (auto& cost : m_costs)
        cost = (cost - mean) / spread;

    // A few costs would bear out any weights, so those far from the usual must earn it.
    const double usual = 2 / static_cast<double>(m_weights.size());
    const auto merit = [&] {
        double sum = fit();
        for (const double weight : m_weights)
            sum -= std::pow(std::log(weight / usual), 2) / 4;
        return sum;
    };
    std::ranges::replace(m_weights, 0, usual);
    double best = merit();
    for (auto& weight : m_weights)
        for (const double step : {1.6, 1 / 1.6}) {
            weight *= step;
            if (const double now = merit(); now > best) {
                best = now;
                break;
            }
            weight /= step;
        }
    fit();
}

double Surrogate::likeness(const Samples& a, const Samples& b) const
{
    double distance = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        distance += m_weights[i] * std::abs(a[i] - b[i]);
    return std::exp(-distance);
}

Samples Surrogate::solved(Samples column) const
{
    for (std::size_t i = 0; i < column.size(); ++i)
        column[i] = (column[i] - std::inner_product(m_factor[i].begin(), m_factor[i].end() - 1, column.begin(), 0.0)) /
                    m_factor[i].back();
    return column;
}

double Surrogate::fit()
{
    m_factor.clear();
    double likelihood = 0;
    for (const auto& place : m_places) {
        Samples row(m_factor.size());
        for (std::size_t i = 0; i < row.size(); ++i)
            row[i] = likeness(place, m_places[i]);
        row = solved(row);
        row.push_back(std::sqrt(std::max(noise, 1 + noise - dot(row, row))));
        likelihood -= std::log(row.back());
        m_factor.push_back(row);
    }
    m_solvedCosts = solved(m_costs);
    return likelihood - dot(m_solvedCosts, m_solvedCosts) / 2;
}

double Surrogate::expectedGain(const Samples& place) const
{
    Samples near(m_places.size());
    for (std::size_t i = 0; i < near.size(); ++i)
        near[i] = likeness(place, m_places[i]);
    near = solved(near);
    const double doubt = std::sqrt(std::max(1e-9, 1 - dot(near, near)));
    const double z = (std::ranges::min(m_costs) - dot(near, m_solvedCosts)) / doubt;
    return doubt *
           (z * std::erfc(-z / std::numbers::sqrt2) / 2 + std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi));
}

} // namespace clscope
