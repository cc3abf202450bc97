// The choice of what a search tries next, in made-up spaces whose best is known.
#include "support.h"

#include "kernel/tuning/explorer.h"

using namespace clscope;

class ExplorerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itFindsTheBottomOfABowlPastFailures()
    {
        const std::string values = "=1,2,3,4,5,6,7,8";
        const KernelSetup setup{.kernel = "k",
                                .defines = {"A" + values, "B" + values, "C" + values, "IDLE" + values},
                                .global = "n",
                                .workGroups = "auto"};
        Samples tries;
        for (std::uint64_t seed = 0; seed < 5; ++seed) {
            Explorer explorer(setup, seed);
            for (double seconds = 2; seconds > 1;) {
                auto one = explorer.next().value();
                const auto [a, b, c] = std::array{one.macros["A"], one.macros["B"], one.macros["C"]};
                seconds = 1 + std::abs(a - 6) + std::abs(b - 2) + std::abs(c - 5) / 2;
                explorer.record(one.info.name, a * b > 40 ? std::nullopt : std::optional(seconds));
            }
            tries.push_back(static_cast<double>(explorer.tried()));
        }
        // At random it would take 355.
        QVERIFY2(median(tries) < 60, std::to_string(median(tries)).c_str());
    }

    void itTriesEachOnceAndOnlyWhatTheConditionsAllow()
    {
        Explorer explorer({.kernel = "k",
                           .defines = {"A=1,2,4", "B=8,16"},
                           .global = "n",
                           .workGroups = "A*B",
                           .conditions = {"local < 64"}});
        Strings names;
        while (const auto one = explorer.next())
            explorer.record(names.emplace_back(one->info.name), 1);
        std::ranges::sort(names);
        QCOMPARE(names, (Strings{"16+a=1+b=16", "16+a=2+b=8", "32+a=2+b=16", "32+a=4+b=8", "8+a=1+b=8"}));
    }
};

REGISTER_TEST(ExplorerTest)
#include "test_explorer.moc"
