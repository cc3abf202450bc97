// Which waits and transfers are called needless, on made-up traces. Above all, which are not.
#include "support.h"

#include "trace/flow/data_flow.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class DataFlowTest : public QObject {
    Q_OBJECT

    using Why = Needless::Why;
    using Step = std::function<void(MadeUpTrace&, Word round)>;
    static constexpr auto up = Direction::Upload;
    static constexpr auto down = Direction::Download;

    /// Ten rounds, over two buffers.
    static MadeUpTrace rounds(const Step& step)
    {
        MadeUpTrace run;
        run.buffer(MiB);
        run.buffer(MiB);
        for (Word round = 1; round <= 10; ++round)
            step(run, round);
        return run;
    }

    static int neededWaits(const Step& step)
    {
        const auto run = rounds(step);
        const auto flow = dataFlowOf(*run.trace);
        return static_cast<int>(std::ranges::count_if(run.trace->calls, [&](const Call& call) {
            return !call.hasCommand() && flow.isNeededWait[run.trace->indexOf(call)];
        }));
    }

    static int count(Why why, const Step& step)
    {
        return static_cast<int>(std::ranges::count(dataFlowOf(*rounds(step).trace).needless, why, &Needless::why));
    }

private Q_SLOTS:
    void aWaitIsNeededIfItDeliversOrFreesTheHostsMemory()
    {
        QCOMPARE(neededWaits([](auto& it, Word) { it.writes(0, ms), it.finish(); }), 0);
        QCOMPARE(neededWaits([](auto& it, Word) { it.writes(0, ms), it.finish(), it.readScalar(); }), 0);
        QCOMPARE(neededWaits([](auto& it, Word) { it.readScalar(false), it.writes(0, ms), it.finish(); }), 10);
        QCOMPARE(neededWaits(
                     [](auto& it, Word) { it.upload(8, us, Route::PagedDirect, false), it.reads(0, ms), it.finish(); }),
                 10);
        QCOMPARE(neededWaits([](auto& it, Word) { it.launch(ms, 1, {.reachesHost = true}), it.finish(); }), 10);
        QCOMPARE(neededWaits([](auto& it, Word) { it.launch(ms, 1, {.unknown = true}), it.finish(); }), 10);
        QCOMPARE(neededWaits([](auto& it, Word) {
                     it.writes(0, ms), it.finish(), it.call(Function::clGetEventProfilingInfo, us);
                 }),
                 10);
    }

    void onlyMemoryThatAKernelIsGivenMakesItsWaitNeeded()
    {
        for (const Index given : {0, 1})
            QCOMPARE(neededWaits([&](MadeUpTrace& it, Word) {
                         it.trace->memories[1].needsNoCommand = true;
                         it.writes(given, ms), it.finish();
                     }),
                     given ? 10 : 0);
    }

    void aWaitThatBoundsTheQueueIsNeeded()
    {
        QCOMPARE(neededWaits([](MadeUpTrace& it, Word round) {
                     it.writes(0, ms);
                     if (round > 4)
                         it.waitFor(it.trace->commands[round - 5].call);
                 }),
                 6);
    }

    void aWaitThatOrdersTwoQueuesIsNeeded()
    {
        for (const Index other : {0, 1})
            QCOMPARE(neededWaits([&](MadeUpTrace& it, Word) {
                         it.on(0, 0).writes(0, ms), it.finish();
                         it.on(0, 1).reads(other, ms), it.finish();
                     }),
                     other == 0 ? 19 : 0);
    }

    void aCommandThatRunsAlongsideHidesNoEarlierOne()
    {
        const auto exchange = [](bool byEvent) {
            return neededWaits([&](MadeUpTrace& it, Word round) {
                if (round > 1)
                    return;
                it.on(0, 0).writes(0, ms), it.finish();
                const auto edge = it.launch(us, 1, {{}, {{0, true, 0, 4}}});
                const auto user = it.on(0, 1).reads(0, ms);
                if (byEvent)
                    it.trace->awaited.emplace_back(user, edge);
            });
        };
        QCOMPARE(exchange(false), 1);
        QCOMPARE(exchange(true), 0);
        QCOMPARE(neededWaits([](MadeUpTrace& it, Word) {
                     it.trace->memories[0].byAddress = true;
                     it.writes(0, ms), it.finish(), it.writes(0, ms), it.call(Function::clSVMFree, us);
                 }),
                 10);
    }

    void afterAnUntracedCommandNothingIsNeedless()
    {
        const auto step = [](MadeUpTrace& it, Word) {
            it.trace->processes[0].unseenFrom = 0;
            it.transfer(up, it.whole(0), ms, 7), it.reads(0, ms), it.finish();
        };
        QCOMPARE(neededWaits(step), 10);
        QCOMPARE(count(Why::AlreadyThere, step), 0);
    }

    void dataIsThereOnlyWhileNothingMayHaveWrittenIt()
    {
        QCOMPARE(count(Why::AlreadyThere, [](auto& it, Word) { it.transfer(up, it.whole(0), ms, 7), it.reads(0, ms); }),
                 9);
        QCOMPARE(
            count(Why::AlreadyThere, [](auto& it, Word) { it.transfer(up, it.whole(0), ms, 7), it.writes(0, ms); }), 0);
        QCOMPARE(
            count(Why::AlreadyThere,
                  [](auto& it, Word) { it.transfer(up, it.whole(0), ms, 7), it.launch(ms, 1, {.unknown = true}); }),
            0);
        // The line puts back what a kernel sometimes spoils, so it cannot go by whether the host's data has changed.
        QCOMPARE(count(Why::AlreadyThere,
                       [](auto& it, Word round) {
                           it.transfer(up, it.whole(0), ms, 7), round == 5 ? it.writes(0, ms) : it.reads(0, ms);
                       }),
                 0);
        for (const Bytes offset : {KiB, 4 * KiB})
            QCOMPARE(count(Why::AlreadyThere,
                           [&](MadeUpTrace& it, Word) {
                               it.transfer(up, {0, true, 0, 4 * KiB}, ms, 7);
                               it.launch(ms, 1, {{it.whole(0)}, {{0, true, offset, KiB}}});
                           }),
                     offset == KiB ? 0 : 9);
    }

    void aHashTakenBeforeAQueuedReadHasArrivedSaysNothing()
    {
        QCOMPARE(count(Why::AlreadyThere,
                       [](auto& it, Word) {
                           it.transfer(down, it.whole(1), ms, 0, false), it.transfer(up, it.whole(0), ms, 7, false),
                               it.finish();
                       }),
                 0);
    }

    void samplesThatMisledOnceAreNotBelieved()
    {
        const auto poked = [](Why why) {
            return count(why, [&](MadeUpTrace& it, Word round) {
                it.transfer(up, it.whole(0), ms, why == Why::CameFromThere ? round : 7);
                it.trace->moves.back().hashes.whole = round == 8  ? 99
                                                      : round % 2 ? 0
                                                                  : it.trace->moves.back().hashes.whole;
                if (why == Why::CameFromThere)
                    it.writes(0, ms), it.transfer(down, it.whole(0), ms, round + 1);
            });
        };
        QCOMPARE(poked(Why::AlreadyThere), 0);
        QCOMPARE(poked(Why::CameFromThere), 0);
    }

    void aLineThatEverRestoresItsDataMustStay()
    {
        for (const bool patches : {false, true})
            QCOMPARE(count(Why::AlreadyThere,
                           [&](MadeUpTrace& it, Word round) {
                               it.at(1).transfer(up, it.whole(0), ms, 7), it.reads(0, ms);
                               if (patches && round == 5)
                                   it.at(2).transfer(up, {0, true, 64, 64}, us, 8), it.reads(0, ms);
                           }),
                     patches ? 0 : 9);
    }

    void aClearedResultThatStaysEmptyIsNoRoundTrip()
    {
        for (const bool fromElsewhere : {false, true})
            QCOMPARE(count(Why::CameFromThere,
                           [&](MadeUpTrace& it, Word) {
                               it.at(1).transfer(up, it.whole(0), ms, 7);
                               it.trace->moves.back().host <<= fromElsewhere;
                               it.writes(0, ms), it.at(2).transfer(down, it.whole(0), ms, 7);
                           }),
                     fromElsewhere ? 0 : 9);
    }

    void copiesOfWhichOneIsWrittenCannotBeOne()
    {
        for (const Word written : {0, 1, 5})
            QCOMPARE(count(Why::InAnotherBuffer,
                           [&](MadeUpTrace& it, Word round) {
                               const auto copy = it.buffer(MiB);
                               it.transfer(up, it.whole(copy), ms, 7);
                               round == written ? it.writes(copy, ms) : it.reads(copy, ms);
                           }),
                     written ? 0 : 9);
    }

    void anotherLinesWrittenCopyHidesNoRepeat()
    {
        QCOMPARE(count(Why::InAnotherBuffer,
                       [](MadeUpTrace& it, Word round) {
                           const auto copy = it.buffer(MiB);
                           it.at(round == 1 ? 1 : 2).transfer(up, it.whole(copy), ms, 7), it.reads(copy, ms);
                           if (round == 10)
                               it.writes(2, ms);
                       }),
                 8);
    }

    void timesAndUserEventsNeedTheWaitsOfEveryQueue()
    {
        for (const auto function :
             {Function::clGetEventProfilingInfo, Function::clSetUserEventStatus, Function::clFlush})
            QCOMPARE(neededWaits([&](MadeUpTrace& it, Word) {
                         for (const Index queue : {0, 1})
                             it.on(0, queue).writes(queue, ms), it.finish();
                         it.call(function, us);
                     }),
                     function == Function::clFlush ? 0 : 20);
    }

    void rareEditsLeaveTheRepeatsBetweenThem()
    {
        // Of each five uploads, two in a row have every byte hashed.
        const auto repeatsWith = [](Word editEvery) {
            MadeUpTrace run;
            run.buffer(MiB);
            run.repeat(100, [&, round = Word{0}](MadeUpTrace& it) mutable {
                it.transfer(up, it.whole(0), ms, 7), it.reads(0, ms);
                it.trace->moves.back().hashes.whole = round % 5 < 2 ? 1 + round / editEvery : 0;
                ++round;
            });
            return dataFlowOf(*run.trace).needless;
        };
        QCOMPARE(repeatsWith(10).size(), 90U);
        QVERIFY(repeatsWith(10).front().besideEdits && !repeatsWith(100).front().besideEdits);
        QCOMPARE(repeatsWith(1).size(), 0U);
    }

    void aBufferThatWasOnlyReadBeforeItsUploadGetsNoCopy()
    {
        for (const bool isReadAfter : {false, true})
            QCOMPARE(count(Why::CameFromThere,
                           [&](MadeUpTrace& it, Word round) {
                               const auto staging = it.buffer(MiB);
                               it.reads(staging, ms), it.writes(0, ms), it.transfer(down, it.whole(0), ms, round);
                               it.transfer(up, it.whole(staging), ms, round);
                               it.reads(isReadAfter ? staging : 1, ms), it.release(staging, us);
                           }),
                     isReadAfter ? 10 : 0);
    }

    void editsToOneTableAreNotSaidOfAnother()
    {
        MadeUpTrace run;
        run.buffer(MiB), run.buffer(MiB);
        run.repeat(100, [&, round = Word{0}](MadeUpTrace& it) mutable {
            it.transfer(up, it.whole(0), ms, 7), it.trace->moves.back().hashes.whole = 1 + round++ / 10;
            it.transfer(up, it.whole(1), ms, 9), it.reads(0, ms), it.reads(1, ms);
        });
        const auto needless = dataFlowOf(*run.trace).needless;
        QCOMPARE(needless.size(), 90U + 99);
        for (const auto& one : needless)
            QCOMPARE(one.besideEdits, one.memory == 0);
    }

    void aRoundTripNeedsBothSidesUnchanged()
    {
        const auto trips = [](Index target, bool deviceChanges, Word hostChange) {
            return count(Why::CameFromThere, [&](MadeUpTrace& it, Word round) {
                it.writes(0, ms), it.transfer(down, it.whole(0), ms, round);
                if (deviceChanges)
                    it.writes(0, ms);
                it.transfer(up, it.whole(target), ms, round + hostChange), it.reads(target, ms);
            });
        };
        QCOMPARE(trips(0, false, 0), 10);
        QCOMPARE(trips(1, false, 0), 10);
        QCOMPARE(trips(0, true, 0), 0);
        QCOMPARE(trips(0, false, 100), 0);
    }

    void aRoundTripThatTheHostNeverSeesNeedsNoHashes()
    {
        const auto trips = [](Index target, const Step& between) {
            return count(Why::CameFromThere, [&](MadeUpTrace& it, Word round) {
                it.writes(0, ms), it.transfer(down, it.whole(0), ms, 0, false);
                between(it, round);
                it.transfer(up, it.whole(target), ms, 0, false);
            });
        };
        QCOMPARE(trips(0, [](auto& it, Word) { it.reads(0, ms); }), 10);
        QCOMPARE(trips(1, [](auto& it, Word) { it.reads(0, ms); }), 0);
        QCOMPARE(trips(0, [](auto& it, Word) { it.writes(0, ms); }), 0);
        QCOMPARE(trips(0, [](auto& it, Word) { it.finish(); }), 0);
        QCOMPARE(trips(0, [](auto& it, Word) { it.call(Function::clGetEventInfo, us); }), 0);
        QCOMPARE(trips(0, [](auto& it, Word) { it.launch(ms, 1, {.unknown = true}); }), 0);
    }

    void aBufferThatChangedUnseenIsNotBelieved()
    {
        for (const Word shown : {7, 8})
            QCOMPARE(count(Why::AlreadyThere,
                           [&](MadeUpTrace& it, Word round) {
                               it.transfer(up, it.whole(0), ms, 7), it.reads(0, ms);
                               if (round == 10)
                                   it.transfer(down, it.whole(0), ms, shown);
                           }),
                     shown == 7 ? 9 : 0);
    }

    void aFlagThatStaysClearIsNoRoundTrip()
    {
        const Range flag{0, true, 0, 4};
        QCOMPARE(count(Why::CameFromThere,
                       [&](auto& it, Word) {
                           it.transfer(up, flag, us, 7), it.writes(0, ms), it.transfer(down, flag, us, 7);
                       }),
                 0);
    }

    void aNewBufferRepeatsOnlyIfNoneOfThemIsWritten()
    {
        for (const bool written : {false, true})
            QCOMPARE(count(Why::InAnotherBuffer,
                           [&](MadeUpTrace& it, Word) {
                               const auto fresh = it.buffer(MiB);
                               it.transfer(up, it.whole(fresh), ms, 7);
                               written ? it.writes(fresh, ms) : it.reads(fresh, ms);
                               it.release(fresh, us);
                           }),
                     written ? 0 : 9);
    }

    void anUploadIsUnusedOnlyIfAllOfItIsLostUnread()
    {
        QCOMPARE(count(Why::NeverRead, [](auto& it, Word round) { it.transfer(up, it.whole(0), ms, round); }), 10);
        QCOMPARE(count(Why::NeverRead,
                       [](auto& it, Word round) { it.transfer(up, it.whole(0), ms, round), it.writes(0, ms); }),
                 0);
        QCOMPARE(count(Why::NeverRead,
                       [](auto& it, Word round) {
                           it.transfer(up, it.whole(0), ms, round), it.transfer(up, {0, true, 0, KiB}, ms, round + 50),
                               it.reads(0, ms);
                       }),
                 0);
    }

    void anUploadCanBeLostPieceByPiece()
    {
        for (const Bytes second : {MiB / 2, MiB / 2 - 1})
            QCOMPARE(count(Why::NeverRead,
                           [&](auto& it, Word round) {
                               it.transfer(up, it.whole(0), ms, round);
                               it.transfer(up, {0, true, 0, MiB / 2}, ms, round + 50);
                               it.transfer(up, {0, true, MiB / 2, second}, ms, round + 100);
                               it.reads(0, ms);
                           }),
                     second == MiB / 2 ? 10 : 0);
    }

    void aDownloadRepeatsOnlyWhileNothingMayHaveWrittenItsBuffer()
    {
        const auto repeats = [](const Step& between) {
            return count(Why::AlreadyOnHost,
                         [&](auto& it, Word round) { it.transfer(down, it.whole(0), ms, 7), between(it, round); });
        };
        QCOMPARE(repeats([](auto& it, Word) { it.reads(0, ms), it.writes(1, ms); }), 9);
        QCOMPARE(repeats([](auto& it, Word) { it.writes(0, ms); }), 0);
        QCOMPARE(repeats([](auto& it, Word) { it.transfer(down, {1, true, 0, 8}, ms, 9); }), 0); // into the same memory
        QCOMPARE(repeats([](auto& it, Word) { it.launch(ms, 1, {.unknown = true}); }), 0);
        QCOMPARE(repeats([](auto& it, Word round) { it.trace->moves.back().host += round * MiB; }), 0);
        QCOMPARE(repeats([](auto& it, Word round) { it.trace->moves.back().hashes.whole += round > 8; }), 0);
    }

    void aDownloadIsUnusedOnlyIfNoWaitCouldShowIt()
    {
        QCOMPARE(count(Why::NeverSeen,
                       [](auto& it, Word) { it.writes(0, ms), it.transfer(down, it.whole(0), ms, 0, false); }),
                 9);
        QCOMPARE(
            count(Why::NeverSeen,
                  [](auto& it, Word) { it.writes(0, ms), it.transfer(down, it.whole(0), ms, 0, false), it.finish(); }),
            0);
        QCOMPARE(count(Why::NeverSeen,
                       [](auto& it, Word) {
                           it.transfer(down, it.whole(0), ms, 0, false), it.transfer(up, it.whole(1), ms, 0, false);
                       }),
                 0);
    }
};

REGISTER_TEST(DataFlowTest)
#include "test_data_flow.moc"
