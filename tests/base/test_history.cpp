// The folder of past runs, and saving a run while it is under way.
#include "support.h"

#include "device/simulated_links.h"
#include "runs/history.h"
#include "runs/history_writer.h"

using namespace clscope;

class HistoryTest : public QObject {
    Q_OBJECT

    static Run runNamed(const std::string& id, const std::string& started)
    {
        auto run = *SimulatedLinks()();
        run.id = id;
        run.started = started;
        return run;
    }

    static void finish(HistoryWriter& writer)
    {
        std::promise<void> saved;
        writer.finish([&] { saved.set_value(); });
        saved.get_future().wait();
    }

private Q_SLOTS:
    void theNewestComesFirstAndADamagedFileIsNamed()
    {
        const Sandbox home;
        std::filesystem::create_directories(historyFolder());
        saveFile(historyPath("z"), resultsText(runNamed("z", "2026-01-01T00:00:00Z")));
        saveFile(historyPath("a"), resultsText(runNamed("a", "2026-02-01T00:00:00Z")));
        saveFile(historyPath("cut"), "{\"format\": \"clscope-res");
        const auto entries = listHistory();
        QCOMPARE(mapped(entries, &HistoryEntry::id), (Strings{"a", "z", ""}));
        VERIFY_CONTAINS(entries[2].problem, "cut.json");
    }

    void aTitleGivenDuringARunSurvivesItsSaves()
    {
        const Sandbox home;
        PassQueue queue(runNamed("live", "2026-01-01T00:00:00Z"));
        HistoryWriter writer(queue);
        QTRY_COMPARE(listHistory().size(), 1U);
        QCOMPARE(listHistory().front().status, RunStatus::Running);
        annotate(historyPath("live"), {"New driver", "Rebooted first."});
        queue.run().status = RunStatus::Complete;
        finish(writer);
        const auto saved = loadResults(historyPath("live"));
        QCOMPARE(saved->status, RunStatus::Complete);
        QCOMPARE(saved->title, "New driver");
        QCOMPARE(saved->comment, "Rebooted first.");
    }
};

REGISTER_TEST(HistoryTest)
#include "test_history.moc"
