#include "experiments/roles/roles.h"

namespace clscope {

Strings experimentsInRoles(const Strings& roles)
{
    // A test holds this against the catalogue.
    static constexpr std::pair<const char*, const char*> cast[]{{"transfer.h2d", role::upload},
                                                                {"transfer.d2h", role::download},
                                                                {"transfer.duplex", role::duplex},
                                                                {"transfer.setup", role::setup},
                                                                {"transfer.rect", role::rectangles},
                                                                {"transfer.image", role::images},
                                                                {"transfer.numa", role::numa},
                                                                {"migrate.host", role::migration},
                                                                {"svm.h2d", role::upload},
                                                                {"svm.d2h", role::download},
                                                                {"svm.atomics", role::hostAtomics},
                                                                {"usm.transfer", role::usm},
                                                                {"kernel.end-to-end", role::endToEnd},
                                                                {"kernel.build", role::build},
                                                                {"kernel.launch", role::launch},
                                                                {"kernel.command-buffer", role::replay},
                                                                {"memory.bandwidth", role::memoryBandwidth},
                                                                {"memory.latency", role::memoryLatency},
                                                                {"memory.atomics", role::atomics},
                                                                {"compute.peak", role::arithmetic},
                                                                {"compute.sustained", role::sustained},
                                                                {"compute.roofline", role::roofline},
                                                                {"stream.throughput", role::stream},
                                                                {"stream.paced", role::deadline}};
    Strings ids;
    for (const auto& [id, role] : cast)
        if (contains(roles, role))
            ids.emplace_back(id);
    return ids;
}

const std::vector<Vital>& vitals()
{
    static const std::vector<Vital> all{{"Transfers", "transfer.h2d", nullptr, Bound::Link},
                                        {"Migration", "migrate.host", nullptr, Bound::Link},
                                        {"SVM", "svm.h2d", nullptr, Bound::Link},
                                        {"Memory", "memory.bandwidth", "read", Bound::Memory},
                                        {"Compute", "compute.peak", "fp32", Bound::Arithmetic},
                                        {"Launch cost", "kernel.launch", "round-trip", Bound::None}};
    return all;
}

std::string firstInRole(const std::string& role)
{
    return experimentsInRoles({role}).at(0);
}

} // namespace clscope
