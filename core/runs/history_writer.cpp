#include "runs/history_writer.h"

#include "model/errors.h"
#include "model/results_format.h"
#include "runs/history.h"
#include "system/files.h"

#include <QCryptographicHash>

namespace clscope {
namespace {

std::unique_ptr<QLockFile> lockAt(const std::string& path)
{
    auto lock = std::make_unique<QLockFile>(QString::fromStdString(path));
    lock->setStaleLockTime(0); // stale only once its process is gone
    lock->tryLock();
    return lock;
}

} // namespace

HistoryWriter::HistoryWriter(PassQueue& queue) : m_queue(queue)
{
    auto& run = queue.run();
    try {
        makeHistoryFolder();
    } catch (const SaveError&) {
        // Each save tries again, and says why it fails.
    }
    m_locks.push_back(lockAt(historyPath(run.id) + ".lock"));
    Strings locked;
    for (const auto& device : run.devices) {
        const auto identity = device.host + '\n' + device.key;
        if (contains(locked, identity))
            continue;
        locked.push_back(identity);
        const auto name = QCryptographicHash::hash(QByteArray::fromStdString(identity), QCryptographicHash::Sha1)
                              .toHex()
                              .toStdString();
        if (m_locks.emplace_back(lockAt(historyFolder() + "/device-" + name + ".lock"))->error() ==
            QLockFile::LockFailedError)
            setNote(run.notes, {note::sharedDevice, "Another CLScope was measuring " + device.name +
                                                        " at the same time, so both may read low."});
    }
    checkpoint();
}

void HistoryWriter::checkpoint()
{
    if (m_saving.valid() && m_saving.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return;
    const auto& run = m_queue.run();
    std::map<std::size_t, Series> changed;
    m_revisions.resize(run.series.size()); // a search adds to them
    for (std::size_t i = 0; i < run.series.size(); ++i)
        if (std::exchange(m_revisions[i], m_queue.revision(i)) != m_queue.revision(i))
            changed[i] = run.series[i];
    if (changed.empty())
        return;
    // If this is the last that anyone hears of the run, it was interrupted.
    Run head = run.withoutSeries();
    head.status = RunStatus::Interrupted;
    save(std::move(head), std::move(changed), [] {});
}

void HistoryWriter::finish(std::function<void()> saved)
{
    const auto& run = m_queue.run();
    std::map<std::size_t, Series> all;
    for (const auto& series : run.series)
        all[all.size()] = series;
    save(run.withoutSeries(), std::move(all), [this, saved = std::move(saved)] {
        m_locks.clear();
        saved();
    });
}

void HistoryWriter::save(Run head, std::map<std::size_t, Series> changed, std::function<void()> saved)
{
    const auto path = historyPath(head.id);
    m_saving = std::async(std::launch::async, [this, earlier = std::move(m_saving), path, head = std::move(head),
                                               changed = std::move(changed), saved = std::move(saved)]() mutable {
        earlier = {}; // waits for it
        for (const auto& [index, series] : changed) {
            m_texts.resize(std::max(m_texts.size(), index + 1));
            m_texts[index] = seriesText(series);
        }
        std::string problem;
        try {
            makeHistoryFolder();
            saveKeepingAnnotation(path, [&](const std::optional<Annotation>& annotation) {
                if (annotation)
                    std::tie(head.title, head.comment) = std::tie(annotation->title, annotation->comment);
                return resultsText(head, m_texts);
            });
        } catch (const SaveError& error) {
            problem = std::string("The run is not in the history. ") + error.what();
        }
        {
            const std::lock_guard lock(m_mutex);
            m_problem = problem;
        }
        saved();
    });
}

std::string HistoryWriter::problem() const
{
    const std::lock_guard lock(m_mutex);
    return m_problem;
}

} // namespace clscope
