// Running a command with and without the tracer, and reading its summary.
#pragma once

#include "support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace clscope {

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
        status = bash.exitCode();
        out = bash.readAllStandardOutput().toStdString();
        errors = bash.readAllStandardError().toStdString();
    }

    int status;
    std::string out;
    std::string errors;
};

struct TraceSummary {
    explicit TraceSummary(const Sandbox& home, const std::string& arguments = "t.cltrace")
        : text(Shell(home, "clscope summary --json " + arguments).out),
          json(QJsonDocument::fromJson(QByteArray::fromStdString(text)).object())
    {
    }

    /// The first entry of a list whose keys have these values; an empty one if there is none.
    QJsonObject entry(const char* list, const QJsonObject& keys) const
    {
        for (const auto& one : json[list].toArray())
            if (std::ranges::all_of(keys.keys(), [&](const QString& key) { return one.toObject()[key] == keys[key]; }))
                return one.toObject();
        return {};
    }

    int calls(const QString& name) const { return entry("calls", {{"name", name}})["count"].toInt(); }
    QString status() const { return json["status"].toString(); }
    Strings codes() const
    {
        return mapped(json["findings"].toArray(),
                      [](const QJsonValue& finding) { return finding["code"].toString().toStdString(); });
    }

    std::string text;
    QJsonObject json;
};

inline Shell traced(const Sandbox& home, const std::string& command, const Environment& environment = {})
{
    return {home, "clscope trace -o t.cltrace -- " + command, environment};
}

} // namespace clscope
