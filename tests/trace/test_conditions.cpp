// What a finding tells the user to keep, where the calls that it removes also order other work.
#include "support.h"

#include "trace/made_up_rounds.h"

using namespace clscope;
using namespace clscope::trace;

class ConditionsTest : public QObject, MadeUpRounds {
    Q_OBJECT

    static void sendWithoutWaiting(MadeUpTrace& it)
    {
        it.upload(MiB, 20 * us, Route::PinnedDirect, false);
        it.trace->moves.back().host = Word{1} << 40;
    }

private Q_SLOTS:
    void aDownloadThatGoesLeavesItsWait()
    {
        for (const bool guards : {false, true}) {
            const auto after = [&](const Step& rest) {
                return [&, rest](MadeUpTrace& it, Word round) {
                    if (guards)
                        sendWithoutWaiting(it);
                    it.writes(0, 100 * us), rest(it, round);
                };
            };
            QCOMPARE(says("round-trip", "The download also serves as 200 waits", after([](auto& it, Word round) {
                              it.transfer(down, it.whole(0), ms, round), it.transfer(up, it.whole(0), ms, round);
                          })),
                     guards);
            QCOMPARE(says("small-transfers", "199 waits for earlier commands, so leave a clFinish",
                          after([](auto& it, Word) { it.readScalar(); })),
                     guards);
        }
    }

    void piecesThatMayBeMadeFromADownloadAreGatheredAfterAWait()
    {
        for (const bool blocking : {false, true})
            QCOMPARE(says("small-transfers", "call clFinish before you gather",
                          [&](MadeUpTrace& it, Word) {
                              it.writes(0, 100 * us), it.transfer(down, it.whole(0), 20 * us, 0, blocking);
                              for (Bytes piece = 0; piece < 16; ++piece)
                                  it.transfer(up, {1, true, 256 * piece, 256}, 18 * us);
                          }),
                     !blocking);
    }

    void downloadsOfTilesThatAnotherQueueMakesWaitForThemAll()
    {
        enum class Order { ByFinish, ByEachWait, ByWaitLists };
        for (const auto order : {Order::ByFinish, Order::ByEachWait, Order::ByWaitLists}) {
            const auto profile = profileOf([&](MadeUpTrace& it, Word round) {
                std::vector<Index> tiles(16);
                std::ranges::generate(tiles, [&] { return it.on(0, 0).at(2).writes(0, us); });
                if (order == Order::ByFinish)
                    it.finish();
                for (Bytes tile = 0; tile < tiles.size(); ++tile) {
                    if (order == Order::ByEachWait)
                        it.waitFor(tiles[tile]);
                    const auto read = it.on(0, 1).at(1).transfer(down, {0, true, 256 * tile, 256}, 20 * us);
                    it.trace->moves.back().host += round * MiB + 256 * tile;
                    if (order == Order::ByWaitLists)
                        it.trace->awaited.emplace_back(read, tiles[tile]);
                }
            });
            const auto* finding = findBy(profile.findings, &Finding::code, "small-transfers");
            QCOMPARE(finding != nullptr, order != Order::ByEachWait);
            const auto code = finding ? finding->snippet : "";
            QCOMPARE(code.find("all of their wait lists") != std::string::npos, order == Order::ByWaitLists);
            QVERIFY(code.find("Barrier") == std::string::npos);
        }
    }

    void aCallbackIsToldNotToBlock()
    {
        for (const Index thread : {0, 1})
            QCOMPARE(says("small-transfers", "a call in one must not block",
                          [&](MadeUpTrace& it, Word) {
                              for (Bytes piece = 0; piece < 16; ++piece)
                                  it.on(thread, 0).transfer(up, {1, true, 256 * piece, 256}, 18 * us, 0, false);
                              it.trace->calledBack.push_back(it.reads(1, us));
                          }),
                     thread == 1);
    }

    void piecesThatAnotherQueueUsesOneByOneAreNoSeries()
    {
        for (const Index used : {0, 1})
            QCOMPARE(contains(habitsIn(profileOf([&](MadeUpTrace& it, Word) {
                                  it.on(0, 0).launch(us);
                                  for (Bytes piece = 0; piece < 16; ++piece)
                                      it.on(0, 0).transfer(up, {1, true, 256 * piece, 256}, 18 * us),
                                          it.on(0, 1).reads(used, us);
                              })),
                              "small-transfers"),
                     used == 0);
    }

