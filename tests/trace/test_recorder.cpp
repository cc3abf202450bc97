// The recorder inside our own scenes, with no shell and no window, so that the sanitizers can run it too.
#include "support.h"

#include "trace/format/call_clock.h"
#include "trace/read/reader.h"
#include "trace/read/trace_file.h"

using namespace clscope;

class RecorderTest : public QObject {
    Q_OBJECT

    Sandbox home;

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
        qputenv("XDG_CACHE_HOME", BINARY_DIR "/test-cache");
        QProcess engine;
        const QString scenes = BINARY_DIR "/traced/scenes";
        engine.start(BINARY_DIR "/bin/clscope-engine",
                     QStringList{"trace", "--quiet", "-o", (home / "t.cltrace").c_str(), scenes} +
                         QString(QTest::currentDataTag()).split(' '));
        engine.waitForFinished(-1);
        QVERIFY2(engine.exitStatus() == QProcess::NormalExit && engine.exitCode() == 0, engine.readAllStandardError());
        const auto recorded = trace::readTrace(home / "t.cltrace");
        QCOMPARE(recorded->status, trace::TraceStatus::Complete);
        QCOMPARE(std::ssize(recorded->commands), commands);
        QCOMPARE(std::filesystem::file_size(home / "t.cltrace"), trace::TraceFile(home / "t.cltrace").head().next);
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
