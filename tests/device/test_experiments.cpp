// The experiments on real drivers, and against links whose true figures are known.
#include "support.h"

#include "system/pinned_threads.h"

using namespace clscope;

class ExperimentsTest : public QObject {
    Q_OBJECT
    Sandbox home;

    /// A layer's delay is a floor, so a figure can never exceed it. On a busy machine only the best sample comes near.
    static bool nearlyReaches(const Point& point, double truth)
    {
        const double quickest = std::ranges::min(mapped(point.seconds, std::ranges::min));
        return *point.value * *typicalSeconds(point) / quickest > 0.7 * truth && point.value <= 1.001 * truth;
    }

private Q_SLOTS:
    void everythingIsMeasuredOrTrulyUnsupportedOnTwoDevices()
    {
        auto environment = layered("strict");
        environment["POCL_DEVICES"] = "pthread pthread";
        const Invocation all(home, "run --sizes 1001,300KiB --set size=256KiB --set lists=70 -o r.json", environment);
        QVERIFY2(all.status == 0, all.problems().c_str());
        QCOMPARE(replaced(all.faults(), "inspected\n", ""), "");
        VERIFY_CONTAINS(all.faults(), "inspected");
        for (const auto& series : all.results().series)
            if (series.status != Status::Ok)
                QVERIFY2(series.status == Status::Unsupported &&
                             (contains(Strings{"fine-system", "fp16", "paged-far"}, series.variant) ||
                              series.experiment == "usm.transfer"),
                         (series.variant + series.reason).c_str());
        QCOMPARE(curveIn(all.results(), "copy.peer/fresh").devices, (Strings{"0:0", "0:1"}));
        const auto* schema = SOURCE_DIR "/resources/results.schema.json";
        QCOMPARE(QProcess::execute("/usr/bin/python3", {"-m", "jsonschema", "-i", (home / "r.json").c_str(), schema}),
                 0);
    }

    void theFurtherDriversBuildEveryFunction()
    {
        for (const auto& folder : extras("driver-*")) {
            const Invocation math(home, "run compute.math -o r.json", driverIn(folder));
            QCOMPARE(std::ranges::count(math.results().series, Status::Ok, &Series::status), 16);
        }
        if (extras("driver-*").empty())
            QSKIP("./dev extras installs the further drivers.");
    }

    void workersArePinnedOnlyForTheRatesOfKernels()
    {
        const Invocation some(home, "run memory.bandwidth/read transfer.h2d/paged-direct stream.throughput/serial "
                                    "kernel.launch/queued-to-start --sizes 64KiB -o r.json");
        const auto run = some.results();
        QCOMPARE(run.series.size(), 4U);
        for (const auto& series : run.series)
            QCOMPARE(series.points.at(0).metrics.contains(pinnedWorkersMetric),
                     series.experiment == "memory.bandwidth");
    }

    void onlyACardsPointsTellWhatItsMemoryCostsTheHost()
    {
        for (const bool isCard : {true, false}) {
            const Invocation some(home, "run transfer.d2h/paged-direct transfer.setup/pin --sizes 2MiB -o r.json",
                                  isCard ? layered("device=discrete") : Environment());
            const auto run = some.results();
            for (const auto& [curve, metric] : {std::pair{"transfer.d2h/paged-direct", firstReadingMetric},
                                                {"transfer.setup/pin", furtherPageMetric}}) {
                auto metrics = curveIn(run, curve).points.at(0).metrics;
                QCOMPARE(metrics[metric] > 1e-6, isCard); // no core goes through 2 MiB in less
            }
        }
    }

    void sustainedLoadRunsOnlyWhenNamedAndOnce()
    {
        const Invocation named(home, "run compute.sustained --set seconds=2 -o r.json");
        const auto points = named.results().series.at(0).points;
        QCOMPARE(mapped(points, &Point::x), (std::vector<X>{1, 2}));
        QCOMPARE(points[0].seconds.size(), 1U);
        VERIFY_CONTAINS(named.out, "Over 2 s of load the rate");
    }

