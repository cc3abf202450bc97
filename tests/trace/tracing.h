// Running a command with and without the tracer, and reading its summary.
#pragma once

#include "support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace clscope {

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
    /// Minor or not.
    QJsonObject findingWith(const QJsonObject& keys) const
    {
        const auto found = entry("findings", keys);
        return found.isEmpty() ? entry("minor_findings", keys) : found;
    }
    QJsonObject finding(const char* code) const { return findingWith({{"code", code}}); }
    Strings codes() const
    {
        return mapped(json["findings"].toArray(),
                      [](const QJsonValue& finding) { return finding["code"].toString().toStdString(); });
    }

    std::string text;
    QJsonObject json;
};

/// "hosts.cpp:41", for the line of a traced program that ends in the mark.
inline QString lineMarked(const std::string& file, const std::string& mark)
{
    const auto text = readFile(SOURCE_DIR "/tests/trace/traced/" + file, MiB);
    return QString("%1:%2")
        .arg(file.c_str())
        .arg(std::ranges::count(text.substr(0, text.find(" " + mark + "\n")), '\n') + 1);
}

inline Shell traced(const Sandbox& home, const std::string& command, const Environment& environment = {})
{
    return {home, "clscope trace -o t.cltrace -- " + command, environment};
}

} // namespace clscope
