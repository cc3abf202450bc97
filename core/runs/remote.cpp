#include "runs/remote.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "runs/engine.h"
#include "runs/history.h"
#include "system/child.h"
#include "system/files.h"
#include "system/process.h"
#include "trace/read/reader.h"

#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryFile>

#include <span>

namespace clscope {
namespace {

constexpr int sshFailure = 255;
/// Our script's own status. The shell's 127 would also mean an engine that lacks a library.
constexpr int noEngine = 120;
const auto findEngine = formatted(R"([ -x "$e" ] || e=$(command -v clscope-engine) || exit {}; )", noEngine);

/// What a user typed is in a script only as quoted words. The login shell may be any, so it only starts sh.
Strings sshCommand(const std::string& host, const std::string& script)
{
    checkHostName(host);
    const auto place =
        formatted(R"(d="${{XDG_CACHE_HOME:-$HOME/.cache}}/clscope"; e="$d/clscope-engine-{}"; )", toolVersion());
    return {"ssh",
            "-T",
            "-e",
            "none",
            "-o",
            "ClearAllForwardings=yes",
            "-o",
            "RemoteCommand=none",
            "--",
            host,
            "sh -c " + shellQuoted(place + script)};
}

} // namespace

void checkHostName(const std::string& host)
{
    static const QRegularExpression plain(R"(\A(ssh://)?(\w[\w.+@-]*@)?(\w[\w.:-]*|\[[\w:.]+\](:\d+)?)\z)");
    if (!plain.match(QString::fromStdString(host)).hasMatch())
        throw InputError(formatted(
            "\"{}\" is not a host. Write server, user@server, ssh://user@server:2222 or a name from ~/.ssh/config.",
            oneLine(host)));
}

Strings remoteEngineCommand(const std::string& host)
{
    // The shell stays to report a crash, which ssh would not tell from a lost connection.
    return sshCommand(host, formatted(R"({}"$e"; exit $?)", findEngine));
}

std::optional<EngineDeath> remoteDeath(const std::string& host, int exitCode, bool hadStarted,
                                       const std::string& lastWords)
{
    using enum EngineDeath::Cause;
    if (exitCode == sshFailure && hadStarted)
        return {{Unreachable, formatted("cannot be reached: the connection to {} was lost{}", host,
                                        lastWords.empty() ? "" : ": " + lastWords)}};
    if (exitCode == sshFailure)
        return {{Unreachable,
                 formatted("cannot be reached: ssh to {0} says \"{1}\". `ssh {0}` must work without asking anything",
                           host, lastWords)}};
    if (exitCode == noEngine && !hadStarted)
        return {{NotInstalled, "is not installed on " + host}};
    if (exitCode > 128)
        return {{Crashed, formatted("crashed ({})", signalName(exitCode - 128))}};
    return {};
}

int traceOn(const std::string& host, trace::Request request)
{
    const auto local = std::exchange(request.file, {});
    const auto there = formatted(R"(t="$d/{}.cltrace"; )", newHistoryId());
    const auto arguments = trace::argumentsFor(request);
    const auto traced = runInForeground({sshCommand(
        host, formatted(R"({}{}mkdir -p "$d"; chmod 700 "$d"; echo $$ >"$t.pid"; exec "$e" trace -o "$t" {})", there,
                        findEngine, join(mapped(std::span(arguments).subspan(2), shellQuoted), " ")))});

    // Ctrl-C ends only ssh, so the program there may have to be stopped first.
    const auto fetch = there +
                       R"(p=$(cat "$t.pid" 2>/dev/null); rm -f "$t.pid"; i=0; )"
                       R"(grep -qsaF "$t" "/proc/$p/cmdline" && kill "$p"; )"
                       R"(while [ $((i += 1)) -lt 100 ] && grep -qsaF "$t" "/proc/$p/cmdline"; do sleep 0.1; done; )"
                       R"([ -f "$t" ] && cat "$t" && rm "$t")";
    QTemporaryFile received(QString::fromStdString(local));
    auto command = sshCommand(host, fetch);
    command.insert(command.begin() + 1, "-n"); // the program's input is not for this one
    if (received.open() && runInForeground({command, {}, received.handle()}).status == 0) {
        const auto* bytes = reinterpret_cast<const char*>(received.map(0, received.size()));
        const std::string_view all(bytes, bytes ? static_cast<std::size_t>(received.size()) : 0);
        saveFile(local, all.substr(std::min(all.size(), all.find(trace::fileMagic)))); // past a login script's chatter
        return trace::readOrigin(local).exitStatus.value_or(traced.status);
    }
    const bool notRun = traced.status == launch_status::cannotRun || traced.status == launch_status::notFound;
    throw LaunchError(notRun ? traced.status : launch_status::cannotStart,
                      formatted("No trace came back from {}.", host));
}

void copyEngineTo(const std::string& host, double timeoutSeconds)
{
    // An engine that cannot run there, for its processor or its libraries, is not left behind.
    const auto words = mapped(
        sshCommand(
            host,
            R"(mkdir -p "$d" && cat >"$e.$$" && chmod 700 "$e.$$" && "$e.$$" --version && mv "$e.$$" "$e" || { rm -f "$e.$$"; exit 1; })"),
        QString::fromStdString);
    QProcess ssh;
    ssh.setStandardInputFile(QString::fromStdString(localEnginePath()));
    ssh.start(words.front(), {words.begin() + 1, words.end()});
    if (!ssh.waitForFinished(static_cast<int>(timeoutSeconds * 1000)) || ssh.exitStatus() != QProcess::NormalExit ||
        ssh.exitCode() != 0) {
        const auto said = ssh.readAllStandardError().trimmed().toStdString();
        throw SaveError(formatted("Cannot put the engine on {}: {}", host,
                                  oneLine(said.empty() ? ssh.errorString().toStdString() : said)));
    }
}

} // namespace clscope
