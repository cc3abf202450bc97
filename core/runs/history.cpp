#include "runs/history.h"

#include "model/errors.h"
#include "system/files.h"

#include <QDir>
#include <QLockFile>
#include <QStandardPaths>

namespace clscope {
namespace {

Run parseFile(const std::string& path, Run (*parse)(std::string_view))
{
    const auto text = readFile(path, largestResultsFile);
    try {
        return parse(text);
    } catch (const InputError& error) {
        throw InputError(oneLine(path + " " + error.what()));
    }
}

bool isBeingWritten(const std::string& path)
{
    QLockFile lock(QString::fromStdString(path + ".lock"));
    lock.setStaleLockTime(0);
    return QFile::exists(lock.fileName()) && !lock.tryLock() && lock.error() == QLockFile::LockFailedError;
}

/// Held from reading a file until it has been replaced, by the measuring process and by any that edits it.
struct RewriteLock : QLockFile {
    explicit RewriteLock(const std::string& path) : QLockFile(QString::fromStdString(path + ".rewrite")) { lock(); }
};

} // namespace

RunPtr annotate(const std::string& path, const Annotation& annotation)
{
    const RewriteLock lock(path);
    auto run = parseFile(path, parseResults);
    run.title = annotation.title;
    run.comment = annotation.comment;
    saveFile(path, resultsText(run));
    return std::make_shared<Run>(std::move(run));
}

void saveKeepingAnnotation(const std::string& path,
                           const std::function<std::string(const std::optional<Annotation>&)>& textWith)
{
    const RewriteLock lock(path);
    std::optional<Annotation> annotation;
    try {
        const auto saved = parseFile(path, parseResultsHead);
        annotation = {saved.title, saved.comment};
    } catch (const InputError&) {
        // This is the first save, or the file was deleted.
    }
    saveFile(path, textWith(annotation));
}

RunPtr loadResults(const std::string& path)
{
    return std::make_shared<Run>(parseFile(path, parseResults));
}

std::string historyFolder()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString() + "/clscope/history";
}

std::string historyPath(const std::string& runId)
{
    return historyFolder() + "/" + runId + ".json";
}

std::vector<HistoryEntry> listHistory()
{
    std::vector<HistoryEntry> entries;
    for (const auto& file : QDir(QString::fromStdString(historyFolder()))
                                .entryInfoList({"*.json"}, QDir::Files, QDir::Name | QDir::Reversed)) {
        HistoryEntry entry{.file = file.absoluteFilePath().toStdString()};
        try {
            const auto run = parseFile(entry.file, parseResultsHead);
            entry = {entry.file,
                     run.id,
                     run.started,
                     isBeingWritten(entry.file) ? RunStatus::Running : run.status,
                     run.title,
                     run.comment,
                     run.host.name,
                     mapped(run.devices, &Device::name),
                     commandLine(run.plan)};
        } catch (const InputError& error) {
            entry.problem = error.what();
        }
        entries.push_back(std::move(entry));
    }
    std::ranges::stable_sort(entries, std::greater(), &HistoryEntry::started);
    return entries;
}

} // namespace clscope
