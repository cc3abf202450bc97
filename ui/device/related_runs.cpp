#include "ui/device/related_runs.h"

namespace clscope {

const Runs& RelatedRuns::of(const RunPtr& run)
{
    if (std::exchange(m_of, run->id) == run->id)
        return m_runs;
    m_runs.clear();
    m_reader.start([this, run] {
        QMetaObject::invokeMethod(this, [this, id = run->id, found = m_find(*run)] {
            if (m_of != id || found.empty())
                return;
            m_runs = found;
            m_arrived();
        });
    });
    return m_runs;
}

} // namespace clscope
