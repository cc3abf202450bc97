// What the host's pages and caches add to a saving, or take from it, on made-up traces.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class HostMemoryTest : public QObject {
    Q_OBJECT

    /// Downloads are as fast as uploads. A new buffer takes 50 µs, and at 16 MiB, pinning takes 8 ms and touching 6.
    static RunPtr curves()
    {
        auto run = *madeUpCurves();
        std::erase_if(run.series, [](const Series& one) { return one.experiment == "transfer.setup"; });
        for (auto upload : std::vector(run.series))
            if (std::exchange(upload.experiment, "transfer.d2h") == "transfer.h2d")
                run.series.push_back(upload);
        for (const auto& [variant, small, large] :
             {std::tuple{"device-buffer", 0.05, 0.05}, {"pin", 1.0, 8.0}, {"first-touch", 0.75, 6.0}})
            run.series.push_back({.experiment = "transfer.setup",
                                  .variant = variant,
                                  .devices = {"0:0"},
                                  .unit = "ms",
                                  .status = Status::Ok,
                                  .points = {{.x = 2 * MiB, .status = Status::Ok, .value = small},
                                             {.x = 16 * MiB, .status = Status::Ok, .value = large}}});
        return std::make_shared<Run>(run);
    }

    /// Those, with a metric that is so many seconds for each byte, or else for each point.
    static RunPtr curvesWith(const char* metric, const std::map<std::string, double>& bySelector, bool byBytes)
    {
        auto run = *curves();
        for (auto& series : run.series)
            if (const auto seconds = bySelector.find(selectorOf(series)); seconds != bySelector.end())
                for (auto& point : series.points)
                    point.metrics[metric] = seconds->second * (byBytes ? static_cast<double>(*point.x) : 1);
        return std::make_shared<Run>(run);
    }

    /// Each round uploads, and then takes so long to allocate a scratch buffer, and as long to free it.
    static Profile churning(Route route, bool hashes, Time allocating)
    {
        MadeUpTrace run;
        run.repeat(100, [&](MadeUpTrace& it) {
            it.transfer(Direction::Upload, {.size = 16 * MiB}, 4 * ms, hashes ? it.clock + 1 : 0, true, route);
            const auto scratch = it.buffer(4 * MiB);
            const Time called = std::exchange(it.clock, it.clock + allocating);
            it.trace->calls[it.writes(scratch, 10 * us)].start = called;
            it.finish(), it.release(scratch, allocating);
        });
        return run.profile(curves());
    }

