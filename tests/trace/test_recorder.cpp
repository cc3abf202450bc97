// The recorder inside our own scenes, with no shell and no window, so that the sanitizers can run it too.
#include "support.h"

#include "trace/format/call_clock.h"
#include "trace/read/reader.h"
#include "trace/read/trace_file.h"

using namespace clscope;

class RecorderTest : public QObject {
    Q_OBJECT

    Sandbox home;

    /// It throws if the scene fails.
    trace::TracePtr record(const QString& scene)
    {
        qputenv("XDG_CACHE_HOME", BINARY_DIR "/test-cache");
        QProcess engine;
        const QString scenes = BINARY_DIR "/traced/scenes";
        engine.start(BINARY_DIR "/bin/clscope-engine",
                     QStringList{"trace", "--quiet", "-o", (home / "t.cltrace").c_str(), scenes} + scene.split(' '));
        engine.waitForFinished(-1);
        if (engine.exitStatus() != QProcess::NormalExit || engine.exitCode() != 0)
            throw std::runtime_error(engine.readAllStandardError().toStdString());
        return trace::readTrace(home / "t.cltrace");
    }

private Q_SLOTS:
    void aSceneIsRecordedWhole_data()
    {
        QTest::addColumn<int>("commands");
        QTest::newRow("routes") << 11;
        QTest::newRow("threads") << 2000;
        QTest::newRow("launches 3000") << 3001;
        QTest::newRow("look-alikes") << 60;
    }

    void aSceneIsRecordedWhole()
    {
        QFETCH(int, commands);
        const auto recorded = record(QTest::currentDataTag());
        QCOMPARE(recorded->status, trace::TraceStatus::Complete);
        QCOMPARE(std::ssize(recorded->commands), commands);
        QCOMPARE(std::filesystem::file_size(home / "t.cltrace"), trace::TraceFile(home / "t.cltrace").head().next);
    }

    void repeatedCallsKeepTheirArgumentsResultsAndOrder()
    {
        const auto recorded = record("arguments");
        QCOMPARE(recorded->status, trace::TraceStatus::Complete);
        int round = -2; // the first is that of setting up
        trace::Time end = 0;
        for (const auto& call : recorded->calls) {
            QVERIFY(call.start >= std::exchange(end, trace::Time{call.end}));
            if (call.info().action == trace::Action::SetArgument)
                QCOMPARE(call.result != 0, ++round % 100 == 99);
            if (call.hasCommand())
                QCOMPARE(recorded->bindings[recorded->commandOf(call).data].reads.at(0).memory, round % 3);
        }
        QCOMPARE(round, 29'999);
    }

    void theClockOfCallsKeepsToTheSystems()
    {
        trace::CallClock clock;
        trace::Word last = 0;
        for (int i = 0; i < 1'000'000; ++i) {
            if (i % 200'000 == 0)
                QTest::qSleep(5);
            const auto before = trace::now();
            const auto time = clock.read();
            QVERIFY(time >= std::exchange(last, time));
            QVERIFY(time + 1000 > before && time < trace::now() + 1000);
        }
    }
};

REGISTER_TEST(RecorderTest)
#include "test_recorder.moc"