    void pairsNeedTwoDevicesOrSubDevices()
    {
        VERIFY_CONTAINS(Invocation(home, "run copy.peer").out, "needs two devices");
        const auto run =
            Invocation(home, "run copy.peer migrate.peer --sizes 64KiB --set sub-devices=2 -o r.json").results();
        QCOMPARE(std::ranges::count(run.series, Status::Ok, &Series::status), 12);
        QCOMPARE(run.series.front().devices, (Strings{"0:0.0", "0:0.1"}));
    }

    void aKnownLinkComesBack_data()
    {
        QTest::addColumn<QString>("curve");
        QTest::addColumn<QString>("command");
        QTest::newRow("upload") << "transfer.h2d/pinned-direct" << "write";
        QTest::newRow("depth") << "transfer.d2h/paged-direct --set depth=3" << "read";
        QTest::newRow("a copy counts once") << "copy.local/buffer" << "copy";
        QTest::newRow("the same buffer goes back") << "migrate.host/to-device" << "migrate";
        QTest::newRow("and back from a peer") << "migrate.peer/explicit --set sub-devices=2" << "migrate";
    }
    void aKnownLinkComesBack()
    {
        QFETCH(QString, curve);
        QFETCH(QString, command);
        const auto run = Invocation(home, "run --sizes 4KiB,4MiB -o r.json " + curve.toStdString(),
                                    layered("latency=0.01 rate=4e8 link=" + command.toStdString()))
                             .results();
        QCOMPARE(run.series.front().points.size(), 2U);
        for (const auto& point : run.series.front().points) {
            const auto size = static_cast<double>(*point.x);
            QVERIFY2(nearlyReaches(point, size / (0.01 + size / 4e8) / 1e9), seriesText(run.series.front()).c_str());
        }
    }

    void theClockRunsUntilTheUnmapCompletes()
    {
        const Invocation slow(home, "run transfer.h2d/paged-mapped --sizes 4KiB -o r.json",
                              layered("late=unmap latency=0.02"));
        VERIFY_CONTAINS(slow.faults(), "late");
        QVERIFY(typicalSeconds(slow.results().series.front().points.front()) >= 0.02);
    }

    void aMigrationThatMovesNothingHasNoBandwidth()
    {
        const auto run =
            Invocation(home, "run migrate.host transfer.h2d/paged-mapped --sizes 4KiB -o r.json").results();
        for (const auto& series : run.series) {
            const bool migrates = series.experiment == "migrate.host";
            QVERIFY(hasNote(series.notes, migrates ? note::noOp : note::zeroCopy));
            QCOMPARE(series.points.front().value.has_value(), !migrates);
            QVERIFY(typicalSeconds(series.points.front()));
        }
    }

    void aFreshCopyNeedsItsSourceRewritten()
    {
        const auto run =
            Invocation(home, "run copy.peer/fresh copy.peer/repeat --sizes 64KiB --set sub-devices=2 -o r.json",
                       layered("drop=kernel every=2"))
                .results();
        QCOMPARE(curveIn(run, "copy.peer/fresh").status, Status::Failed);
        QCOMPARE(curveIn(run, "copy.peer/repeat").status, Status::Ok);
    }

    void theStrictLayerRefusesUndeclaredPointers()
    {
        const Invocation strict(home, "run svm.lists/per-node --set lists=2", layered("strict=forgetful"));
        QCOMPARE(strict.status, 1);
        VERIFY_CONTAINS(strict.faults(), "undeclared pointer");
    }

    void aPacedStreamCountsMissedDeadlines()
    {
        const auto run =
            Invocation(home, "run stream.paced/serial --sizes 4KiB --set rate=500 --set frames=1 -o r.json",
                       layered("link=write latency=0.003"))
                .results();
        const auto& point = run.series.front().points.front();
        QVERIFY(point.seconds.size() >= 3); // more if it was unsteady
        QCOMPARE(point.metrics.at("frames"), 24.0 * static_cast<double>(point.seconds.size()));
        for (const char* metric : {crowdingMetric, chainMetric}) {
            QCOMPARE(point.passMetrics.at(metric).size(), point.seconds.size());
            QVERIFY(std::ranges::min(point.passMetrics.at(metric)) > 0);
        }
        QCOMPARE(point.passMetrics.contains(handOffMetric), allowedProcessors() > 1);
        QCOMPARE(point.metrics.at("frames_missed"), point.metrics.at("frames"));
    }
};

REGISTER_TEST(ExperimentsTest)
#include "test_experiments.moc"
