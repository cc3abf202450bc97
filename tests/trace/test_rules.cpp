// Each rule's evidence and price, on made-up traces and links whose truth is known.
#include "support.h"

#include "device/simulated_links.h"
#include "trace/made_up_trace.h"
#include "trace/views/difference.h"

using namespace clscope;
using namespace clscope::trace;

class RulesTest : public QObject {
    Q_OBJECT

    /// Paged memory takes 5 µs and then 5 GB/s, pinned 20 µs and then 50 GB/s.
    RunPtr link = SimulatedLinks()();

    /// The link, with launches and streams as well.
    RunPtr withDevice(double overlappedRate = 2000) const
    {
        auto run = *link;
        const auto add = [&](const char* experiment, const char* variant, const char* unit, Point point) {
            point.status = Status::Ok;
            run.series.push_back({.experiment = experiment,
                                  .variant = variant,
                                  .devices = {"0:0"},
                                  .unit = unit,
                                  .status = Status::Ok,
                                  .points = {point}});
        };
        add("kernel.launch", "round-trip", "µs", {.value = 15});
        add("kernel.launch", "back-to-back", "µs", {.value = 3});
        add("kernel.launch", "queued-to-start", "µs", {.value = 5, .metrics = {{emptyEventMetric, 4e-6}}});
        add("transfer.setup", "device-buffer", "ms", {.x = 16 * MiB, .value = 0.05});
        add("transfer.setup", "first-touch", "ms", {.x = 16 * MiB, .value = 8});
        add("stream.throughput", "serial", "frames/s", {.x = MiB, .value = 1000});
        add("stream.throughput", "double-buffered", "frames/s", {.x = MiB, .value = overlappedRate});
        return std::make_shared<Run>(run);
    }

    static Strings codesOf(const Profile& profile) { return mapped(profile.findings, &Finding::code); }
    static double savingOf(const Profile& profile) { return profile.findings.at(0).saving.value().seconds; }

private Q_SLOTS:
    void churnedBuffersArePricedByTheRouteThatFillsThem()
    {
        const auto frame = [](MadeUpTrace& it) {
            auto& memories = it.trace->memories;
            const auto memory = static_cast<Index>(memories.size());
            const auto created = it.call(Function::clCreateBuffer, 0, memory);
            it.upload(16 * MiB, 556 * us, Route::PinnedDirect); // 200 µs more than the curve
            it.trace->commands.back().firstUse = true;
            memories.push_back({.bytes = 16 * MiB,
                                .created = created,
                                .released = it.call(Function::clReleaseMemObject, 100 * us, memory),
                                .firstUse = created + 1});
        };
        VERIFY_NEAR(savingOf(MadeUpTrace().repeat(40, frame).profile(withDevice())), 40 * 300e-6);
    }

    void aCpusCoresShareTheFaultsOfFreshPages()
    {
        MadeUpTrace run;
        run.trace->devices[0] = {.name = "GPU", .isCpu = true, .computeUnits = 16};
        run.repeat(40, [](MadeUpTrace& it) {
            const auto memory = static_cast<Index>(it.trace->memories.size());
            const auto created = it.call(Function::clCreateBuffer, 0, memory);
            it.launch(20 * ms);
            it.trace->commands.back().firstUse = true;
            it.finish();
            it.trace->memories.push_back({.bytes = 64 * MiB,
                                          .created = created,
                                          .released = it.call(Function::clReleaseMemObject, 0, memory),
                                          .firstUse = created + 1});
        });
        VERIFY_NEAR(savingOf(run.profile(withDevice())), 40 * (32e-3 / 4 + 0.2e-3));
    }

    void aSpanPricesItsPartOfALongerHabit()
    {
        MadeUpTrace run;
        run.repeat(40, [](MadeUpTrace& it) {
            const auto memory = static_cast<Index>(it.trace->memories.size());
            const auto created = it.call(Function::clCreateBuffer, 10 * ms, memory);
            it.launch(ms);
            it.trace->memories.push_back({.bytes = MiB,
                                          .created = created,
                                          .released = it.call(Function::clReleaseMemObject, 0, memory),
                                          .firstUse = created + 1});
        });
        const auto part = run.profile(withDevice(), {0, 45 * ms});
        const auto* churn = findBy(part.findings, &Finding::code, "buffer-churn");
        QVERIFY(churn);
        QCOMPARE(churn->count, 5U);
    }

