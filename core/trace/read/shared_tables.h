// What the readers of all processes fill together: the Trace, and the means to keep one of each thing in it.
#pragma once

#include "trace/read/reader.h"

#include <map>
#include <unordered_map>

namespace clscope::trace {

/// Threads, or queues, that a trace can tell apart.
inline constexpr std::size_t mostLanes = 32767;

class SharedTables {
public:
    SharedTables(Trace& filled, Detail wanted);

    Index add(const Site& site);
    Index add(const Work& work);
    Index add(const TracedDevice& device, Index part);
    Index add(const Binding& binding);
    Index addKernel(const std::string& name, Word programIdentity);
    Index addRangeName(const std::string& name);
    /// Estimates, sorts and remarks, once every process has been read.
    void finish();

    Trace& trace;
    const Detail detail;
    Strings untraced;
    std::size_t impossibleTimes = 0;
    std::size_t unknownCalls = 0; ///< of functions that only a later release knows

private:
    struct HashOfWork {
        std::size_t operator()(const Work& work) const;
    };

    std::unordered_map<std::string, Index> m_sites;
    std::unordered_map<std::string, Index> m_rangeNames;
    std::map<Index, std::vector<Index>> m_devicesByPart;
    std::map<std::pair<std::string, Word>, Index> m_kernels;
    std::map<Binding, Index> m_bindings;
    std::unordered_map<Work, Index, HashOfWork> m_works;
    std::array<Index, 509> m_recentWorks{}; ///< by hash
};

} // namespace clscope::trace
