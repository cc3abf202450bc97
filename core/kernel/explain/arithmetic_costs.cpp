// What arithmetic asks of a device's units, and how long a chain of it waits.
#include "kernel/explain/costs.h"

#include <cmath>

namespace clscope::explain {
namespace {

/// Multiplications that a small power takes, and operations that a division by a constant does.
constexpr double plainPower = 2;
constexpr double plainQuotient = 3;
/// About this many instructions are under way on a CPU's core, so that short work-items hide each other's waits.
constexpr double reorderWindow = 200;

bool isFunction(const std::string& operation)
{
    return operation.find('-') != std::string::npos;
}

class ArithmeticPricer {
public:
    explicit ArithmeticPricer(const Model& model) : m_model(model), m_rates(model.rates), m_device(model.architecture)
    {
    }

    void price(const Arithmetic& one)
    {
        if (one.operation == operation::index || one.operation == operation::access || one.elements == 0)
            return;
        const bool isDouble = one.operation.starts_with(operation::fp64);
        const auto single = isDouble ? operation::fp32 + one.operation.substr(4) : one.operation;
        Cost cost{
            one.line, isDouble ? Limit::Doubles : Limit::Arithmetic, secondsOf(one, one.operation), {}, {}, nullptr,
            &one};
        if (!isFunction(one.operation) && m_device.isCpu)
            cost.left[Cause::NotVectorised] = asVectors(one, one.operation) / cost.seconds;
        else if (one.hasPlainForm)
            cost.left[Cause::SlowMath] = plainPower * secondsOf(one, one.operation.substr(0, 4)) / cost.seconds;
        else if (one.operation.starts_with("int") && isFunction(one.operation))
            cost.left[Cause::SlowMath] = plainQuotient * secondsOf(one, operation::int32) / cost.seconds;
        else if (isFunction(one.operation) && !isDouble)
            cost.left[Cause::SlowMath] =
                (one.operation.ends_with("pow") ? 2 : 1) * secondsOf(one, "fp32-native") / cost.seconds;
        if (isDouble) {
            cost.left[Cause::DoublePrecision] = 0;
            if (single != "fp32-convert")
                m_costs.push_back(
                    {one.line,
                     Limit::Arithmetic,
                     one.hasPlainForm ? plainPower * secondsOf(one, operation::fp32) : secondsOf(one, single),
                     {},
                     Cause::DoublePrecision,
                     nullptr,
                     &one});
        }
        m_costs.push_back(cost);
        m_instructions += one.operation == operation::control ? 0 : one.instructions;
    }

    void finish() const
    {
        const auto& counts = m_model.counts;
        const double warps = static_cast<double>(counts.groups) * std::ceil(counts.groupItems() / m_device.lanes);
        // Each step of the chain takes as many turns as its like do, and each turn is waited for.
        double waiting = counts.chain.arithmetic * m_device.dependentSlots / std::max(m_instructions, 1.0);
        waiting *= m_device.isCpu ? warps * std::max(0.0, 1 - reorderWindow * warps / std::max(m_instructions, 1.0))
                                  : m_model.units * m_model.waves();
        for (auto cost : m_costs) {
            const auto& one = *cost.arithmetic;
            const double packing = one.leastInstructions / one.instructions;
            m_model.addOfWarps(cost, packing);
            cost.limit = Limit::Latency;
            cost.seconds *= waiting;
            // A function's rate is that of chains already.
            if (one.operation != operation::control && !(m_device.isCpu && isFunction(one.operation)))
                m_model.addOfWarps(cost, packing);
        }
    }

private:
    double asVectors(const Arithmetic& one, const std::string& type) const
    {
        // Half precision is only quicker in pairs, and a CPU's integers are as quick as its floats.
        const bool hasOwnRate = type == operation::fp64 || (type == operation::int32 && !m_device.isCpu);
        return one.elements * m_device.lanes / m_rates.peak(hasOwnRate ? type : operation::fp32);
    }

    double secondsOf(const Arithmetic& one, const std::string& type) const
    {
        if (isFunction(type))
            return one.elements * m_device.lanes / m_rates.function(type);
        const bool isScalar = m_device.isCpu && m_model.resources.isVectorised == false;
        return std::max(asVectors(one, type), isScalar ? one.instructions / m_rates.peak(operation::fp32, true) : 0);
    }

    const Model& m_model;
    Rates& m_rates;
    const Architecture& m_device;
    std::vector<Cost> m_costs;
    double m_instructions = 0;
};

} // namespace

void addArithmeticCosts(const Model& model)
{
    ArithmeticPricer pricer(model);
    for (const auto& one : model.counts.arithmetic)
        pricer.price(one);
    pricer.finish();
}

} // namespace clscope::explain
