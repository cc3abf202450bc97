// A finding's code must agree with its words, for people paste it without reading them.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class SnippetsTest : public QObject {
    Q_OBJECT

    /// 200 rounds, over two buffers.
    static Finding findingOf(const char* code, const std::function<void(MadeUpTrace&, Word round)>& step)
    {
        MadeUpTrace run;
        run.at(3).buffer(MiB), run.buffer(MiB);
        run.at(1).repeat(200, [&, round = Word{0}](auto& it) mutable { step(it, ++round); });
        return findingIn(run.profile(madeUpCurves()), code);
    }

    static bool has(const std::string& text, const char* words) { return text.find(words) != std::string::npos; }

private Q_SLOTS:
    void dataThatGoesToAnotherPlaceIsCopiedThere()
    {
        for (const Range target :
             {Range{0, true, 0, 64 * KiB}, {0, true, 64 * KiB, 64 * KiB}, {1, true, 0, 64 * KiB}}) {
            const auto finding = findingOf("round-trip", [&](MadeUpTrace& it, Word round) {
                it.writes(0, ms), it.transfer(Direction::Download, {0, true, 0, 64 * KiB}, ms, round);
                it.transfer(Direction::Upload, target, ms, round), it.reads(target.memory, ms);
            });
            QCOMPARE(has(finding.snippet, "clEnqueueCopyBuffer"), target.memory + target.offset > 0);
            QCOMPARE(has(finding.fix, "cannot just be left out"), target.memory + target.offset > 0);
        }
    }

    void aCopyInSharedMemoryIsNoQuickerThanTheUpload()
    {
        for (const bool shares : {false, true}) {
            const auto finding = findingOf("round-trip", [&](MadeUpTrace& it, Word round) {
                it.trace->devices[0].sharesHostMemory = shares;
                it.writes(0, ms), it.transfer(Direction::Download, it.whole(0), 3 * ms, round);
                it.transfer(Direction::Upload, it.whole(1), 2 * ms, round), it.reads(1, ms);
            });
            QCOMPARE(std::lround(finding.saving->low / 200e-3), shares ? 0 : 2);
            QCOMPARE(std::lround(finding.saving->seconds / 200e-3), 5);
            QCOMPARE(has(finding.fix, "a copy takes as long as the upload"), shares);
        }
    }

    void halvesOfOneBufferCannotBeSwapped()
    {
        const auto finding = findingOf("round-trip", [&](MadeUpTrace& it, Word round) {
            it.trace->devices[0].sharesHostMemory = true;
            it.writes(0, ms), it.transfer(Direction::Download, {0, true, MiB / 2, MiB / 2}, 3 * ms, round);
            it.transfer(Direction::Upload, {0, true, 0, MiB / 2}, 2 * ms, round), it.reads(0, ms);
        });
        QCOMPARE(std::lround(finding.saving->seconds / 200e-3), 3);
        QCOMPARE(std::lround(finding.saving->high / 200e-3), 5);
        VERIFY_CONTAINS(finding.fix, "not two whole buffers");
    }

    void aCopyOnAnotherQueueWaitsForItsSource()
    {
        for (const Index queue : {0, 1}) {
            const auto finding = findingOf("round-trip", [&](MadeUpTrace& it, Word round) {
                it.on(0, 0).writes(0, ms), it.transfer(Direction::Download, it.whole(0), ms, round);
                it.on(0, queue).transfer(Direction::Upload, it.whole(1), ms, round), it.reads(1, ms);
            });
            QCOMPARE(has(finding.snippet, "before the copy, call clFinish on the download's queue"), queue == 1);
            VERIFY_CONTAINS(finding.fix, "such as a last download, must follow it there");
        }
    }

    void rowsThatAreNotAlwaysWholeAreCheckedAsTheyCome()
    {
        for (const bool skips : {false, true}) {
            const auto finding = findingOf("small-transfers", [&](MadeUpTrace& it, Word round) {
                for (Bytes row = 0; row < 16; ++row)
                    if (!skips || round != 23 || row != 7)
                        it.transfer(Direction::Upload, {0, true, 512 * row, 256}, 18 * us);
                it.writes(0, 100 * us), it.finish();
            });
            VERIFY_CONTAINS(finding.snippet, "rectangle with no row missing");
            QCOMPARE(has(finding.snippet, "the pieces do not always lie so"), skips);
        }
    }

    void aValueThatSeldomServesAsAWaitIsNotReplacedByOneEachTime()
    {
        const auto finding = findingOf("small-transfers", [&](MadeUpTrace& it, Word round) {
            if (round % 50 == 0)
                it.at(2).transfer(Direction::Download, it.whole(1), us, 0, false);
            it.at(1).writes(0, 10 * us), it.readScalar();
        });
        VERIFY_CONTAINS(finding.fix, "3 waits for earlier commands");
        VERIFY_CONTAINS(finding.snippet, "if (wait_is_needed) clFinish(queue);");
    }

    void aKernelThatIsSlowOnlyOnceSaysSo()
    {
        for (const Time once : {ms, 900 * ms})
            QCOMPARE(
                has(findingOf("slow-kernel", [&](MadeUpTrace& it, Word round) { it.launch(round == 9 ? once : ms); })
                        .text,
                    "One launch alone takes 900 ms, and a typical one"),
                once > ms);
    }

    void aSourceThatIsReleasedMustLastUntilTheCopy()
    {
        const auto finding = findingOf("round-trip", [&](MadeUpTrace& it, Word round) {
            const auto result = it.buffer(MiB);
            it.writes(result, ms), it.transfer(Direction::Download, it.whole(result), ms, round);
            it.release(result, us), it.transfer(Direction::Upload, it.whole(0), ms, round), it.reads(0, ms);
        });
        VERIFY_CONTAINS(finding.fix, "Keep it until the copy has been enqueued");
        VERIFY_CONTAINS(finding.snippet, "release the source only after");
    }

    void piecesAreGatheredBeforeAnUploadAndScatteredAfterADownload()
    {
        for (const auto direction : {Direction::Upload, Direction::Download})
            for (const Bytes pitch : {256, 512}) {
                const auto code = findingOf("small-transfers", [&](MadeUpTrace& it, Word) {
                                      for (Bytes row = 16; row-- > 0;)
                                          it.transfer(direction, {0, true, pitch * row, 256}, 18 * us);
                                      it.writes(0, 100 * us), it.finish();
                                  }).snippet;
                const auto transfer = code.find(direction == Direction::Upload ? "clEnqueueWrite" : "clEnqueueRead");
                QVERIFY(transfer != std::string::npos);
                QCOMPARE(code.find("memcpy") < transfer, direction == Direction::Upload);
                QCOMPARE(has(code, "BufferRect"), pitch == 512);
                VERIFY_CONTAINS(code, "offset - first");
            }
    }

    void pythonMovesAPieceInTheOrderOfItsMemory()
    {
        const Sandbox home;
        std::string script = "import numpy\noffset = first = 0\nblock = numpy.zeros(48, numpy.uint8)\n"
                             "piece = sent = numpy.arange(6.).reshape(2, 3).T\n";
        for (const auto direction : {Direction::Upload, Direction::Download}) {
            MadeUpTrace run;
            run.buffer(MiB);
            run.repeat(200, [&](MadeUpTrace& it) {
                for (Bytes at = 0; at < 16 * 48; at += 48)
                    it.transfer(direction, {0, true, at, 48}, 18 * us);
                it.writes(0, 100 * us), it.finish();
            });
            auto& stacks = run.trace->stacks;
            run.trace->callStacks.resize(run.trace->calls.size(),
                                         stacks.push(0, stacks.addFrame({"/src/app.py", 41, "main", pythonModule})));
            for (const auto& line : split(findingIn(run.profile(madeUpCurves()), "small-transfers").snippet, '\n'))
                script += has(line, "flat") ? line + '\n' : "";
            script += "assert block.tobytes() == sent.tobytes('A') and (piece == sent).all()\npiece = "
                      "numpy.zeros_like(sent)\n";
        }
        QCOMPARE(Shell(home, "/usr/bin/python3 -c " + shellQuoted(script)).status, 0);
    }

    void aTransferThatAlsoWaitsLeavesAWait()
    {
        for (const bool guards : {false, true}) {
            const auto finding = findingOf("repeated-upload", [&](MadeUpTrace& it, Word) {
                if (guards)
                    it.readScalar(false);
                it.transfer(Direction::Upload, it.whole(0), ms, 7), it.reads(0, ms);
            });
            QCOMPARE(has(finding.snippet, "clFinish"), guards);
        }
    }

    void aTransferWhoseEventOrdersAnotherQueueLeavesABarrier()
    {
        for (const Index queue : {0, 1}) {
            const auto finding = findingOf("repeated-upload", [&](MadeUpTrace& it, Word) {
                const auto upload = it.on(0, 0).transfer(Direction::Upload, it.whole(0), ms, 7);
                it.trace->awaited.emplace_back(it.on(0, queue).reads(0, ms), upload);
            });
            QCOMPARE(has(finding.snippet, "clEnqueueBarrierWithWaitList"), queue == 1);
        }
    }

    void aLineThatAlsoSendsNewDataGetsAFlagForEachPlace()
    {
        const auto finding = findingOf("repeated-upload", [](MadeUpTrace& it, Word round) {
            it.transfer(Direction::Upload, it.whole(0), ms, 7),
                it.transfer(Direction::Upload, it.whole(1), ms, 100 + round);
            it.reads(0, ms), it.reads(1, ms);
        });
        VERIFY_CONTAINS(finding.snippet, "changed[place]");
    }

    void aDownloadThatAlsoFeedsAnotherUploadStays()
    {
        const auto finding = findingOf("round-trip", [](MadeUpTrace& it, Word round) {
            it.writes(0, ms), it.transfer(Direction::Download, it.whole(0), 3 * ms, round);
            it.transfer(Direction::Upload, it.whole(0), 2 * ms, round), it.writes(0, ms);
            it.at(2).transfer(Direction::Upload, it.whole(1), ms, round), it.at(1).reads(1, ms);
        });
        VERIFY_CONTAINS(finding.fix, "Keep 200 downloads");
        QCOMPARE(std::lround(finding.saving->high / 200e-3), 2);
    }

    void arraysThatAreFilledInTurnAreEachOneBlock()
    {
        const auto finding = findingOf("small-transfers", [](MadeUpTrace& it, Word) {
            for (Bytes piece = 0; piece < 32; ++piece)
                it.transfer(Direction::Upload, {static_cast<Index>(piece % 2), true, piece / 2 * 256, 256}, 18 * us);
            it.reads(0, 20 * us), it.reads(1, 20 * us);
        });
        VERIFY_CONTAINS(finding.text, "come 32 in a row");
        VERIFY_CONTAINS(finding.fix, "They form up to 2 stretches");
    }

    void elementsThatAreEachReadOnANewQueueAreOneBlock()
    {
        const auto finding = findingOf("small-transfers", [](MadeUpTrace& it, Word round) {
            it.on(0, 0).writes(0, 20 * us), it.finish();
            for (Index element = 0; element < 8; ++element)
                it.on(0, 8 * round + element).transfer(Direction::Download, {0, true, Bytes{4} * element, 4}, 18 * us);
        });
        QCOMPARE(finding.title, "One block moves in many small transfers");
        VERIFY_CONTAINS(finding.text, "come 8 in a row");
    }

    void aReadThatMaySteerTheProgramIsNotAmongAllFixes()
    {
        const auto profile = MadeUpTrace().repeat(200, [](auto& it) { it.launch(20 * us), it.readScalar(); }).profile();
        VERIFY_CONTAINS(findingIn(profile, "small-transfers").snippet, "only where the host decides nothing");
        QVERIFY(savingOf(profile, "small-transfers") > 0);
        QCOMPARE(profile.withAllFixes.seconds, profile.untracedSeconds);
    }

    void buffersThatAreInUseTogetherComeFromAPool()
    {
        for (const bool overlaps : {false, true}) {
            const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word) {
                const auto fresh = it.buffer(MiB, ms);
                it.writes(fresh, 20 * us), it.release(fresh - overlaps, ms);
            });
            QCOMPARE(has(finding.snippet, "pool["), overlaps);
        }
    }

    void aLineThatMakesOtherBuffersTooKeepsThemApart()
    {
        for (const bool wrapsHostMemory : {false, true}) {
            const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word) {
                const auto [scratch, other] = std::pair(it.buffer(MiB, ms), it.buffer(MiB, ms));
                it.trace->memories[other].needsNoCommand = wrapsHostMemory;
                it.writes(scratch, 20 * us), it.writes(other, 20 * us), it.release(scratch, ms);
                if (wrapsHostMemory)
                    it.release(other, ms);
            });
            VERIFY_CONTAINS(finding.snippet, "pool[");
            VERIFY_CONTAINS(finding.snippet, "any others that pass the line");
            VERIFY_CONTAINS(finding.snippet, "without a host pointer");
            QCOMPARE(has(finding.fix, "CL_MEM_USE_HOST_PTR"), wrapsHostMemory);
        }
    }

    void aTableIsNotKeptInPlaceOfItsLinesOtherData()
    {
        for (const bool sendsMore : {false, true}) {
            const auto finding = findingOf("repeated-upload", [&](MadeUpTrace& it, Word round) {
                for (const Word data : sendsMore ? std::vector<Word>{7, 100 + round} : std::vector<Word>{7}) {
                    const auto fresh = it.at(2).buffer(MiB);
                    it.at(1).transfer(Direction::Upload, it.whole(fresh), ms, data);
                    it.reads(fresh, ms), it.release(fresh, us);
                }
            });
            QCOMPARE(has(finding.snippet, "kept[which]"), sendsMore);
            QCOMPARE(has(finding.fix, "Leave the line's other calls as they are"), sendsMore);
        }
    }

    void aLineThatMakesSeveralKernelsKeepsEachByItsName()
    {
        for (const bool makesAnother : {false, true}) {
            const auto finding = findingOf("kernel-churn", [&](MadeUpTrace& it, Word round) {
                it.trace->kernels.resize(2, {"sum"});
                if (round == 1 && makesAnother)
                    it.call(Function::clCreateKernel, ms, 1);
                it.on(round > 100 && makesAnother, 0).call(Function::clCreateKernel, ms, 0);
                it.launch(20 * us), it.call(Function::clReleaseKernel, us, 0);
            });
            QCOMPARE(has(finding.snippet, "kernels[which]"), makesAnother);
            QCOMPARE(has(finding.snippet, "for each thread"), makesAnother);
        }
    }

    void aHelperThatReadsTwoValuesInARowStillStopsTheQueue()
    {
        const auto finding = findingOf(
            "small-transfers", [](MadeUpTrace& it, Word) { it.launch(20 * us), it.readScalar(), it.readScalar(); });
        QCOMPARE(finding.count, 400U);
    }

    void aBufferIsNotPooledBeforeItsSubBuffersAreGone()
    {
        for (const bool isOutlived : {false, true}) {
            const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word) {
                const auto parent = it.buffer(MiB, ms);
                it.trace->memories[parent].outlivesItsHandle = isOutlived;
                it.writes(parent, 20 * us), it.release(parent, ms);
            });
            QCOMPARE(has(finding.fix, "Sub-buffers"), isOutlived);
            QCOMPARE(has(finding.snippet, "sub-buffers"), isOutlived);
        }
    }

    void imagesAreNotTakenFromAPoolOfBuffers()
    {
        const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word) {
            const auto image = it.buffer(MiB, ms);
            it.trace->calls.back().function = static_cast<Index>(Function::clCreateImage);
            it.writes(image, 20 * us), it.release(image, ms);
        });
        QVERIFY(has(finding.snippet, "cl_mem image") && !has(finding.snippet, "clCreateBuffer"));
    }

    void svmIsNotTakenFromAPoolOfBuffers()
    {
        const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word) {
            const auto data = it.buffer(MiB, ms);
            it.trace->memories[data].byAddress = true;
            it.writes(data, 20 * us), it.finish(), it.release(data, ms);
        });
        QVERIFY(has(finding.fix, "SVM") && has(finding.snippet, "void* data") && !has(finding.snippet, "Buffer"));
    }

    void piecesThatGoStillOweTheirCallbacks()
    {
        for (const bool callsBack : {false, true}) {
            const auto finding = findingOf("small-transfers", [&](MadeUpTrace& it, Word) {
                for (Bytes at = 0; at < 4 * KiB; at += 256)
                    if (const auto piece = it.transfer(Direction::Upload, {0, true, at, 256}, 18 * us); callsBack)
                        it.trace->calledBack.push_back(piece);
                it.reads(0, 100 * us), it.finish();
            });
            QCOMPARE(has(finding.snippet, "callback"), callsBack);
        }
    }

    void aTransferThatStaysKeepsItsWaitList()
    {
        for (const bool chains : {false, true}) {
            const auto finding = findingOf("repeated-upload", [&](MadeUpTrace& it, Word) {
                const auto kernel = it.at(2).reads(0, ms);
                const auto upload = it.at(1).transfer(Direction::Upload, it.whole(0), ms, 7);
                if (chains)
                    it.trace->awaited.emplace_back(upload, kernel);
            });
            QCOMPARE(has(finding.snippet, "keeps the wait list"), chains);
        }
    }

    void theLastFramesOfAnOverlappedLoopAreWaitedFor()
    {
        const auto finding = findingOf("no-overlap", [](MadeUpTrace& it, Word) {
            it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(300 * us);
        });
        VERIFY_CONTAINS(finding.snippet, "after the loop");
        VERIFY_CONTAINS(finding.fix, "After the loop");
    }

    void aPoolOnACpuMayMoveTheBuffersToWorsePlaces()
    {
        for (const bool isCpu : {false, true}) {
            const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word) {
                it.trace->devices[0].isCpu = isCpu;
                const auto scratch = it.buffer(MiB, 50 * us);
                it.writes(scratch, 20 * us), it.finish(), it.release(scratch, 50 * us);
            });
            QCOMPARE(has(finding.fix, "compare afterwards"), isCpu);
        }
    }

    void aPoolThatThreadsWouldShareNeedsALock()
    {
        for (const Index threads : {1, 2}) {
            const auto finding = findingOf("buffer-churn", [&](MadeUpTrace& it, Word round) {
                const auto fresh = it.on(round > 100 ? threads - 1 : 0, 0).buffer(MiB, ms);
                it.writes(fresh, 20 * us), it.release(fresh, ms);
            });
            QCOMPARE(has(finding.snippet, "under a lock"), threads == 2);
            QCOMPARE(has(finding.fix, "Several threads"), threads == 2);
        }
    }

    void theCallerWhoseWaitsMustStayIsNamed()
    {
        MadeUpTrace run;
        auto& stacks = run.trace->stacks;
        const auto through = [&](std::uint32_t line) {
            const auto caller = stacks.push(0, stacks.addFrame({"/src/app.cpp", line, "main", "/src/app"}));
            run.trace->sites[1].callers[stacks.top(caller).label()] = 1;
            return stacks.push(caller, stacks.addFrame({"/src/app.cpp", 41, "launch", "/src/app"}));
        };
        run.repeat(400, [&, step = 0](MadeUpTrace& it) mutable {
            const bool delivers = ++step % 4 == 0;
            if (delivers)
                it.readScalar(false);
            it.launch(30 * us), it.finish();
            it.trace->callStacks.resize(it.trace->calls.size(), through(delivers ? 11 : 8));
        });
        const auto finding = findingIn(run.profile(madeUpCurves()), "finish-per-launch");
        VERIFY_CONTAINS(finding.fix, "Those all come from app.cpp:11.");
        VERIFY_CONTAINS(finding.text, "These reach app.cpp:41 from app.cpp:8 (300 calls).");
        QVERIFY(finding.snippet.starts_with("if (wait_is_needed)"));
    }
};

REGISTER_TEST(SnippetsTest)
#include "test_snippets.moc"