    void aTripThatLeavesItsQueueBecomesAnOrderedCopy()
    {
        for (const Index queue : {0, 1})
            for (const bool outOfOrder : {false, true})
                QCOMPARE(says("round-trip", "Start the copy after the data is made",
                              [&](MadeUpTrace& it, Word round) {
                                  it.trace->queues[0].outOfOrder = outOfOrder;
                                  it.on(0, 0).writes(0, ms), it.transfer(down, it.whole(0), ms, round);
                                  it.on(0, queue).transfer(up, it.whole(1), ms, round), it.reads(1, ms);
                              }),
                         queue == 1 || outOfOrder);
    }

    void piecesStayApartWhereOtherCommandsComeBetween()
    {
        const auto merges = [&](const std::function<void(MadeUpTrace&, const Range&)>& beside) {
            return contains(habitsIn(profileOf([&, data = Word{0}](MadeUpTrace& it, Word) mutable {
                                for (Bytes at = 0; at < 8 * KiB; at += KiB) {
                                    const Range piece{0, true, at, KiB};
                                    beside(it.at(2), piece);
                                    it.on(0, 0).at(1).transfer(up, piece, 20 * us, ++data, false);
                                }
                                it.reads(0, 20 * us), it.finish();
                            })),
                            "small-transfers");
        };
        QVERIFY(merges([](auto&, auto&) {}));
        for (const auto direction : {up, down})
            QVERIFY(
                !merges([=](MadeUpTrace& it, const Range& piece) { it.on(0, 1).transfer(direction, piece, 20 * us); }));
        QVERIFY(!merges([](MadeUpTrace& it, const Range& piece) {
            if (piece.offset == 0) // the pieces are to come from this
                it.transfer(down, it.whole(1), 20 * us, 0, false);
        }));
        QVERIFY(!merges([](MadeUpTrace& it, const Range&) {
            it.enqueue({.kind = WorkKind::Other, .function = Function::clEnqueueNativeKernel}, us);
            it.trace->commands.back().data = touchesAnything;
        }));
    }

    void piecesMergeOnlyBetweenOtherCommandsOnTheirBuffer()
    {
        const Step nothing = [](auto&, Word) {};
        const std::pair<Direction, Step> cases[]{
            {up, nothing},
            {down, nothing},
            {up, [](auto& it, Word data) { it.on(0, 1).transfer(up, {0, true, 7 * KiB, 4}, 20 * us, data); }},
            {up, [](auto& it, Word) { it.transfer(down, {0, true, 7 * KiB, 4}, 20 * us); }},
            {down, [](auto& it, Word data) { it.transfer(up, {0, true, 8 * KiB, 4}, 20 * us, data); }},
            {down, [](auto& it, Word) { it.writes(0, 20 * us); }}};
        for (const auto& one : cases)
            QCOMPARE(says("small-transfers", "Merge no pieces across another command",
                          [&, data = Word{0}](MadeUpTrace& it, Word) mutable {
                              for (Bytes at = 0; at < 16 * KiB; at += KiB) {
                                  it.on(0, 0).at(1).transfer(one.first, {0, true, at, KiB}, 20 * us, ++data);
                                  if (at == 7 * KiB)
                                      one.second(it.at(2), ++data);
                              }
                              it.writes(0, 20 * us);
                          }),
                     &one >= &cases[2]);
    }

    void readsThatGoThroughAnArrayAreToldToMoveItWhole()
    {
        for (const Bytes stride : {0, 8})
            QCOMPARE(says("small-transfers", "Where the host goes through an array",
                          [&](MadeUpTrace& it, Word round) {
                              const Range element{0, true, stride * round, 8};
                              if (round == 1)
                                  it.writes(0, 20 * us);
                              it.at(1).transfer(down, element, 20 * us, round);
                              it.at(2).transfer(up, element, 20 * us, 1000 + round);
                          }),
                     stride > 0);
    }

    void anArrayThatNoKernelWroteIsMovedWholeToo()
    {
        QVERIFY(says("small-transfers", "download it once", [](MadeUpTrace& it, Word round) {
            const Range element{0, true, 4 * round, 4};
            it.at(1).transfer(down, element, 20 * us, round), it.at(2).transfer(up, element, 20 * us, 1000 + round);
        }));
    }

    void oneReleaseDoesNotPileUp()
    {
        for (const Word from : {1, 199})
            QCOMPARE(says("finish-per-launch", "they can pile up",
                          [&](MadeUpTrace& it, Word round) {
                              it.writes(0, 10 * us), it.finish();
                              if (round >= from)
                                  it.release(it.buffer(KiB), 0);
                          }),
                     from == 1);
    }

