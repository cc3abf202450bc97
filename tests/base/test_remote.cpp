// Remote hosts, against a real sshd on 127.0.0.1 with throwaway keys.
#include "support.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <csignal>

using namespace clscope;

class RemoteTest : public QObject {
    Q_OBJECT
    Sandbox home;

    QProcess sshd;

    void script(const std::string& name, const std::string& text)
    {
        saveFile(home / name, "#!/bin/sh\n" + text + "\n");
        std::filesystem::permissions(home / name, std::filesystem::perms::owner_all);
    }

    std::string engine() const { return home / "cache/clscope/clscope-engine-" + toolVersion(); }

    bool engineRuns() const
    {
        return std::ranges::any_of(std::filesystem::directory_iterator("/proc"), [&](const auto& entry) {
            return firstLine(entry.path() / "cmdline").starts_with(engine());
        });
    }

    static int freePort()
    {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        const int probe = ::socket(AF_INET, SOCK_STREAM, 0);
        const bool bound = ::bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                           ::getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
        ::close(probe);
        return bound ? ntohs(address.sin_port) : 0;
    }

private Q_SLOTS:
    void initTestCase()
    {
        for (const char* key : {"host", "user", "stranger"})
            QCOMPARE(QProcess::execute("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", (home / key).c_str()}), 0);
        std::error_code notRoot;
        std::filesystem::create_directory("/run/sshd", notRoot);
        const auto port = freePort();
        saveFile(home / "known", "box " + home.read("host.pub"));
        saveFile(home / "sshd.conf",
                 fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/host\nAuthorizedKeysFile {0}/user.pub\nPidFile "
                             "none\nStrictModes no\nAuthenticationMethods publickey\nForceCommand exec {0}/login\n",
                             home.path(), port));
        saveFile(
            home / "ssh.conf",
            fmt::format("HostName 127.0.0.1\nPort {1}\nHostKeyAlias box\nUserKnownHostsFile {0}/known\nIdentitiesOnly "
                        "yes\nRemoteCommand exit 9\nRequestTTY yes\nHost box\nIdentityFile {0}/user\nHost "
                        "locked\nIdentityFile {0}/stranger\n",
                        home.path(), port));
        script("ssh", fmt::format("exec /usr/bin/ssh -F {}/ssh.conf \"$@\"", home.path()));
        script("login",
               fmt::format(
                   "cd {}; echo $PPID >session; printf 'Welcome!\\n{{\"done\":{{}}}}\\nQuota: '; . ./profile\nexport "
                   "PATH=/bin XDG_CACHE_HOME=$PWD/cache OCL_ICD_VENDORS=pocl.icd\neval \"$SSH_ORIGINAL_COMMAND\"",
                   home.path()));
        saveFile(home / "profile", "");
        qputenv("PATH", (home.path() + ":").c_str() + qgetenv("PATH"));
        sshd.start("/usr/sbin/sshd", {"-D", "-E", (home / "sshd.log").c_str(), "-f", (home / "sshd.conf").c_str()});
        QTRY_VERIFY_WITH_TIMEOUT(home.read("sshd.log").find("listening") != std::string::npos, 30000);
    }

    void cleanupTestCase()
    {
        sshd.kill();
        sshd.waitForFinished();
    }

    void aRefusedLoginSaysWhatSshSaid()
    {
        const Invocation refused(home, "list --host locked");
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.errors, "Permission denied");
    }

    void anotherVersionIsRefused()
    {
        std::filesystem::create_directories(home / "cache/clscope");
        script(engine().substr(home.path().size() + 1),
               R"(echo; echo '{"hello":{"protocol":1,"version":"0.1"}}'; cat)");
        VERIFY_CONTAINS(Invocation(home, "list --host box").errors, "is of version 0.1");
        std::filesystem::remove(engine());
    }

    void theEngineIsCopiedOnlyWhenAskedAndThenMeasures()
    {
        VERIFY_CONTAINS(Invocation(home, "list --host box").errors, "Add --copy-engine");
        const Invocation run(home, "run transfer.h2d --host box --copy-engine --sizes 4KiB -o r.json");
        QVERIFY2(run.status == 0, run.problems().c_str());
        QVERIFY(curveIn(run.results(), "transfer.h2d/paged-direct").points.at(0).seconds.size() >= 3);
        QTRY_VERIFY_WITH_TIMEOUT(!engineRuns(), 30000);
    }

    void aProgramIsTracedThereAndItsTraceComesBack()
    {
        const Invocation run(home, "trace --host box -o t.cltrace -- " BINARY_DIR
                                   "/traced/scenes round-trips 5 7 \"it's $HOME; a b\"");
        QCOMPARE(run.status, 7);
        VERIFY_CONTAINS(run.out, "done");
        const auto summary = Invocation(home, "summary t.cltrace --json").out;
        VERIFY_CONTAINS(summary, "\"launches\": 6");
        VERIFY_CONTAINS(summary, "\"it's $HOME; a b\"");
        QCOMPARE(Invocation(home, "trace --host box -- ./absent").status, 127);
        QCOMPARE(Invocation(home, "trace --host locked -- true").status, 125);
    }

    void aRemoteCrashFailsOnlyItsPoint()
    {
        saveFile(home / "profile", "export OPENCL_LAYERS='" LAYER "' CLSCOPE_LAYER=crash=copy");
        const auto run = Invocation(home, "run copy.local --host box --sizes 4KiB -o r.json").results();
        VERIFY_CONTAINS(run.series.at(0).reason, "crashed (Aborted)");
        QCOMPARE(run.series.at(1).status, Status::Ok);
    }

    void aLostConnectionKeepsTheResultsAndLeavesNothingRunning()
    {
        saveFile(home / "profile",
                 "export OPENCL_LAYERS='" LAYER "' CLSCOPE_LAYER=hang=copy CLSCOPE_LAYER_LOG=faults.log");
        for (const auto& [signal, message] : {std::pair{SIGKILL, "was lost"}, {SIGSTOP, "was silent"}}) {
            Invocation run(home, "run transfer.host copy.local --host box --sizes 4KiB --timeout 5 -o r.json", {},
                           false);
            while (run.faults().empty() && !run.process.waitForFinished(10)) {
            }
            const int session = std::stoi(home.read("session"));
            QVERIFY(engineRuns());
            ::kill(session, signal);
            const auto end = qScopeGuard([=, stopped = signal == SIGSTOP] {
                if (stopped)
                    ::kill(session, SIGKILL);
            });
            QCOMPARE(run.finish(), 130);
            VERIFY_CONTAINS(run.problems(), message);
            QCOMPARE(mapped(run.results().series, &Series::status),
                     (std::vector{Status::Ok, Status::Pending, Status::Pending}));
            QTRY_VERIFY_WITH_TIMEOUT(!engineRuns(), 60000);
        }
    }
};

REGISTER_TEST(RemoteTest)
#include "test_remote.moc"
