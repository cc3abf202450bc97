// Runs of the history that bear on the one on show, read off the window's thread.
#pragma once

#include "model/run.h"

#include <QThreadPool>

namespace clscope {

class RelatedRuns : QObject {
public:
    /// `arrived` is called when `find` has found some.
    RelatedRuns(std::function<Runs(const Run&)> find, std::function<void()> arrived)
        : m_find(std::move(find)), m_arrived(std::move(arrived))
    {
    }

    /// None, until they have been read.
    const Runs& of(const RunPtr& run);

private:
    std::function<Runs(const Run&)> m_find;
    std::function<void()> m_arrived;
    std::string m_of; ///< a run's id
    Runs m_runs;
    QThreadPool m_reader;
};

} // namespace clscope