    void downloadsThatBlockMayEachChooseTheNext()
    {
        for (const bool blocking : {false, true})
            QCOMPARE(says("small-transfers", "If one piece decides which comes next",
                          [&](MadeUpTrace& it, Word round) {
                              for (Bytes at = 0; at < 16 * KiB; at += KiB) {
                                  it.transfer(down, {0, true, at, 8}, 20 * us, 0, blocking);
                                  it.trace->moves.back().host += round * MiB + at;
                              }
                              it.finish(), it.writes(0, 20 * us);
                          }),
                     blocking);
    }

    void kernelsOfTwoRoundsAreFusedAcrossTheLoopsEnd()
    {
        for (const auto& [order, wraps] :
             {std::pair{std::array<Index, 3>{0, 1, 2}, false}, {{2, 0, 1}, false}, {{0, 2, 1}, true}}) {
            MadeUpTrace run;
            run.trace->kernels = {{"source"}, {"relax"}, {.name = "blur", .cooperates = true}};
            run.repeat(2000, [kernels = order](MadeUpTrace& it) {
                for (const auto kernel : kernels)
                    it.at(1 + kernel).launch(us, 32, {}, kernel), it.finish();
            });
            const auto profile = run.profile(curves);
            const auto* finding = findBy(profile.findings, &Finding::title, "Several short kernels run over one range");
            QVERIFY(finding);
            VERIFY_CONTAINS(finding->text, wraps ? "are relax and source" : "are source and relax");
            QCOMPARE(finding->fix.find("end of one round") != std::string::npos, wraps);
            QCOMPARE(finding->snippet.find("one runs alone") != std::string::npos, wraps);
        }
    }

    void theWaitThatFreesAnUploadsMemoryIsToldFromTheNeedlessOne()
    {
        const auto profile = profileOf([](MadeUpTrace& it, Word) {
            sendWithoutWaiting(it.at(1));
            it.launch(30 * us), it.at(2).finish();
            it.at(1).launch(30 * us), it.at(3).finish();
        });
        const auto& finding = findingIn(profile, "finish-per-launch");
        QCOMPARE(finding.where, "app.cpp:43");
        VERIFY_NEAR(finding.saving->seconds, 199 * 12e-6);
        VERIFY_CONTAINS(finding.fix, "waits that are needed, such as one at app.cpp:42");
        VERIFY_CONTAINS(finding.snippet, "keep the waits of other lines");
    }

    void waitsOfOneLineThatFreeAnUploadsMemoryAreToldToStay()
    {
        const auto profile = profileOf([](MadeUpTrace& it, Word) {
            sendWithoutWaiting(it.at(1));
            for (int step = 0; step < 4; ++step)
                it.at(2).launch(30 * us), it.at(3).finish();
        });
        VERIFY_CONTAINS(findingIn(profile, "finish-per-launch").fix, "lets it reuse the memory of a transfer");
    }

    void aDownloadCannotGoWhileItsDataIsUploadedAgain()
    {
        for (const bool uploads : {false, true})
            QCOMPARE(says("unused-transfer", "Leave those out first",
                          [&](MadeUpTrace& it, Word round) {
                              if (uploads || round == 1) {
                                  it.at(2).transfer(up, it.whole(0), ms, 7);
                                  it.trace->moves.back().host += GiB;
                              }
                              it.at(1).transfer(down, it.whole(0), ms, 7);
                          }),
                     uploads);
    }

    void onlyTheSmallestReadsAreCalledOneValue()
    {
        const auto textFor = [&](Bytes size) {
            const auto step = [&](MadeUpTrace& it, Word) {
                it.writes(0, us), it.transfer(down, {0, true, 0, size}, ms);
            };
            return findingIn(profileOf(step), "small-transfers").text;
        };
        VERIFY_CONTAINS(textFor(4), "to bring back one value,");
        VERIFY_CONTAINS(textFor(36), "to bring back a value or a few,");
    }

    void equalBytesFromOtherMemoryMayBeChance()
    {
        for (const bool elsewhere : {false, true})
            QCOMPARE(says("round-trip", "equal only by chance",
                          [&](MadeUpTrace& it, Word round) {
                              it.writes(0, ms), it.transfer(down, it.whole(0), ms, round);
                              it.transfer(up, it.whole(1), ms, round);
                              it.trace->moves.back().host <<= elsewhere;
                              it.reads(1, ms);
                          }),
                     elsewhere);
    }

    void theEventsOfACommandThatGoesKeepOtherQueuesInOrder()
    {
        for (const Index queue : {0, 1})
            for (const bool isAwaited : {false, true})
                QCOMPARE(says("repeated-upload", "a barrier with the same wait list",
                              [&](MadeUpTrace& it, Word) {
                                  const auto before = it.on(0, queue).writes(1, ms);
                                  const auto upload = it.on(0, 0).transfer(up, it.whole(0), ms, 7);
                                  const auto after = it.on(0, queue).reads(0, ms);
                                  it.trace->awaited.push_back(isAwaited ? std::pair(after, upload)
                                                                        : std::pair(upload, before));
                              }),
                         queue == 1);
    }

