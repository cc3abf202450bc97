// When small items are told to travel together, and what that saves, on made-up traces.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class SingleItemsTest : public QObject {
    Q_OBJECT

    static constexpr Word inputs = Word{1} << 30;
    static constexpr Word results = Word{1} << 32;

    struct Items {
        Bytes size = 256;
        Word firstInput = inputs;
        Word inputStride = size;
        bool keepsState = false;
        bool sharesItsResult = false; ///< with another thread
        std::uint8_t dimensions = 1;
        Bytes border = 0; ///< before the input
        bool presetsItsResult = false;
        bool readsTheLastInput = false;
        Word data = 0; ///< of every input
        bool updates = false;
        bool writesItsInput = false; ///< and has no other result
    };

    static Profile profileOf(const Items& items)
    {
        MadeUpTrace run;
        const std::array buffers{run.buffer(items.border + items.size), run.buffer(items.size), run.buffer(items.size)};
        run.trace->memories[buffers[1]].copiesHost = items.presetsItsResult;
        run.trace->kernels[0].updates = items.updates;
        run.repeat(200, [&, item = Word{0}](MadeUpTrace& it) mutable {
            const auto turn = items.readsTheLastInput ? item % 2 * 2 : 0;
            const auto in = it.whole(buffers[turn]);
            const auto out = items.writesItsInput ? in : it.whole(buffers[1]);
            it.on(0, 0).at(1).transfer(Direction::Upload, {in.memory, true, items.border, items.size}, 20 * us,
                                       items.data);
            it.trace->moves.back().host = items.firstInput + item * items.inputStride;
            const auto written = items.keepsState ? std::vector{out, it.whole(buffers[2])} : std::vector{out};
            it.at(2).launch(3 * us, 64, {{in, it.whole(buffers[2 - turn]), out}, written}), it.finish();
            it.at(3).transfer(Direction::Download, out, 20 * us);
            it.trace->moves.back().host = results + ++item * items.size;
            if (items.sharesItsResult) {
                const Time now = it.clock;
                it.on(1, 1).clock = now;
                it.reads(buffers[1], us), it.finish();
                it.clocks[0] = it.clock;
            }
        });
        for (auto& work : run.trace->works)
            if (work.kind == WorkKind::Kernel)
                work.dimensions = items.dimensions, work.global = {64, 1, 1};
        auto curves = std::make_shared<Run>(*madeUpCurves());
        for (auto series : {curves->series[0], curves->series[1]}) {
            series.experiment = "transfer.d2h";
            curves->series.push_back(series);
        }
        return run.profile(curves);
    }

    static bool isFound(const Items& items)
    {
        return contains(mapped(profileOf(items).findings, &Finding::title),
                        "Small items go to the device one at a time");
    }

private Q_SLOTS:
    void theItemTakesADimensionThatTheKernelDoesNotUse()
    {
        for (const std::uint8_t dimensions : {2, 3}) {
            const auto profile = profileOf({.dimensions = dimensions});
            const auto& code =
                findBy(profile.findings, &Finding::title, "Small items go to the device one at a time")->snippet;
            VERIFY_CONTAINS(code, "dimensions + 1");
            QCOMPARE(code.find("lengthen the third") != std::string::npos, dimensions == 3);
        }
    }

    void eachItemKeepsItsBorder()
    {
        for (const Bytes border : {0, 64}) {
            const auto code = findingIn(profileOf({.border = border}), "small-transfers").snippet;
            QCOMPARE(code.find("the same offset and any border") != std::string::npos, border > 0);
            VERIFY_CONTAINS(code, "offset /* {as before, 0} */");
        }
        VERIFY_CONTAINS(findingIn(profileOf({.presetsItsResult = true}), "small-transfers").fix, "a preset value");
    }

    void allButOneTripIsSaved()
    {
        const auto profile = profileOf({});
        const auto& finding = findingIn(profile, "small-transfers");
        VERIFY_CONTAINS(finding.text, "200 uploads of 256 B at app.cpp:41 each come from other memory");
        VERIFY_CONTAINS(finding.text, "downloaded at app.cpp:43");
        VERIFY_CONTAINS(finding.fix, "none uses what an earlier one computed");
        // Each trip is two transfers of 22 µs, a launch of 5 and a wait of 10.
        VERIFY_NEAR(finding.saving.value().seconds, 199 * 59e-6);
        QCOMPARE(finding.saving->low, 0.0);
        // Only the kernels' source can allow it, so the headline must not seem to count it.
        QVERIFY(headlineOf(profile).find("all fixes") == std::string::npos);
    }

    void itemsThatMayDependOnEachOtherStayApart()
    {
        QVERIFY(isFound({}));
        QVERIFY(!isFound({.inputStride = 0}));
        QVERIFY(!isFound({.firstInput = results}));
        QVERIFY(!isFound({.firstInput = results, .data = 7})); // a recurrence that has converged
        QVERIFY(!isFound({.keepsState = true}));
        QVERIFY(!isFound({.sharesItsResult = true}));
        QVERIFY(!isFound({.readsTheLastInput = true}));
    }

    void aRunningTotalIsNoItemsOwnResult()
    {
        QVERIFY(!isFound({.updates = true}));
        QVERIFY(isFound({.updates = true, .writesItsInput = true}));
    }

    void largeItemsAreLeftAlone() { QVERIFY(!isFound({.size = MiB})); }
};

REGISTER_TEST(SingleItemsTest)
#include "test_single_items.moc"
