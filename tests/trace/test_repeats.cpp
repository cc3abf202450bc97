// Verdicts from several traces a side.
#include "support.h"

#include "trace/made_up_trace.h"
#include "trace/request/series.h"
#include "trace/views/difference.h"
#include "trace/views/repeats.h"

#include <random>

using namespace clscope;

class RepeatsTest : public QObject {
    Q_OBJECT

    Sandbox home;

private Q_SLOTS:
    void theIntervalHoldsTheTrueSpeed()
    {
        std::mt19937_64 random{1};
        const auto side = [&](double seconds) {
            return mapped(Samples(5),
                          [&](double) { return std::lognormal_distribution(std::log(seconds), 0.03)(random); });
        };
        int covered = 0;
        int alarms = 0;
        for (int trial = 0; trial < 400; ++trial) {
            const auto slower = trace::changeBetween("", side(1), side(1.25), 5);
            QCOMPARE(slower.change, clscope::Change::Slower);
            covered += slower.interval.low < 0.8 && 0.8 < slower.interval.high;
            alarms += trace::changeBetween("", side(1), side(1), 5).change == clscope::Change::Slower;
        }
        QVERIFY2(covered > 370 && covered < 395, std::to_string(covered).c_str());
        QVERIFY(alarms <= 4);
        QCOMPARE(trace::changeBetween("", {1, 1.01, 1}, {1.01, 1, 1}, 5).change, clscope::Change::Same);
        QCOMPARE(trace::changeBetween("", {1, 2}, {1, 3}, 5).change, clscope::Change::Unclear);
    }

    void anUnclearVerdictSaysHowManyRunsWouldSettleIt()
    {
        // Their logarithms have a deviation of 0.129 about 0.273. With three runs, t = 4.3 reaches 0.32; with four,
        // 0.21.
        QCOMPARE(trace::changeBetween("", {1, 1, 1}, {1.2, 1.44}, 5).runsToSettle, 4);
        QCOMPARE(trace::changeBetween("", {0.5, 2}, {1.2, 1.44}, 5).runsToSettle, 0); // the base is the blurred side
        QCOMPARE(trace::changeBetween("", {1, 1, 1}, {2, 2.01}, 5).runsToSettle, 0);
    }

    void aColdFirstRunHidesNoRegression()
    {
        const auto sideOf = [](const std::vector<trace::Time>& lengths) {
            return mapped(lengths, [](trace::Time length) {
                return trace::MadeUpTrace().repeat(1, [&](auto& it) { it.launch(length * trace::ms); }).profile();
            });
        };
        trace::RepeatedComparison sides{sideOf({131, 114, 110, 100}), sideOf({1530, 266, 271, 278})};
        QCOMPARE(sides.wholeRun().change, clscope::Change::Unclear);
        sides.leaveOutColdRuns();
        QCOMPARE(sides.wholeRun().change, clscope::Change::Slower);
        QCOMPARE(sides.base.size(), 4U);
        VERIFY_CONTAINS(plainText(comparisonDocument(sides)), "filled the driver's caches is left out");
    }

    void aProgramThatFailsEarlyIsNotFaster()
    {
        const auto sideOf = [](trace::Time length, const std::vector<int>& statuses) {
            return mapped(statuses, [&](int status) {
                trace::MadeUpTrace run;
                run.trace->exitStatus = status;
                return run.repeat(1, [&](auto& it) { it.launch(length++ * trace::ms); }).profile();
            });
        };
        const auto changeOf = [&](const std::vector<int>& base, const std::vector<int>& current) {
            return trace::RepeatedComparison{sideOf(300, base), sideOf(100, current)}.wholeRun().change;
        };
        QCOMPARE(changeOf({0, 0, 0}, {0, 0, 7}), clscope::Change::Broken);
        QCOMPARE(changeOf({0, 0, 7}, {0, 0, 0}), clscope::Change::Unclear);
        QCOMPARE(changeOf({1, 1, 1}, {1, 1, 1}), clscope::Change::Faster);
        VERIFY_CONTAINS(plainText(differenceDocument(sideOf(300, {0})[0], sideOf(100, {7})[0])),
                        "exit status went from 0 to 7");
    }

    void moreHashingIsNotTheHostsChange()
    {
        const auto profileOf = [](int rounds) {
            trace::MadeUpTrace run;
            return run
                .repeat(rounds,
                        [](auto& it) {
                            it.launch(30 * trace::us), it.finish();
                            it.trace->ownTimeCodes.resize(it.trace->calls.size());
                            it.trace->ownTimeCodes.back() = 8 * 18;
                            it.compute((1 << 18) + 10 * trace::us);
                        })
                .profile();
        };
        const auto time = differencesOf(profileOf(100), profileOf(200)).time;
        QCOMPARE(time.front().name, "kernels");
        VERIFY_NEAR(*findBy(time, &trace::Difference::name, "host")->current->seconds, 200 * 10e-6);
    }

