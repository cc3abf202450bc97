// A stored trace opens whole, and a cut or damaged one gives what is whole or a clear error.
#include "support.h"

#include "model/errors.h"
#include "trace/flow/data_flow.h"
#include "trace/read/anonymous.h"
#include "trace/read/block_writer.h"
#include "trace/read/device_clock.h"
#include "trace/read/late_notes.h"
#include "trace/read/layouts.h"
#include "trace/request/request.h"
#include "trace/start/open_trace.h"
#include "trace/trace_exercise.h"

#include <fstream>
#include <random>

using namespace clscope;
using namespace clscope::trace;

class TraceFileTest : public QObject {
    Q_OBJECT

    Sandbox home;
    const std::string stored = readFile(SOURCE_DIR "/tests/data/trace-version-1.cltrace", MiB);

    TracePtr opened(const std::string& bytes)
    {
        std::ofstream(home / "t.cltrace") << bytes;
        return exercise(home / "t.cltrace");
    }

    std::string refusalOf(const std::string& bytes)
    try {
        opened(bytes);
        return "it was read";
    } catch (const InputError& error) {
        return error.what();
    }

    /// One thread's: a query at 1,000 ns that takes 50, these records, and a query at 2,100 ns.
    static std::string fileWith(const std::vector<Repeat>& repeats)
    {
        BlockWriter out;
        out.words.resize(page / sizeof(Word));
        out.begin({});
        out.note(NoteKind::Functions, {}, "clGetDeviceInfo:oi");
        out.words.resize(endOfReserve / sizeof(Word));
        out.begin({.process = 1});
        const auto query = [&](Word start) {
            std::ranges::copy(std::array{std::bit_cast<Word>(RecordHead{.words = 5}), start, Word{51}}, out.room(5));
        };
        query(1000);
        for (const auto& repeat : repeats)
            publish(*out.room(1), repeat);
        query(2100);
        FileHead head{.version = formatVersion, .next = out.bytes().size()};
        fileMagic.copy(head.magic, sizeof head.magic);
        std::memcpy(out.words.data(), &head, sizeof head);
        return std::string(out.bytes());
    }

private Q_SLOTS:
    void versionOneOpensWhole()
    {
        const auto trace = opened(stored);
        QCOMPARE(trace->status, TraceStatus::Complete);
        QCOMPARE(trace->processes.size(), 2U);
        QCOMPARE(trace->calls.size(), 57U);
        QCOMPARE(trace->builds.at(0).options, "-cl-kernel-arg-info");
        const auto summary = summarise(*trace, {}, Grouping::BySite);
        QCOMPARE(summary.transfers.size(), 10U); // with the download that a map for writing makes
        QCOMPARE(trace->sites[summary.kernels.at(0).site].file, "./scenes.cpp");
    }

    void versionTwoOpensWholeAndPassesOverWhatItDoesNotKnow()
    {
        const auto bytes = readFile(SOURCE_DIR "/tests/data/trace-version-2.cltrace", MiB);
        const auto roundTrips = [](const TracePtr& trace) {
            return std::ranges::count(dataFlowOf(*trace).needless, Needless::Why::CameFromThere, &Needless::why);
        };
        const auto whole = opened(bytes);
        QCOMPARE(whole->status, TraceStatus::Complete);
        QCOMPARE(roundTrips(whole), 39);

        const auto later = opened(replaced(bytes, "clEnqueueNDRangeKernel:", "clEnqueueOfALaterYears:"));
        QCOMPARE(later->status, TraceStatus::Complete);
        QCOMPARE(summarise(*later, {}, Grouping::BySite).kernels.size(), 0U);
        QCOMPARE(summarise(*later, {}, Grouping::BySite).transfers.size(),
                 summarise(*whole, {}, Grouping::BySite).transfers.size());
    }

    void aRepeatIsAsLongAsItsOriginalIfThereIsRoom()
    {
        const auto trace = opened(fileWith({{.hasReturned = true, .wordsBack = 5},
                                            {},
                                            {.hasReturned = true, .wordsBack = 7, .later = 1031},
                                            {.hasReturned = true, .wordsBack = 8},
                                            {.hasReturned = true, .wordsBack = 9}}));
        QCOMPARE(
            mapped(trace->calls, &Call::span),
            (std::vector<Span>{{1000, 1050}, {1050, 1100}, {2030, 2080}, {2080, 2100}, {2100, 2100}, {2100, 2150}}));
        QVERIFY(opened(fileWith({{.wordsBack = 5}}))->calls.at(1).unfinished);
    }