    void verySmallWorkGroupsAreFoundUnlessACpusItemsAreLong()
    {
        const auto codes = [](bool isCpu, std::uint16_t group, std::uint64_t items) {
            MadeUpTrace run;
            run.trace->devices[0] = {.isCpu = isCpu, .computeUnits = 2};
            run.repeat(10, [&](MadeUpTrace& it) { it.launch(10 * ms, items); });
            run.trace->works[0].local = {group};
            return codesOf(run.profile());
        };
        QCOMPARE(codes(true, 1, 1 << 20), Strings{"tiny-kernels"});
        QCOMPARE(codes(false, 1, 1 << 10), Strings{"tiny-kernels"});
        QCOMPARE(codes(true, 1, 1 << 10), Strings());
        QCOMPARE(codes(false, 64, 1 << 20), Strings());
        QCOMPARE(codes(false, 0, 1 << 20), Strings());
    }

    void aFindingPointsAtATypicalInstance()
    {
        MadeUpTrace run;
        for (const Time length : {9 * ms, us, ms, ms, ms, 5 * ms, ms, ms, ms, ms}) {
            run.upload(MiB, length, Route::PinnedDirect);
            run.trace->commands.back().repeatsUpload = true;
        }
        QCOMPARE(run.trace->calls[run.profile().findings.at(0).call].span().length(), ms + 2 * us);
    }

    void theRecordersHashingIsNotTheProgramsIdleness()
    {
        for (const bool hashed : {false, true}) {
            MadeUpTrace run;
            run.repeat(10, [&](MadeUpTrace& it) {
                it.upload(16 * MiB, ms, Route::PinnedDirect);
                it.trace->commands.back().hashedWhole = hashed;
                it.compute(4 * ms);
                it.launch(4 * ms);
            });
            QCOMPARE(contains(codesOf(run.profile()), "idle-device"), !hashed);
        }
    }

    void withoutDeviceTimesAReadIsNotBlamedForTheKernelsBeforeIt()
    {
        MadeUpTrace run;
        run.launch(100 * ms);
        run.readScalar();
        run.call(Function::clReleaseContext, us);
        for (auto& command : run.trace->commands)
            command = {.start = run.trace->calls[command.call].end,
                       .end = run.trace->calls[command.call].end,
                       .call = command.call,
                       .work = command.work};
        const auto summary = run.profile().summary;
        QCOMPARE(summary.breakdown[static_cast<std::size_t>(Activity::Transfers)], 0);
        QVERIFY(!summary.transfers.at(0).seconds());
    }

    void pagedUploadsArePricedByTheCurves()
    {
        MadeUpTrace run;
        run.repeat(300, [](auto& it) { it.upload(4 * MiB, 844 * us); });
        const auto priced = run.profile(link);
        QCOMPARE(codesOf(priced), Strings{"paged-transfers"});
        VERIFY_NEAR(savingOf(priced), 300 * (846e-6 - 104e-6));
        VERIFY_CONTAINS(priced.findings[0].text, "300 uploads of 4 MiB at app.cpp:41");

        const auto unpriced = run.profile();
        QVERIFY(!unpriced.findings.at(0).saving);
        VERIFY_CONTAINS(join(verdictOf(unpriced)), "clscope summary made-up.cltrace --measure");
        QCOMPARE(unpriced.pricing[0].planForLacking().sizes, std::vector{4 * MiB});
        run.trace->devices[0].sharesHostMemory = true;
        QCOMPARE(codesOf(run.profile()), Strings());
    }

    void noisyCurvesGiveARange()
    {
        const auto saving = *MadeUpTrace()
                                 .repeat(300, [](auto& it) { it.upload(4 * MiB, 844 * us); })
                                 .profile(SimulatedLinks()(1, 0.2))
                                 .findings.at(0)
                                 .saving;
        QVERIFY(saving.low < saving.seconds && saving.seconds < saving.high);
    }

    void whatTheProgramDidNotWaitForSavesNothing()
    {
        const auto profile = MadeUpTrace()
                                 .repeat(300,
                                         [](auto& it) {
                                             it.upload(4 * MiB, 844 * us, Route::PagedDirect, false);
                                             it.compute(ms);
                                         })
                                 .profile(link);
        QCOMPARE(codesOf(profile), Strings());
        VERIFY_CONTAINS(verdictOf(profile).front(), "Nothing to fix. Transfers bound it");
    }

    void smallTransfersArePricedAsIfUntraced()
    {
        const auto pieces = MadeUpTrace()
                                .repeat(10,
                                        [](auto& it) {
                                            for (int piece = 0; piece < 256; ++piece)
                                                it.upload(256, 18 * us);
                                            it.launch(ms);
                                        })
                                .profile(link);
        QCOMPARE(codesOf(pieces), Strings{"small-transfers"});
        VERIFY_NEAR(savingOf(pieces), 2560 * 5.82e-6 - 10 * 18.1e-6);
        const auto scalars =
            MadeUpTrace().repeat(400, [](auto& it) { it.launch(100 * us), it.readScalar(); }).profile();
        VERIFY_CONTAINS(scalars.findings.at(0).text, "400 blocking reads of 8 B");
    }

