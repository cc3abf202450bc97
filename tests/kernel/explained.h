// A kernel's source, explained by the real command.
#pragma once

#include "support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace clscope {

struct Explained {
    /// `body` begins on line 2, within a kernel that has `parameters`.
    Explained(const Sandbox& home, const std::string& body, const std::string& options,
              const std::string& parameters = "global const float* in, global float* out")
        : Explained(home, "k.cl " + options,
                    (clscope::saveFile(home / "k.cl", "kernel void k(" + parameters +
                                                          ") { const int i = get_global_id(0), l = get_local_id(0);\n" +
                                                          body + "\n}\n"),
                     0))
    {
    }

    Explained(const Sandbox& home, const std::string& arguments, int)
        : run(home, "explain --json " + arguments), json(QJsonDocument::fromJson(run.out.c_str()).object())
    {
    }

    /// "code line, code line"
    std::string list(const char* key) const
    {
        clscope::Strings all;
        for (const auto& one : json[key].toArray())
            all.push_back(one.toObject()["code"].toString().toStdString() + " " +
                          std::to_string(one.toObject()["line"].toInt()));
        return clscope::join(all);
    }

    QJsonObject access(const char* buffer, const char* kind) const
    {
        for (const auto& one : json["accesses"].toArray())
            if (one.toObject()["buffer"] == buffer && one.toObject()["kind"] == kind)
                return one.toObject();
        return {};
    }

    double total(const char* key) const { return json["totals"][key].toDouble(); }
    std::string text(const char* key) const { return json[key].toString().toStdString(); }

    const Invocation run;
    const QJsonObject json;
};

} // namespace clscope