    void aWaitForATransferThatGoesMattersUnlessThatBlocked()
    {
        for (const bool blocking : {false, true})
            QCOMPARE(says("repeated-upload", "a barrier with the same wait list",
                          [&](MadeUpTrace& it, Word) {
                              const auto upload = it.transfer(up, it.whole(0), ms, 7, blocking);
                              it.reads(0, ms), it.waitFor(upload);
                          }),
                     !blocking);
    }

    void aCommandThatGoesTakesItsCallbackAlong()
    {
        for (const bool ofTheUpload : {false, true})
            QCOMPARE(says("repeated-upload", "run a callback",
                          [&](MadeUpTrace& it, Word) {
                              const auto upload = it.transfer(up, it.whole(0), ms, 7);
                              const auto launch = it.reads(0, ms);
                              it.trace->calledBack.push_back(ofTheUpload ? upload : launch);
                          }),
                     ofTheUpload);
    }

    void aWaitMayBeThereForACallback()
    {
        for (const bool callsBack : {false, true})
            QCOMPARE(says("finish-per-launch", "have callbacks",
                          [&](MadeUpTrace& it, Word) {
                              if (const auto launch = it.launch(30 * us); callsBack)
                                  it.trace->calledBack.push_back(launch);
                              it.finish();
                          }),
                     callsBack);
    }

    void launchesBetweenWhichTheHostMayUseTheirMemoryAreNoSeries()
    {
        for (const auto look : {Function::clSetEventCallback, Function::clGetEventInfo})
            for (const bool shared : {false, true})
                QCOMPARE(contains(habitsIn(profileOf([&](MadeUpTrace& it, Word) {
                                      for (int step = 0; step < 20; ++step)
                                          it.launch(5 * us, 32, {.reachesHost = shared}), it.call(look, 0);
                                  })),
                                  "tiny-kernels"),
                         !shared);
    }

    void aLinesLastWaitIsCountedAmongThoseThatStay()
    {
        MadeUpTrace run;
        run.buffer(MiB);
        for (int step = 1; step <= 400; ++step) {
            run.on(0, 0).writes(0, 30 * us), run.finish();
            if (step % 20 == 0)
                run.on(0, 1).transfer(down, run.whole(0), 20 * us);
        }
        VERIFY_CONTAINS(findingIn(run.profile(curves), "finish-per-launch").fix, "In this run, 20 waits did");
    }

    void oneMapCannotCoverSeveralAllocations()
    {
        for (const auto route : {Route::Svm, Route::SvmMapped})
            QCOMPARE(says("small-transfers", "a map covers only one allocation",
                          [&](MadeUpTrace& it, Word) {
                              for (int piece = 0; piece < 8; ++piece)
                                  it.transfer(up, {0, false, 0, KiB}, 20 * us, 0, true, route);
                              it.reads(0, 20 * us);
                          }),
                     route == Route::SvmMapped);
    }

    void anImageNeedsOtherCalls()
    {
        for (const bool image : {false, true}) {
            MadeUpTrace run;
            run.buffer(MiB);
            run.repeat(10, [](auto& it) { it.transfer(up, it.whole(0), ms, 7), it.reads(0, ms); });
            run.trace->works[0].image = image;
            QCOMPARE(findingIn(run.profile(), "repeated-upload").fix.ends_with("clEnqueueWriteImage."), image);
        }
    }

    void anUnreadBufferThatIsMadeFromTheHostLosesItsFlag()
    {
        MadeUpTrace run;
        run.repeat(10, [](auto& it) {
            const auto made = it.buffer(MiB, ms);
            it.trace->memories[made].copiesHost = true;
            it.launch(ms), it.release(made, us);
        });
        VERIFY_CONTAINS(findingIn(run.profile(), "unused-transfer").fix, "CL_MEM_COPY_HOST_PTR: leave out that flag");
    }

    void overlappingNeedsQueuesThatAreInOrder()
    {
        for (const bool outOfOrder : {false, true})
            QCOMPARE(says("no-overlap", "this program's is out of order",
                          [&](MadeUpTrace& it, Word) {
                              it.trace->queues[0].outOfOrder = outOfOrder;
                              it.transfer(up, it.whole(0), 400 * us), it.writes(0, 300 * us), it.finish();
                          }),
                     outOfOrder);
    }
};

REGISTER_TEST(ConditionsTest)
#include "test_conditions.moc"