    void aRepeatOfNoRecordIsDamage()
    {
        for (const Word back : {1, 4, 6, 100'000}) {
            const auto trace = opened(fileWith({{.hasReturned = true, .wordsBack = back}}));
            QCOMPARE(trace->status, TraceStatus::Truncated);
            QCOMPARE(trace->calls.size(), 1U);
        }
    }

    void aCutFileKeepsWhatCameBefore()
    {
        std::size_t calls = 0;
        for (std::size_t size = sizeof(FileHead); size < stored.size(); size += 331) {
            const auto trace = opened(stored.substr(0, size));
            QCOMPARE(trace->status, TraceStatus::Truncated);
            QVERIFY(std::exchange(calls, trace->calls.size()) <= trace->calls.size());
        }
        QCOMPARE(calls, 57U);
    }

    void zerosOverAnyPartAreNoticed()
    {
        for (const auto block : {endOfReserve, endOfReserve + 2 * page})
            for (const std::size_t at : {0, 800})
                QCOMPARE(opened(std::string(stored).replace(block + at, 256, 256, '\0'))->status,
                         TraceStatus::Truncated);
    }

    void aWipedPageThatHeldOnlyTheEndOfANoteIsNoticed()
    {
        {
            start::OpenTrace file(home / "long.cltrace", {});
            file.note(NoteKind::Functions, {}, functionTable());
            while (file.head().next == endOfReserve)
                file.note(NoteKind::Remark, {}, std::string(page * 2 / 3, 'x'));
            file.note(NoteKind::Remark, {}, std::string(page * 2 / 3, 'x'));
            file.commit();
            file.end({});
            file.finish({});
        }
        saveAnonymous({home / "long.cltrace"}, {home / "copy.cltrace"});
        saveFile(home / "explained.cltrace", home.read("long.cltrace"));
        addExplanation(home / "explained.cltrace", {.kernel = "k", .brief = std::string(page * 5 / 4, 'x')});
        for (const char* name : {"long.cltrace", "copy.cltrace", "explained.cltrace"}) {
            const auto whole = home.read(name);
            QVERIFY(opened(whole)->status != TraceStatus::Truncated);
            QCOMPARE(whole[whole.size() - page + 64], 'x');
            QCOMPARE(opened(std::string(whole).replace(whole.size() - page, page, page, '\0'))->status,
                     TraceStatus::Truncated);
        }
    }

    void whatIsNoTraceIsRefusedWithTheCause()
    {
        VERIFY_CONTAINS(refusalOf(""), "is empty");
        VERIFY_CONTAINS(refusalOf(stored.substr(0, 100)), "cut short");
        VERIFY_CONTAINS(refusalOf(replaced(stored, "\n", "\r\n")), "as if it were text");
        VERIFY_CONTAINS(refusalOf(std::string(stored).replace(16, 1, "\3")), "version 3, from a newer CLScope");
    }

    void damageAnywhereIsSurvived()
    {
        std::vector<std::size_t> used;
        for (std::size_t at = 0; at < stored.size(); ++at)
            if (stored[at])
                used.push_back(at);
        std::mt19937 random(1);
        std::size_t noticed = 0;
        for (int round = 0; round < 1500; ++round) {
            auto bytes = stored;
            for (int hit = 0; hit < 6; ++hit)
                bytes[(used[random() % used.size()] + random() % 8) % bytes.size()] = static_cast<char>(random());
            try {
                noticed += opened(bytes)->status != TraceStatus::Complete;
            } catch (const InputError&) {
                ++noticed;
            }
        }
        QVERIFY(noticed > 500);
    }

    void aDriftingClockIsFollowed()
    {
        // The device's clock starts elsewhere and gains 100 parts in a million. Commands start 7 µs after their calls.
        Trace trace;
        DeviceClock clock(trace, nullptr);
        for (Index i = 0; i < 10'000; ++i) {
            const Time start = Time{i} * 1'000'000;
            trace.calls.push_back({.start = start, .end = start + 6000});
            trace.commands.push_back({.call = i});
            QVERIFY(clock.add(i, {.queued = static_cast<Word>(5e15 + 1.0001 * static_cast<double>(start + 2000)),
                                  .untilStart = 5000,
                                  .duration = 50'000,
                                  .untilSeen = 70'000}));
        }
        clock.flush();
        for (const auto& command : trace.commands)
            QVERIFY(std::abs(command.start - trace.calls[command.call].start - 7000) <= 4000);
    }

    void timesAreReadAsPeopleTypeThem()
    {
        for (const char* typed : {"1.5", "1.5s", " 1.5 S ", "1500ms", "1500000 µs", "1500000us", "0.025min"})
            QCOMPARE(parseTime(typed), 1'500'000'000);
        for (const char* typed : {"", "s", "1,5", "-1", "1.5 days"})
            QVERIFY_THROWS_EXCEPTION(InputError, parseTime(typed));
    }
};

REGISTER_TEST(TraceFileTest)
#include "test_trace_file.moc"