private Q_SLOTS:
    void aPagedCopyAlsoCostsWhatItSlowsTheDriverBy()
    {
        const auto savingWith = [](Time allocating) {
            return savingOf(churning(Route::PagedDirect, false, allocating), "paged-transfers");
        };
        VERIFY_NEAR(savingWith(250 * us) - savingWith(50 * us), 100 * 2 * 200e-6);
        VERIFY_CONTAINS(findingIn(churning(Route::PagedDirect, false, 500 * us), "paged-transfers").text,
                        "also sweep the host's cache");
    }

    void whatOurHashingSlowsTheDriverByIsNoSaving()
    {
        const auto savingWith = [](Route route, bool hashes) {
            return savingOf(churning(route, hashes, 250 * us), "buffer-churn");
        };
        VERIFY_NEAR(savingWith(Route::PinnedDirect, false), 99 * 2 * 250e-6);
        VERIFY_NEAR(savingWith(Route::PinnedDirect, true), 99 * 2 * 50e-6);
        VERIFY_NEAR(savingWith(Route::PagedDirect, true), 99 * 2 * 250e-6);
    }

    void workThatOnlyReadsADownloadGainsByWhereThatLands()
    {
        const auto findingWith = [](Time work, double pinnedPass) {
            MadeUpTrace run;
            run.repeat(100, [&](MadeUpTrace& it) {
                it.launch(10 * us);
                it.transfer(Direction::Download, {.size = 4 * MiB}, ms, 0, true, Route::PagedDirect);
                it.compute(work);
            });
            return findingIn(run.profile(curvesWith(firstReadingMetric,
                                                    {{"transfer.d2h/paged-direct", 600e-6 / (4 * MiB)},
                                                     {"transfer.d2h/pinned-direct", pinnedPass / (4 * MiB)}},
                                                    true)),
                             "paged-transfers");
        };
        const auto gainWith = [&](Time work, double pinnedPass) {
            return findingWith(work, pinnedPass).saving->seconds - findingWith(work, 600e-6).saving->seconds;
        };
        VERIFY_NEAR(gainWith(600 * us, 200e-6), 100 * 400e-6);
        VERIFY_NEAR(gainWith(2400 * us, 200e-6), 100 * 400e-6 / 4);
        VERIFY_NEAR(gainWith(600 * us, 750e-6), 100 * -150e-6);
        QCOMPARE(gainWith(0, 200e-6), 0);
        VERIFY_CONTAINS(findingWith(600 * us, 200e-6).text, "nearer to its core, which accounts for 40.0 ms");
        QVERIFY(findingWith(600 * us, 200e-6).saving->low <= findingWith(600 * us, 600e-6).saving->seconds);
    }

    void eachBlocksFirstPageIsPinnedCold()
    {
        MadeUpTrace run;
        run.repeat(100, [](MadeUpTrace& it) { it.upload(16 * MiB, 4 * ms); });
        const auto cold = curvesWith(furtherPageMetric, {{"transfer.setup/pin", 1.5e-3}}, false);
        VERIFY_NEAR(savingOf(run.profile(curves()), "paged-transfers") - savingOf(run.profile(cold), "paged-transfers"),
                    0.5e-3);
    }

    void anAllocationWithinAPagedUploadIsAsLongAsItsRelease()
    {
        const auto savingWith = [](Time releasing) {
            MadeUpTrace run;
            run.repeat(100, [&](MadeUpTrace& it) {
                const auto input = it.buffer(2 * MiB, 100 * us);
                it.transfer(Direction::Upload, it.whole(input), 500 * us, 0, true, Route::PagedDirect);
                it.reads(input, 10 * us), it.readScalar(), it.release(input, releasing);
            });
            return savingOf(run.profile(curves()), "buffer-churn");
        };
        VERIFY_NEAR(savingWith(2 * us), 99 * (100e-6 + 2 * 2e-6));
        VERIFY_NEAR(savingWith(80 * us), 99 * (100e-6 + 2 * 80e-6));
        VERIFY_NEAR(savingWith(ms), 99 * (100e-6 + 1e-3 + 81e-6)); // the upload took only that much beyond its curve
    }

    void whatTimingAddsToAnAllocationIsNoSaving()
    {
        MadeUpTrace run;
        run.trace->queues[0].profiling = false;
        for (int round = 0; round < 100; ++round) {
            const bool isTimed = round % 4 == 0;
            const auto scratch = run.buffer(4 * MiB);
            const Time called = std::exchange(run.clock, run.clock + (isTimed ? 600 : 200) * us);
            run.trace->calls[run.writes(scratch, 10 * us)].start = called;
            run.trace->commands.back().timed = isTimed ? trace::Timed::ByEvent : trace::Timed::ByEstimate;
            run.readScalar(), run.release(scratch, 0);
        }
        const double saving = savingOf(run.profile(curves()), "buffer-churn");
        QVERIFY2(std::abs(saving / (99 * 200e-6) - 1) < 0.1, std::to_string(saving).c_str());
    }

    void aRangeCoversHowFarTheChangedCallsVary()
    {
        MadeUpTrace run;
        for (int round = 0; round < 100; ++round) {
            const auto scratch = run.buffer(4 * MiB, round % 2 ? 100 * us : 400 * us);
            run.writes(scratch, 10 * us), run.readScalar(), run.compute(ms), run.release(scratch, 0);
        }
        const auto saving = findingIn(run.profile(curves()), "buffer-churn").saving.value();
        QVERIFY(saving.low < 0.7 * saving.seconds && saving.high > 1.4 * saving.seconds);
    }

    void buffersThatOneLaunchSetsUpShareItsCost()
    {
        MadeUpTrace run;
        run.repeat(100, [](MadeUpTrace& it) {
            const auto [weights, result] = std::pair{it.at(1).buffer(16 * MiB), it.at(2).buffer(16 * MiB)};
            const Time called = std::exchange(it.clock, it.clock + 400 * us);
            it.trace->calls[it.launch(10 * us, 1 << 20, {{it.whole(weights), it.whole(result)}})].start = called;
            it.readScalar(), it.release(weights, 0), it.release(result, 0);
        });
        const auto profile = run.profile(curves());
        QCOMPARE(std::ranges::count(habitsIn(profile), "buffer-churn"), 2);
        VERIFY_NEAR(savingOf(profile, "buffer-churn"), 99 * 200e-6);
        VERIFY_NEAR(profile.untracedSeconds - profile.withAllFixes.seconds, 99 * 400e-6);
    }

    void theLastReleaseStaysAndNothingBeyondASpanIsSaved()
    {
        MadeUpTrace run;
        for (int round = 1; round <= 100; ++round) {
            const auto scratch = run.buffer(4 * MiB, 100 * us);
            run.writes(scratch, 10 * us), run.readScalar();
            run.release(scratch, round == 50 ? 20 * ms : round == 100 ? 500 * ms : 0); // the last ends the context
        }
        VERIFY_NEAR(savingOf(run.profile(curves()), "buffer-churn"), 99 * 100e-6 + 20e-3);
        const Scope firstHalf{{0, run.trace->calls[run.trace->memories[49].released].start}};
        VERIFY_NEAR(savingOf(run.profile(curves(), firstHalf), "buffer-churn"), 49 * 100e-6);
    }

    void buffersThatAreReleasedAtTheEndKeepTheirConditions()
    {
        MadeUpTrace run;
        run.repeat(20, [](MadeUpTrace& it) {
            const auto table = it.buffer(MiB);
            it.transfer(Direction::Upload, it.whole(table), ms, 7), it.reads(table, 10 * us);
        });
        for (Index table = 0; table < 20; ++table) {
            run.release(table, us);
            run.trace->memories[table].callsBack = true;
        }
        VERIFY_CONTAINS(findingIn(run.profile(curves()), "repeated-upload").fix, "destructor callbacks");
    }

    void freshPagesAreSavedOnlyOnce()
    {
        const auto paged = static_cast<Time>(5 * us + 16 * MiB / 5);
        const auto savingWith = [&](Time faults) {
            MadeUpTrace run;
            run.repeat(10, [&, slice = Word{0}](MadeUpTrace& it) mutable {
                it.transfer(Direction::Download, {.size = 16 * MiB}, paged + faults, 0, true, Route::PagedDirect);
                it.trace->moves.back().host += 16 * MiB * slice++;
            });
            return findingIn(run.profile(curves()), "paged-transfers");
        };
        // Whether the host touched them or the download did, pinning takes the place of that.
        VERIFY_NEAR(savingWith(6 * ms).saving->seconds, savingWith(0).saving->seconds);
        VERIFY_CONTAINS(savingWith(0).text, "They reach 160 MiB of the host's memory");
    }

    void aSmallBlockIsPinnedInAPageThatHasRoom()
    {
        const auto savingBeside = [](Bytes pinned) {
            MadeUpTrace run;
            const auto own = run.buffer(pinned);
            run.trace->memories[own].onHost = true;
            run.reads(own, us);
            run.repeat(100, [](MadeUpTrace& it) { it.upload(512 * KiB, 110 * us); });
            return savingOf(run.profile(curves()), "paged-transfers");
        };
        VERIFY_NEAR(savingBeside(MiB) - savingBeside(2 * MiB), 1e-3);
    }
};

REGISTER_TEST(HostMemoryTest)
#include "test_host_memory.moc"
