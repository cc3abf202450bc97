#include "system/interrupts.h"

#include "model/text.h"
#include "system/affinity.h"
#include "system/files.h"

#include <numeric>

#include <sched.h>

namespace clscope {
namespace {

constexpr int leastProcessorsLeft = 3;

} // namespace

std::vector<unsigned> interruptProcessors(const std::string& address, const std::string& root)
{
    const auto interrupts = namesIn(root + "/sys/bus/pci/devices/" + address + "/msi_irqs");
    const auto counts = mapped(interrupts, [&](const std::string& number) {
        double count = 0;
        for (const auto& onOne : split(firstLine(root + "/sys/kernel/irq/" + number + "/per_cpu_count"), ','))
            count += std::atof(onOne.c_str());
        return count;
    });
    std::vector<unsigned> processors;
    for (std::size_t i = 0; i < interrupts.size(); ++i)
        if (const auto list = firstLine(root + "/proc/irq/" + interrupts[i] + "/effective_affinity_list");
            10 * counts[i] > std::reduce(counts.begin(), counts.end()) && !list.empty())
            addOnce(processors, static_cast<unsigned>(std::atoi(list.c_str())));
    return processors;
}

void keepThreadsOff(const std::vector<unsigned>& processors)
{
    for (const auto thread : ownThreads()) {
        auto allowed = affinityOf(thread);
        for (const unsigned processor : processors)
            CPU_CLR(processor, &allowed);
        if (CPU_COUNT(&allowed) >= leastProcessorsLeft)
            confine(thread, allowed);
    }
}

} // namespace clscope
