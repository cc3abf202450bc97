// How many buffers a fix has to keep, and what it must then look after.
#include "support.h"

#include "trace/made_up_rounds.h"

using namespace clscope;
using namespace clscope::trace;

class KeptBuffersTest : public QObject, MadeUpRounds {
    Q_OBJECT

private Q_SLOTS:
    void aPoolKeepsContextsApartAndWaitsForTheDevice()
    {
        const auto fixFor = [&](const std::function<void(trace::Memory&, Word)>& mark) {
            return findingIn(profileOf([&](MadeUpTrace& it, Word round) {
                                 const auto scratch = it.buffer(MiB, ms);
                                 mark(it.trace->memories[scratch], round);
                                 it.writes(scratch, 20 * us), it.release(scratch, ms);
                             }),
                             "buffer-churn")
                .fix;
        };
        QVERIFY(fixFor([](trace::Memory&, Word) {}).ends_with("its last command must have ended."));
        VERIFY_CONTAINS(fixFor([](trace::Memory& one, Word round) { one.context = round % 2; }), "several contexts");
        VERIFY_CONTAINS(fixFor([](trace::Memory& one, Word) { one.byAddress = one.needsNoCommand = true; }),
                        "The host, too");
    }

    void theSnippetSaysWhatElseAReleaseDid()
    {
        for (const Index queues : {1, 2}) {
            const auto profile = profileOf([&](MadeUpTrace& it, Word round) {
                const auto scratch = it.on(0, static_cast<Index>(round % queues)).buffer(MiB, ms);
                it.trace->memories[scratch].callsBack = queues == 1;
                it.writes(scratch, 20 * us), it.release(scratch, ms);
            });
            const auto& code = findingIn(profile, "buffer-churn").snippet;
            QCOMPARE(code.find("destructor callback") != std::string::npos, queues == 1);
            QCOMPARE(code.find("only after its last command has ended") != std::string::npos, queues == 2);
        }
    }

    void eachQueueThatRunsAheadNeedsItsOwnBuffer()
    {
        const auto fixFor = [&](Index queues, Time kernel) {
            return findingIn(profileOf([&](MadeUpTrace& it, Word round) {
                                 const auto scratch = it.on(0, static_cast<Index>(round % queues)).buffer(MiB, ms);
                                 it.writes(scratch, kernel), it.release(scratch, 0);
                             }),
                             "buffer-churn")
                .fix;
        };
        QVERIFY(fixFor(1, 1100 * us).find("at once") == std::string::npos);
        QVERIFY(fixFor(2, 0).find("at once") == std::string::npos);
        VERIFY_CONTAINS(fixFor(2, 1100 * us), "Up to 2 are in use at once");
    }

    void aBufferCannotServeALaterContext()
    {
        for (const bool isNew : {false, true})
            QCOMPARE(contains(habitsIn(profileOf([&](MadeUpTrace& it, Word round) {
                                  const auto scratch = it.buffer(MiB, ms);
                                  it.trace->memories[scratch].context = isNew ? round : 0;
                                  it.writes(scratch, 20 * us), it.release(scratch, ms);
                              })),
                              "buffer-churn"),
                     !isNew);
    }

    void buffersThatMostlyLiveToTheEndAreNoChurn()
    {
        for (const int kept : {10, 30}) {
            MadeUpTrace run;
            std::vector<Index> data;
            run.repeat(40, [&](MadeUpTrace& it) {
                const auto made = it.buffer(MiB, ms);
                it.writes(made, us);
                const bool isKept = it.trace->memories.size() > 1 && std::ssize(data) < kept;
                isKept ? data.push_back(made) : it.release(made, 0);
            });
            for (const auto memory : data)
                run.release(memory, 0);
            if (kept == 10) // the pool needs one more than those
                VERIFY_NEAR(savingOf(run.profile(curves), "buffer-churn"), 29e-3);
            else
                QCOMPARE(habitsIn(run.profile(curves)), Strings());
        }
    }

    void aSlowLaunchIsNotPutDownToItsNewBufferOnACpuOrForANewKernel()
    {
        for (const auto& [isCpu, isNew] : {std::pair{false, false}, {true, false}, {false, true}}) {
            const auto profile = profileOf([&](MadeUpTrace& it, Word round) {
                it.trace->devices[0].isCpu = isCpu;
                it.trace->kernels.push_back({"made"});
                const auto scratch = it.buffer(KiB, 100 * us);
                const auto launch =
                    it.launch(10 * us, 32, {{it.whole(scratch)}}, isNew ? static_cast<Index>(round) : 0);
                it.trace->commands.back().start += ms, it.trace->commands.back().end += ms;
                it.trace->calls[launch].end = it.clock += ms;
                it.busyUntil[0] += ms, it.finish(), it.release(scratch, 0);
            });
            const auto saving = *findingIn(profile, "buffer-churn").saving;
            VERIFY_NEAR(saving.seconds, 199 * (isCpu || isNew ? 100e-6 : 1.1e-3));
            QVERIFY(saving.high > 199e-3);
        }
    }

