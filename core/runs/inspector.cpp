#include "runs/inspector.h"

#include <utility>

namespace clscope {

Inspector::Inspector(const Plan& plan, const Device& device, KernelSetup setup,
                     std::function<void(const Inspection&)> finished)
    : m_finished(std::move(finished))
{
    buildOptionsOf(setup);
    m_engine.emplace(plan.host, plan.timeoutSeconds);
    m_engine->onEvent = [this](const Event& event) {
        if (const auto* inspected = std::get_if<event::Inspected>(&event))
            m_inspection.kernels = inspected->kernels;
        else if (const auto* verdict = std::get_if<event::Verdict>(&event))
            m_inspection.problem = verdict->reason;
        else if (std::holds_alternative<event::Done>(event) && --m_unanswered == 0)
            finish();
    };
    m_engine->onDeath = [this](const EngineDeath& death) {
        m_inspection.problem = "While building it, the driver " + death.text + ".";
        finish();
    };
    m_engine->send(request::Load{{device.address.library}});
    m_engine->send(request::Inspect{{.devices = {device.address}, .kernel = setup}});
}

void Inspector::finish()
{
    m_engine.reset();
    std::exchange(m_finished, nullptr)(std::exchange(m_inspection, {}));
}

} // namespace clscope
