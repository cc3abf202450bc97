// The architecture's rules, held against the build and the source.
#include "support.h"

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

using namespace clscope;

class LayersTest : public QObject {
    Q_OBJECT

    Sandbox home;

    /// Whether a file of the target could include the header.
    static bool reaches(const QString& target, const QString& header)
    {
        if (!QFile::exists(SOURCE_DIR "/core/" + header) && !QFile::exists(SOURCE_DIR "/" + header))
            throw std::runtime_error("There is no " + header.toStdString());
        bool isTarget = false;
        const auto commands =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(BINARY_DIR "/compile_commands.json", GiB)));
        for (const auto& entry : commands.array())
            if (entry.toObject()["file"].toString().contains("/" + target + ".dir/") && (isTarget = true))
                for (const auto& word : QProcess::splitCommand(entry.toObject()["command"].toString()))
                    if (word.startsWith("-I") && QFile::exists(word.mid(2) + "/" + header))
                        return true;
        return isTarget ? false : throw std::runtime_error("There is no target " + target.toStdString());
    }

    /// The sources that match, outside one folder.
    static QStringList sourcesMatching(const QString& pattern, const QString& allowed)
    {
        QStringList found;
        for (const char* top : {"/app", "/core", "/ui"})
            for (QDirIterator file(SOURCE_DIR + QString(top), {"*.cpp", "*.h"}, QDir::Files,
                                   QDirIterator::Subdirectories);
                 file.hasNext();)
                if (const auto path = file.next();
                    !path.startsWith(SOURCE_DIR + allowed) &&
                    QString::fromStdString(readFile(path.toStdString(), GiB)).contains(QRegularExpression(pattern)))
                    found << path;
        return found;
    }

private Q_SLOTS:
    void anIncludeAgainstTheGrainIsNotFound()
    {
        QVERIFY(reaches("clscope_analysis", "model/run.h"));
        QVERIFY(reaches("clscope_ui", "runs/history.h"));
        QVERIFY(reaches("clscope_trace_read", "trace/format/records.h"));
        QVERIFY(!reaches("clscope_model", "kernel/setup/source_text.h"));
        QVERIFY(!reaches("clscope_model", "display/labels.h"));
        QVERIFY(!reaches("clscope_measure", "experiments/catalogue.h"));
        QVERIFY(!reaches("clscope_analysis", "experiments/catalogue.h"));
        QVERIFY(!reaches("clscope_analysis", "runs/history.h"));
        QVERIFY(!reaches("clscope_trace_read", "trace/rules/findings.h"));
        QVERIFY(!reaches("clscope_recorder", "model/text.h"));
        QVERIFY(!reaches("clscope_runs", "ui/shell/workspace.h"));
        QVERIFY(!reaches("clscope_ui", "opencl/api.h"));
        QVERIFY(!reaches("clscope_ui", "core/opencl/api.h"));
        QVERIFY(!reaches("clscope", "measure/bench.h"));
        QVERIFY(!reaches("clscope-engine", "runs/engine.h"));
    }

    void noExperimentsIdAppearsOutsideItsRoom()
    {
        QStringList ids;
        for (const auto& entry : QJsonDocument::fromJson(QByteArray::fromStdString(
                 Invocation(home, "experiments --json").out))["experiments"]
                                     .toArray())
            ids << QRegularExpression::escape(entry.toObject()["id"].toString());
        QVERIFY(ids.size() > 20);
        QCOMPARE(sourcesMatching("\\b(" + ids.join('|') + ")\\b(?![(_])", "/core/experiments/"), QStringList());
    }

    void qtChartsStaysInItsFolder()
    {
        QCOMPARE(sourcesMatching(R"(#include <(QtCharts|QChart|Q\w+(Series|Axis)>))", "/ui/charts/"), QStringList());
    }
};

REGISTER_TEST(LayersTest)
#include "test_layers.moc"