    void whatOnlyStandsOutNowIsNotNew()
    {
        const auto besides = [](trace::Time setUp) {
            trace::MadeUpTrace run;
            run.upload(MiB, setUp, trace::Route::PinnedDirect);
            return run.repeat(50, [](auto& it) { it.launch(trace::ms), it.finish(), it.compute(trace::ms); }).profile();
        };
        const auto after = besides(trace::us);
        QCOMPARE(after.findings.size(), 2U);
        const auto findings = differencesOf(besides(2000 * trace::ms), after).findings;
        QCOMPARE(mapped(findings, &trace::Difference::name), Strings{"idle-device"});
        QVERIFY(findings[0].base.value().minor);
    }

    void repeatedTracesGuardAProgramsSpeed()
    {
        QCOMPARE(Shell(home, "clinfo -l && clscope trace --repeat 3 -o a.cltrace -- clinfo -l").status, 0);
        QCOMPARE(Shell(home, "clscope trace --repeat 3 -o b.cltrace -- sh -c 'sleep 2; clinfo -l'").status, 0);
        const Shell slower(home, "clscope compare --base a.{1,2,3}.cltrace --new b.{1,2,3}.cltrace");
        QCOMPARE(slower.status, 3);
        VERIFY_CONTAINS(slower.out, "The program got slower");
        VERIFY_CONTAINS(slower.out, "the base is clinfo, and the new one sh");
        const Shell faster(home, "clscope compare --json --base b.?.cltrace --new a.?.cltrace");
        QCOMPARE(faster.status, 0);
        VERIFY_CONTAINS(faster.out, "\"verdict\": \"faster\"");
        QCOMPARE(Shell(home, "clscope compare --base a.1.cltrace --new b.?.cltrace").status, 2);
        const Shell broken(home, "for i in 1 2; do clscope trace -o f$i.cltrace -- sh -c 'clinfo -l; exit 7'; done; "
                                 "clscope compare --base b.?.cltrace --new f?.cltrace");
        QCOMPARE(broken.status, 3);
        VERIFY_CONTAINS(broken.out, "The program broke: f1.cltrace ended with exit status 7");
        VERIFY_CONTAINS(broken.out, "The arguments differ");
        QCOMPARE(Shell(home, "clscope compare --base b.?.cltrace --new f1.cltrace").status, 3);
        QCOMPARE(Shell(home, "clscope compare --strict a.1.cltrace b.1.cltrace").status, 4);

        QCOMPARE(mapped(trace::seriesOf(home / "a.2.cltrace"), trace::fileName),
                 (Strings{"a.1.cltrace", "a.2.cltrace", "a.3.cltrace"}));
        VERIFY_CONTAINS(Shell(home, "clscope compare --base a.1.cltrace ./a.1.cltrace --new b.?.cltrace").errors,
                        "named twice");
        VERIFY_CONTAINS(Shell(home, "clscope summary a.?.cltrace").errors, "are repeats of a program");
        QVERIFY(slower.out.find("mixes") == std::string::npos);
        const Shell stale(home, "clscope trace --repeat 2 -o a.cltrace -- clinfo -l && "
                                "clscope compare --base b.?.cltrace --new a.?.cltrace");
        VERIFY_CONTAINS(stale.out, "The new side mixes 2 recordings");
    }

    void theTutorialWorksAsWritten()
    {
        std::filesystem::copy_file(SOURCE_DIR "/examples/tutorial/smooth.py", home / "smooth.py");
        const Shell run(home, R"(PATH=/usr/bin:$PATH; sed -n '/^```sh/,/^```$/p' ')" SOURCE_DIR
                              R"(/docs/tutorial.md' | grep -v '^`' | bash -e)");
        // Load that sets in between its two sides rightly gives the status for "slower".
        QVERIFY2(run.status == 0 || run.status == 3, run.errors.c_str());
        VERIFY_CONTAINS(run.errors, "repeated-upload");
        VERIFY_CONTAINS(run.errors, "smooth.py:24");
        const auto lines = split(run.out, '\n');
        QCOMPARE(std::ranges::count(lines, lines.front()), 6); // the sums
        VERIFY_CONTAINS(run.out, "95% interval");
    }

    void aFailureEndsTheRepeats()
    {
        const Shell run(home, "clscope trace --repeat 3 -o c.cltrace -- sh -c 'echo ran; exit 7'");
        QCOMPARE(run.status, 7);
        QCOMPARE(run.out, "ran\n");
        VERIFY_CONTAINS(run.errors, "stopped at run 1 of 3");
        QCOMPARE(Shell(home, "clscope trace --repeat 4 -o d.cltrace -- sh -c 'test ! -e d.2.cltrace'").status, 1);
        QCOMPARE(trace::seriesOf(home / "d.1.cltrace").size(), 2U);
    }
};

REGISTER_TEST(RepeatsTest)
#include "test_repeats.moc"