    void aWaitBetweenLaunchesIsFoundButNotOneBeforeARead()
    {
        // A cycle takes 42 µs, and the kernel without its event 26.
        const auto waits =
            MadeUpTrace().repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(); }).profile(withDevice());
        QCOMPARE(codesOf(waits), Strings{"finish-per-launch"});
        VERIFY_NEAR(savingOf(waits), 1000 * 16e-6);
        const auto reads = MadeUpTrace()
                               .repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(), it.readScalar(); })
                               .profile(withDevice());
        QVERIFY(!contains(codesOf(reads), "finish-per-launch"));
        QCOMPARE(
            codesOf(MadeUpTrace().repeat(1000, [](auto& it) { it.launch(5 * ms), it.finish(); }).profile(withDevice())),
            Strings());
    }

    void pollingIsPricedLikeAnyOtherWait()
    {
        const std::vector<std::pair<std::string, void (*)(MadeUpTrace&, void (MadeUpTrace::*)())>> habits{
            {"finish-per-launch", [](auto& it, auto wait) { it.launch(30 * us), (it.*wait)(); }},
            {"idle-device", [](auto& it, auto wait) { it.launch(ms), (it.*wait)(), it.compute(ms), it.readScalar(); }},
            {"paged-transfers",
             [](auto& it, auto wait) { it.upload(4 * MiB, ms, Route::PagedDirect, false), (it.*wait)(); }}};
        for (const auto& [code, step] : habits) {
            const auto by = [this, step = step](auto wait) {
                return MadeUpTrace().repeat(1000, [&](auto& it) { step(it, wait); }).profile(withDevice());
            };
            const auto polled = by(&MadeUpTrace::poll);
            QCOMPARE(codesOf(polled).at(0), code);
            VERIFY_NEAR(savingOf(polled), savingOf(by(&MadeUpTrace::finish)));
        }
    }

    void aCpusOneFastLaunchDoesNotSetThePrice()
    {
        MadeUpTrace run;
        run.trace->devices[0].isCpu = true;
        run.launch(5 * us);
        run.finish();
        run.repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(); });
        // Of a cycle of 42 µs there remain the kernel, less its event's 4, and 3 to launch it.
        const auto profile = run.profile(withDevice());
        VERIFY_NEAR(savingOf(profile), 1000 * 13e-6);
        QVERIFY(profile.findings.at(0).saving->low < 1000 * 10e-6);
    }

    void aCpusLaunchesThatAWaitHalvedInSpeedArePartOfItsPrice()
    {
        const auto saving = [](bool isCpu, Time slower) {
            MadeUpTrace run;
            run.trace->devices[0] = {.isCpu = isCpu, .computeUnits = 2};
            run.repeat(50, [&](MadeUpTrace& it) {
                for (const Time length : {2 * ms, slower}) {
                    it.upload(16 * MiB, 3 * ms, Route::PinnedDirect);
                    it.trace->commands.back().repeatsUpload = true;
                    it.launch(length);
                    it.finish();
                }
            });
            const auto profile = run.profile();
            return *findBy(profile.findings, &Finding::code, "repeated-upload")->saving;
        };
        const double uploads = saving(true, 2 * ms).seconds;
        VERIFY_NEAR(uploads, 100 * 3e-3);
        VERIFY_NEAR(saving(true, 4 * ms).seconds, uploads + 50 * 2e-3);
        VERIFY_NEAR(saving(true, 2 * ms).high, uploads + 100 * 1e-3);
        VERIFY_NEAR(saving(true, 4 * ms).low, uploads);
        VERIFY_NEAR(saving(true, 9 * ms).seconds, uploads); // no shared core explains that
        VERIFY_NEAR(saving(false, 4 * ms).seconds, uploads);
    }

    void threadsThatWaitAtOnceSaveTheirTimeOnce()
    {
        MadeUpTrace run;
        run.trace->threads = {{0, 0}, {0, 1}};
        run.trace->queues = {{0, 0}, {0, 0}};
        run.repeat(2000, [](auto& it) { it.launch(30 * us), it.finish(); });
        for (std::size_t i = 0; i < run.trace->calls.size(); ++i)
            run.trace->calls[i].thread = static_cast<Time>(i / 2 % 2);
        // Each thread's cycle is 84 µs, of which the host is taken to need the 44 that it does not wait.
        VERIFY_NEAR(savingOf(run.profile(withDevice())), 1000 * 40e-6);
    }

    void anOutOfOrderQueueIsToldToUseABarrier()
    {
        MadeUpTrace run;
        run.trace->queues[0].outOfOrder = true;
        run.repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(); });
        VERIFY_CONTAINS(run.profile(withDevice()).findings.at(0).snippet, "clEnqueueBarrierWithWaitList");
    }

    void kernelsAndTransfersThatTakeTurnsOnTwoQueuesAreNotInARow()
    {
        MadeUpTrace run;
        run.trace->queues = {{0, 0}, {0, 0}};
        run.repeat(500, [](auto& it) {
            it.launch(5 * us);
            it.upload(4 * KiB, 100 * us);
            it.trace->commands.back().queue = 1;
        });
        QCOMPARE(codesOf(run.profile(withDevice())), Strings());
    }

    void whatABindingSpendsOnANewKernelIsSavedToo()
    {
        MadeUpTrace run;
        run.repeat(100, [](auto& it) {
            it.call(Function::clCreateKernel, us, 0);
            it.compute(200 * us);
            it.call(Function::clSetKernelArg, 0, 0);
            it.launch(ms);
            it.call(Function::clReleaseKernel, 0, 0);
        });
        const auto saving = *run.profile().findings.at(0).saving;
        VERIFY_NEAR(saving.seconds, 99 * 201e-6);
        VERIFY_NEAR(saving.low, 99e-6);

        MadeUpTrace hiccups;
        int step = 0;
        hiccups.repeat(100, [&](auto& it) {
            it.call(Function::clCreateKernel, 100 * us, 0);
            it.compute(++step % 10 ? 0 : ms);
            it.call(Function::clSetKernelArg, 0, 0);
            it.call(Function::clReleaseKernel, 0, 0);
        });
        VERIFY_NEAR(savingOf(hiccups.profile()), 99 * 100e-6);
    }

    void kernelsThatAreTooShortOrTooNarrow()
    {
        const auto tiny = MadeUpTrace().repeat(5000, [](auto& it) { it.launch(5 * us, 32); }).profile(withDevice());
        QCOMPARE(codesOf(tiny), Strings{"tiny-kernels"});
        QVERIFY(savingOf(tiny) > 0.024 && savingOf(tiny) <= inSeconds(tiny.trace->duration));
        VERIFY_CONTAINS(MadeUpTrace().repeat(10, [](auto& it) { it.launch(5 * ms, 64); }).profile().findings.at(0).text,
                        "100 compute units idle");
        QCOMPARE(codesOf(MadeUpTrace().repeat(5000, [](auto& it) { it.launch(50 * us); }).profile(withDevice())),
                 Strings());
    }

    void anIdleDeviceSavesNoMoreThanItWasWaitedFor()
    {
        const auto turns =
            MadeUpTrace()
                .repeat(50, [](auto& it) { it.launch(2 * ms), it.finish(), it.readScalar(), it.compute(5 * ms); })
                .profile();
        QCOMPARE(codesOf(turns), Strings{"idle-device"});
        VERIFY_NEAR(savingOf(turns), 49 * 2.03e-3);
    }

    void overlapIsAdvisedOnlyWhereItWasMeasured()
    {
        MadeUpTrace run;
        run.repeat(100, [](auto& it) { it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(300 * us); });
        QCOMPARE(codesOf(run.profile(withDevice())), Strings{"no-overlap"});
        VERIFY_NEAR(savingOf(run.profile(withDevice())), 99 * 300e-6);
        QCOMPARE(codesOf(run.profile(withDevice(1000))), Strings());
    }

    void findingsAreRankedAndADifferenceNamesWhatWent()
    {
        const auto slow = MadeUpTrace()
                              .repeat(100, [](auto& it) { it.upload(16 * MiB, 3360 * us), it.launch(ms); })
                              .profile(withDevice());
        QCOMPARE(codesOf(slow), (Strings{"paged-transfers", "no-overlap"}));
        const auto fixed = MadeUpTrace().repeat(100, [](auto& it) { it.launch(2 * ms); }).profile(withDevice());
        const auto differences = differencesOf(slow, fixed);
        QVERIFY(differences.findings.at(0).base && !differences.findings[0].current);
        const auto text = plainText(differenceDocument(slow, fixed));
        VERIFY_CONTAINS(text, "+100 ms (2.00×)");
        VERIFY_CONTAINS(text, "not a proven regression");
    }
};

REGISTER_TEST(RulesTest)
#include "test_rules.moc"