    void aBufferThatIsReleasedInUseIsFreedAheadOfTheNextCommand()
    {
        for (const bool thenReads : {false, true}) {
            const auto profile = profileOf([&](MadeUpTrace& it, Word) {
                it.at(2).reads(0, 10 * us), it.reads(0, 10 * us), it.reads(0, 10 * us); // these show the usual gap
                const auto scratch = it.at(1).buffer(KiB);
                it.at(2).writes(scratch, ms), it.release(scratch, 0);
                it.busyUntil[0] += 200 * us;
                thenReads ? it.transfer(down, it.whole(1), 50 * us, 0, false) : it.reads(1, 50 * us);
                it.finish();
            });
            VERIFY_NEAR(savingOf(profile, "buffer-churn"), 199 * 200e-6);
        }
    }

    void onACpuBuffersThatPileUpBehindTheHostGetFreshPages()
    {
        auto withFaults = std::make_shared<Run>(*curves);
        auto faults = *findBy(withFaults->series, &Series::variant, "device-buffer");
        faults.variant = "first-touch";
        faults.points = {{.x = MiB, .status = Status::Ok, .value = 0.25}};
        withFaults->series.push_back(faults);
        for (const bool runsAhead : {false, true}) {
            MadeUpTrace run;
            run.trace->devices[0] = {.name = "GPU", .isCpu = true, .computeUnits = 2};
            run.repeat(40, [&](MadeUpTrace& it) {
                const auto scratch = it.buffer(4 * MiB, us);
                it.writes(scratch, 2 * ms), it.release(scratch, us);
                if (!runsAhead)
                    it.finish();
            });
            // Between what one core and both take for the faults.
            QCOMPARE(std::lround(savingOf(run.profile(withFaults), "buffer-churn") / 0.75e-3), runsAhead ? 39 : 0);
            QCOMPARE(findingIn(run.profile(curves), "buffer-churn").minor, !runsAhead);
        }
    }

    void aLargerBufferMustNotBeAskedForItsSize()
    {
        for (const Bytes growth : {0, 16})
            QCOMPARE(says("buffer-churn", "asks a buffer for its size",
                          [&](MadeUpTrace& it, Word round) {
                              const auto scratch = it.buffer(MiB + growth * round, ms);
                              it.writes(scratch, us), it.release(scratch, ms);
                          }),
                     growth > 0);
    }

    void aTableInSeveralPlacesNeedsAFlagForEach()
    {
        for (const Index buffers : {1, 2})
            QCOMPARE(says("repeated-upload", "fills 2 places",
                          [&](MadeUpTrace& it, Word round) {
                              it.transfer(up, it.whole(round % buffers), ms, 7), it.reads(round % buffers, ms);
                          }),
                     buffers == 2);
    }

    void aKeptBufferMustBeFilledBeforeOtherQueuesReadIt()
    {
        for (const Index queues : {1, 2})
            QCOMPARE(says("repeated-upload", "Let the first upload end",
                          [&](MadeUpTrace& it, Word round) {
                              const auto copy = it.on(0, round % queues).buffer(MiB);
                              it.transfer(up, it.whole(copy), ms, 7, false), it.reads(copy, ms);
                          }),
                     queues == 2);
    }

    void aLineThatAlsoMakesAccumulatorsMustGoOnFillingThose()
    {
        for (const bool accumulates : {false, true})
            QCOMPARE(says("repeated-upload", "or copies it for them to write",
                          [&](MadeUpTrace& it, Word) {
                              const auto table = it.buffer(MiB), sums = it.buffer(MiB);
                              it.transfer(up, it.whole(table), ms, 7), it.transfer(up, it.whole(sums), ms, 8);
                              it.reads(table, ms), accumulates ? it.writes(sums, ms) : it.reads(sums, ms);
                              it.release(table, us), it.release(sums, us);
                          }),
                     accumulates);
    }

    void contentsThatTakeTurnsAreCountedOnceEach()
    {
        const auto fixFor = [&](const std::vector<Word>& contents) {
            const auto step = [&](MadeUpTrace& it, Word) {
                for (const auto data : contents) {
                    const auto table = it.buffer(MiB);
                    it.transfer(up, it.whole(table), ms, data), it.reads(table, ms), it.release(table, us);
                }
            };
            return findingIn(profileOf(step), "repeated-upload").fix;
        };
        QCOMPARE(fixFor({7, 7}).find("different contents"), std::string::npos);
        VERIFY_CONTAINS(fixFor({7, 7, 8}), "At least 2 different contents");
        VERIFY_CONTAINS(fixFor({7, 8, 7, 9, 9}), "At least 3 different contents");
    }

    void smallBuffersAreNotToBeAsLargeAsOneBesideThem()
    {
        for (const Bytes other : {MiB + KiB, 8 * MiB})
            QCOMPARE(says("buffer-churn", "Make them at the largest size",
                          [&](MadeUpTrace& it, Word) {
                              const auto one = it.buffer(MiB, ms), two = it.buffer(other, ms);
                              it.writes(one, us), it.writes(two, us), it.release(one, ms), it.release(two, ms);
                          }),
                     other < 2 * MiB);
    }

    void aBufferThatWasMadeWithoutDataGetsNoWrite()
    {
        for (const Word every : {1, 2})
            QCOMPARE(says("buffer-churn", "Those get no write",
                          [&](MadeUpTrace& it, Word round) {
                              const auto scratch = it.buffer(MiB, ms);
                              it.trace->memories[scratch].copiesHost = round % every == 0;
                              it.writes(scratch, us), it.release(scratch, ms);
                          }),
                     every == 2);
    }
};

REGISTER_TEST(KeptBuffersTest)
#include "test_kept_buffers.moc"
