// Running the real programs in a home of their own, on PoCL, with or without the test layer.
#pragma once

#include "model/results_format.h"
#include "system/files.h"

#include <QDir>
#include <QProcess>
#include <QTest>

#include <filesystem>

#define VERIFY_NEAR(value, wanted) QVERIFY2(std::abs((value) / (wanted) - 1) < 0.03, std::to_string(value).c_str())
#define VERIFY_CONTAINS(text, part)                                                                                    \
    QVERIFY2(std::string(text).find(part) != std::string::npos, std::string(text).c_str())

/// The tests of a folder share one program, which takes the name of a test's file as its first argument.
#define REGISTER_TEST(Class)                                                                                           \
    static const bool registered##Class =                                                                              \
        clscope::testClasses()                                                                                         \
            .emplace(std::filesystem::path(__FILE__).stem(), [] { return std::make_unique<Class>(); })                 \
            .second;

namespace clscope {

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& testClasses();

using Environment = std::map<std::string, std::string>;

/// Points this process and its children at a fresh home. PoCL's kernel cache is kept in the build folder.
struct Sandbox : TemporaryFolder {
    Sandbox()
    {
        for (const char* name : {"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"})
            qputenv(name, path().c_str());
        qputenv("POCL_CACHE_DIR", BINARY_DIR "/pocl-cache");
        qputenv("OCL_ICD_VENDORS", "pocl.icd");
    }
    std::string operator/(const std::string& name) const { return path() + "/" + name; }
    std::string read(const std::string& name) const
    {
        return std::filesystem::exists(*this / name) ? readFile(*this / name, GiB) : "";
    }
};

inline Environment layered(const std::string& settings)
{
    return {{"OPENCL_LAYERS", LAYER}, {"CLSCOPE_LAYER", settings}, {"CLSCOPE_LAYER_LOG", "faults.log"}};
}

/// The folders that `./dev extras` has filled and whose names match, or none.
inline Strings extras(const std::string& pattern)
{
    return mapped(QDir(BINARY_DIR "/extras").entryInfoList({pattern.c_str()}),
                  [](const QFileInfo& one) { return one.filePath().toStdString(); });
}

/// An extra driver needs the C++ library that it came with. With no folder, it is the system's PoCL.
inline Environment driverIn(const std::string& folder)
{
    if (folder.empty())
        return {{"OCL_ICD_VENDORS", "pocl.icd"}};
    return {{"OCL_ICD_VENDORS", folder + "/etc/OpenCL/vendors"}, {"LD_PRELOAD", folder + "/lib/libstdc++.so.6"}};
}

/// One invocation of clscope, in the sandbox's folder.
struct Invocation {
    Invocation(const Sandbox& sandbox, const std::string& arguments, const Environment& environment = {},
               bool wait = true)
        : home(sandbox)
    {
        std::filesystem::remove(home / "faults.log");
        auto variables = QProcessEnvironment::systemEnvironment();
        for (const auto& [name, value] : environment)
            variables.insert(name.c_str(), value.c_str());
        process.setProcessEnvironment(variables);
        process.setWorkingDirectory(home.path().c_str());
        process.start(BINARY_DIR "/bin/clscope", QProcess::splitCommand(QString::fromStdString(arguments)));
        if (wait)
            finish();
    }

    int finish()
    {
        process.waitForFinished(-1);
        out = process.readAllStandardOutput().toStdString();
        errors = process.readAllStandardError().toStdString();
        return status = process.exitCode();
    }
    Run results() const { return parseResults(home.read("r.json")); }
    std::string problems() const { return errors + out.substr(std::min(out.size(), out.rfind("Problems"))); }
    std::string faults() const { return home.read("faults.log"); }

    const Sandbox& home;
    QProcess process;
    int status = -1;
    std::string out;
    std::string errors;
};

/// A shell command in the sandbox's folder, with the built programs on its path.
struct Shell {
    Shell(const Sandbox& home, const std::string& command, const Environment& environment = {})
    {
        auto variables = QProcessEnvironment::systemEnvironment();
        variables.insert("PATH",
                         BINARY_DIR "/bin:" BINARY_DIR "/traced:" BINARY_DIR "/examples:" + variables.value("PATH"));
        variables.insert("XDG_CACHE_HOME", BINARY_DIR "/test-cache");
        for (const auto& [name, value] : environment)
            variables.insert(name.c_str(), value.c_str());
        QProcess bash;
        bash.setProcessEnvironment(variables);
        bash.setWorkingDirectory(home.path().c_str());
        bash.start("bash", {"-c", command.c_str()});
        bash.closeWriteChannel();
        bash.waitForFinished(-1);
        status = bash.exitCode() + (bash.exitStatus() == QProcess::CrashExit ? 128 : 0); // as a shell reports it
        out = bash.readAllStandardOutput().toStdString();
        errors = bash.readAllStandardError().toStdString();
    }

    int status;
    std::string out;
    std::string errors;
};

inline Series curveIn(const Run& run, const std::string& selector)
{
    const auto* found =
        findBy(run.series, [](const Series& series) { return series.experiment + "/" + series.variant; }, selector);
    return found ? *found : Series();
}

} // namespace clscope
