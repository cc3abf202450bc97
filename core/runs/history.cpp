#include "runs/history.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/files.h"
#include "trace/read/reader.h"

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QStandardPaths>
#include <QUuid>

#include <cstring>
#include <filesystem>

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

std::string subjectOf(const Run& run)
{
    if (!run.plan.kernels.empty())
        return join(mapped(run.plan.kernels,
                           [](const KernelSetup& one) { return one.kernel + " in " + split(one.file, '/').back(); }));
    Strings families;
    for (const auto& experiment : run.catalogue)
        addOnce(families, experiment.family);
    return run.catalogue.size() <= 2 ? join(mapped(run.catalogue, &ExperimentInfo::title))
           : families.size() <= 3
               ? join(families)
               : formatted("{} experiments, {} preset", run.catalogue.size(), presetInfo(run.plan.preset).name);
}

HistoryEntry entryOfRun(const std::string& file)
{
    const auto run = parseFile(file, parseResultsHead);
    return {file,
            run.id,
            run.started,
            isBeingWritten(file) ? RunStatus::Running : run.status,
            run.title,
            run.comment,
            run.host.name,
            mapped(run.devices, &Device::name),
            commandLine(run.plan),
            {},
            EntryKind::Run,
            subjectOf(run),
            !run.plan.kernels.empty()};
}

HistoryEntry entryOfTrace(const std::string& file)
{
    const auto origin = trace::readOrigin(file);
    const auto command = join(mapped(origin.command, shellQuoted), " ");
    return {.file = file,
            .id = QFileInfo(QString::fromStdString(file)).completeBaseName().toStdString(),
            .started = origin.started,
            .status = origin.recording                                ? RunStatus::Running
                      : origin.status == trace::TraceStatus::Complete ? RunStatus::Complete
                                                                      : RunStatus::Interrupted,
            .title = "Trace of " + command,
            .host = origin.host,
            .command = "clscope trace -- " + command,
            .kind = EntryKind::Trace,
            .seconds = origin.seconds};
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
    if (isTraceFile(path))
        throw InputError(
            oneLine(path) +
            " is a trace of a program, where a device's results are wanted. `clscope summary` reads traces.");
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

std::string newHistoryId()
{
    return (QDateTime::currentDateTimeUtc().toString("yyyyMMdd-HHmmss-") +
            QUuid::createUuid().toString(QUuid::Id128).left(8))
        .toStdString();
}

void makeHistoryFolder()
{
    // Captures lie beside it.
    for (const auto& folder : {std::filesystem::path(historyFolder()).parent_path().string(), historyFolder()})
        if (const int error = makePrivateFolder(folder))
            throw SaveError(formatted(
                "Cannot make the history's folder, {}: {}. XDG_DATA_HOME moves it, and -o names a file elsewhere.",
                oneLine(folder), std::strerror(error)));
}

std::string newCapturePath()
{
    makeHistoryFolder();
    return std::filesystem::path(historyFolder()).parent_path() / "captures" / newHistoryId();
}

std::string newTracePath()
{
    makeHistoryFolder();
    return historyFolder() + "/" + newHistoryId() + ".cltrace";
}

bool isTraceFile(const std::string& path)
{
    QFile file(QString::fromStdString(path));
    return extensionOf(path) == "cltrace" || (QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) &&
                                              file.read(trace::fileMagic.size()).toStdString() == trace::fileMagic);
}

Run loadResultsHead(const std::string& path)
{
    return parseFile(path, parseResultsHead);
}

Strings findInHistory(const std::function<bool(const Run&)>& wanted, std::size_t most)
{
    Strings files;
    for (const auto& file : QDir(QString::fromStdString(historyFolder()))
                                .entryInfoList({"*.json"}, QDir::Files, QDir::Name | QDir::Reversed))
        try {
            if (const auto path = file.absoluteFilePath().toStdString();
                files.size() < most && wanted(loadResultsHead(path)))
                files.push_back(path);
        } catch (const InputError&) {
            // The history's list shows it as damaged.
        }
    return files;
}

std::vector<HistoryEntry> listHistory()
{
    std::vector<HistoryEntry> entries;
    for (const auto& file : QDir(QString::fromStdString(historyFolder()))
                                .entryInfoList({"*.json", "*.cltrace"}, QDir::Files, QDir::Name | QDir::Reversed)) {
        HistoryEntry entry{.file = file.absoluteFilePath().toStdString(),
                           .kind = file.suffix() == "json" ? EntryKind::Run : EntryKind::Trace};
        try {
            entry = entry.kind == EntryKind::Run ? entryOfRun(entry.file) : entryOfTrace(entry.file);
        } catch (const InputError& error) {
            entry.problem = error.what();
        }
        entries.push_back(std::move(entry));
    }
    std::ranges::stable_sort(entries, std::greater(), &HistoryEntry::started);
    return entries;
}

} // namespace clscope
