// What cmake --install leaves: programs, manual, completion, and a package that another project builds against.
#include "support.h"

using namespace clscope;

class InstallTest : public QObject {
    Q_OBJECT
    Sandbox home;

    /// Standard output and error, after a line that says so if the command failed.
    std::string shell(const std::string& command)
    {
        QProcess bash;
        bash.setProcessChannelMode(QProcess::MergedChannels);
        bash.setWorkingDirectory(home.path().c_str());
        bash.start("bash", {"-ec", command.c_str()});
        bash.waitForFinished(-1);
        return (bash.exitCode() ? "failed\n" : "") + bash.readAll().toStdString();
    }

private Q_SLOTS:
    void initTestCase() { QCOMPARE(shell("cmake --install '" BINARY_DIR "' --prefix usr >/dev/null"), ""); }

    void theInstalledProgramFindsItsEngine()
    {
        VERIFY_CONTAINS(shell("ln -s usr/bin/clscope link; ./link run transfer.host --sizes 4KiB"), "memcpy");
    }

    void theInstalledProgramFindsItsRecorder()
    {
        VERIFY_CONTAINS(
            shell("XDG_CACHE_HOME=$PWD/cache usr/bin/clscope trace -- '" BINARY_DIR "/traced/scenes' round-trips 5"),
            "count   6 ");
        QCOMPARE(shell("nm -D --defined-only cache/clscope/*/libOpenCL.so.1 | awk '$2 != \"A\" && $3 !~ /^cl[A-Z]/ "
                       "{sub(/@.*/, \"\"); print $3}' | LC_ALL=C sort | xargs"),
                 "InitializeInjectionNvtx2 _Exit __asan_default_options _exit\n");
    }

    void anotherProjectRunsAnExperimentAndStagesATransfer()
    {
        const auto output =
            shell("cmake -S '" SOURCE_DIR "/examples/library' -B example -G Ninja -DCMAKE_PREFIX_PATH=$PWD/usr; cmake "
                  "--build example; example/uses-clscope");
        VERIFY_CONTAINS(output, " GB/s\nThe staged round trip kept the data.");
    }

    void everyHeaderCompilesAloneAndThoseOfTheFirstReleaseRemain()
    {
        for (const auto& header : words(readFile(SOURCE_DIR "/tests/data/headers-of-release-1.0.txt", MiB)))
            QVERIFY2(std::filesystem::exists(home / "usr/include/clscope/" + header), header.c_str());
        VERIFY_CONTAINS(shell("cmake -S '" SOURCE_DIR
                              "/tests/base/consumer' -B consumer -G Ninja -DCMAKE_PREFIX_PATH=$PWD/usr >/dev/null; "
                              "cmake --build consumer --parallel 2 | tail -n 40; consumer/first_release_model; "
                              "consumer/first_release_names"),
                        "4 KiB of 1 property\nBench, Lab, Workshop, Runner and Sweeper ran transfer.host\n");
    }

    void completionOffersAndTheManualExplainsEveryOption()
    {
        const auto complete = [&](const std::string& line) {
            return words(
                shell(". usr/share/bash-completion/completions/clscope; COMP_WORDS=(clscope " + line +
                      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _clscope usr/bin/clscope; echo ${COMPREPLY[@]}"));
        };
        QCOMPARE(complete("run transfer.h"), (Strings{"transfer.h2d", "transfer.host"}));
        QCOMPARE(complete("run --pres"), Strings{"--preset"});
        const auto manual = replaced(shell("zcat usr/share/man/man1/clscope.1.gz"), "\\-", "-");
        const auto commands = complete("''");
        QVERIFY(contains(commands, "compare"));
        for (const auto& command : commands) {
            VERIFY_CONTAINS(manual, ".B " + command);
            for (const auto& option : complete(command + " --"))
                QVERIFY2(manual.find(option) != std::string::npos, option.c_str());
        }
    }
};

REGISTER_TEST(InstallTest)
#include "test_install.moc"
