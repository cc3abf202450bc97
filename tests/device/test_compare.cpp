// compare's options and exit statuses, on simulated results.
#include "support.h"

#include "device/simulated_links.h"

using namespace clscope;

class CompareTest : public QObject {
    Q_OBJECT

    Sandbox home;
    SimulatedLinks simulate;

private Q_SLOTS:
    void pairNamesTheDevicesToHoldTogether()
    {
        saveFile(home / "old.json", resultsText(*simulate(1, 0.002, "Old card")));
        saveFile(home / "new.json", resultsText(*simulate(2, 0.002, "New card")));
        const Invocation paired(home, "compare old.json new.json --pair old=new");
        QCOMPARE(paired.status, 3);
        VERIFY_CONTAINS(paired.out, "Old card against New card");
        const Invocation reversed(home, "compare old.json new.json --pair new=old");
        QCOMPARE(reversed.status, 2);
        VERIFY_CONTAINS(reversed.errors, "No device matches");
    }

    void outliersNamesTheSlowNode()
    {
        for (const std::string node : {"a", "b", "c", "slow"})
            saveFile(home / node, resultsText(*simulate(node == "slow" ? 2 : 1, 0.002, "GPU", node)));
        QCOMPARE(Invocation(home, "compare --outliers a b").status, 1);
        QCOMPARE(Invocation(home, "compare --outliers a b c").status, 0);
        const Invocation all(home, "compare --outliers a b c slow --json");
        QCOMPARE(all.status, 3);
        VERIFY_CONTAINS(all.out, "\"host\": \"slow\"");
    }
};

REGISTER_TEST(CompareTest)
#include "test_compare.moc"
