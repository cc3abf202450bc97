// What the simulator counts, on kernels whose counts can be worked out by hand, and the errors that it finds.
#include "kernel/explained.h"

using namespace clscope;

class SimulatorTest : public QObject {
    Q_OBJECT
    Sandbox home;
    const std::string small = "--for nvidia --sizes 256KiB --global 1024 --local 64 ";

private Q_SLOTS:
    void sectorsAndBytesAreThoseOfTheWholeLaunch()
    {
        const Explained one(home, "out[i] = 2 * in[8 * i] + 1;", "--for nvidia --sizes 64MiB --global n/8 --local 256");
        QCOMPARE(one.access("in", "load")["sectors_per_request"], 32);
        QCOMPARE(one.access("out", "store")["sectors_per_request"], 4);
        QCOMPARE(one.access("out", "store")["requests"], 65536);
        QCOMPARE(one.access("out", "store")["line"], 2);
        QCOMPARE(one.total("bytes_read"), 8 << 20);
        QCOMPARE(one.total("memory_bytes"), (64 + 8) << 20);
        QCOMPARE(one.total("fp32"), 4 << 20);
        QCOMPARE(one.json["groups"]["all"], 8192);
        QVERIFY(one.json["groups"]["simulated"].toInt() < 8192);
    }

    void banksFollowTheVendor()
    {
        const std::string body =
            "local float t[64 * 32]; t[l * STEP] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);\nout[i] = t[(63 - l) * STEP];";
        QCOMPARE(Explained(home, body, small + "-D STEP=8").access("t", "store")["conflict_ways"], 8);
        QCOMPARE(Explained(home, body, small + "-D STEP=9").access("t", "load")["conflict_ways"], 1);
        const Explained intel(home, body, replaced(small, "nvidia", "Intel") + "-D STEP=32");
        QCOMPARE(intel.json["lanes"], 16);
        QCOMPARE(intel.access("t", "store")["conflict_ways"], 16);
        QVERIFY(intel.json["seconds"].isNull());
    }

    void lanesThatBranchInDifferentTurnsAreNotTakenTogether()
    {
        const Explained one(
            home, "for (int j = 0; j < get_num_groups(0) * 2; ++j)\nif (j == l % 32) atomic_inc((global int*)out + i);",
            small);
        QCOMPARE(one.access("out", "atomic")["active_lanes"], 1);
        QCOMPARE(one.access("out", "atomic")["requests"], 1024);
    }

    void aLongLoopIsCountedFromSomeOfItsTurns()
    {
        const Explained one(home,
                            "float x = in[i]; for (int j = 0; j < turns; ++j) x = x * 0.5f + in[j & 1023]; out[i] = x;",
                            small + "--arg turns=10000000", "global const float* in, global float* out, int turns");
        QVERIFY2(std::abs(one.total("fp32") / (1024 * 2e7) - 1) < 1e-3, one.run.out.c_str());
    }

    void theTargetsMacrosChooseTheBranch()
    {
        const std::string body = "#ifdef __NV_CL_C_VERSION\nout[i] = in[2 * i];\n#else\nout[i] = in[i];\n#endif";
        QCOMPARE(Explained(home, body, small).access("in", "load")["line"], 3);
        QCOMPARE(Explained(home, body, replaced(small, "nvidia", "amd")).access("in", "load")["line"], 5);
        QCOMPARE(Explained(home, "out[i] = in[i] * 0.3 + 1e-2;", small + "--options=-cl-single-precision-constant")
                     .total("fp64"),
                 0);
    }

    void imagesStructuresAndGroupCopiesAreCounted()
    {
        const Explained image(
            home,
            "write_imagef(to, (int2)(i, get_global_id(1)), read_imagef(from, how, (int2)(i + 1, get_global_id(1))));",
            "--for nvidia --sizes 1MiB --local 32x2",
            "read_only image2d_t from, write_only image2d_t to, sampler_t how");
        QCOMPARE(image.total("bytes_written"), 1 << 20);
        QCOMPARE(image.access("from", "load")["space"], "image");
        const Explained copied(home,
                               "local float t[64]; event_t e = async_work_group_copy(t, in + i - l, 64, 0); "
                               "wait_group_events(1, &e);\nout[i] = t[63 - l];",
                               small);
        QCOMPARE(copied.total("bytes_read"), 4096);
        QCOMPARE(copied.list("errors"), "");
    }

    void errorsAreFoundWithTheirLines_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("expected");
        const QString tile = "local float t[64]; t[l] = in[i];\n";
        const QString barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
        QTest::newRow("no barrier") << tile + "out[i] = t[63 - l];" << "race 3";
        QTest::newRow("a barrier") << tile + barrier + "out[i] = t[63 - l];" << "";
        QTest::newRow("written too soon")
            << tile + barrier + "float x = t[63 - l];\nt[l] = x + 1;" + barrier + "out[i] = t[l];" << "race 4";
        QTest::newRow("a fence in a warp") << tile + "mem_fence(CLK_LOCAL_MEM_FENCE); out[i] = t[l ^ 1];" << "";
        QTest::newRow("a fence across warps")
            << tile + "mem_fence(CLK_LOCAL_MEM_FENCE); out[i] = t[l ^ 32];" << "race 3";
        QTest::newRow("one sum") << "out[0] += in[i];" << "race 2";
        QTest::newRow("across groups") << "if (l == 0) out[0] = in[i];" << "race 2";
        QTest::newRow("one flag") << "if (in[i] > 0) out[0] = 1;" << "";
        QTest::newRow("swap loop") << "global int* p = (global int*)out; int old;\ndo old = *(volatile global int*)p; "
                                      "while (atomic_cmpxchg(p, old, old + 1) != old);"
                                   << "";
        QTest::newRow("past the end") << "\nout[i] = in[i * 64 + 64];" << "out-of-bounds 3";
        QTest::newRow("before the start") << "out[i] = in[i - 1];" << "out-of-bounds 2";
        QTest::newRow("past a tile") << tile + barrier + "out[i] = t[l + 1];" << "out-of-bounds 3";
        QTest::newRow("half a tile") << "local float t[64]; if (l < 32) t[l] = in[i];" + barrier +
                                            "\nout[i] = t[63 - l];"
                                     << "uninitialised 3";
        QTest::newRow("read and not used")
            << "local float t[64]; if (l < 32) t[l] = in[i];" + barrier + "float x = t[l ^ 1]; out[i] = l < 32 ? x : 0;"
            << "";
        QTest::newRow("no first value") << "float sum;\nfor (int j = 0; j < 4; ++j) sum += in[i + j];\nout[i] = sum;"
                                        << "uninitialised 3";
        QTest::newRow("set on one path") << "float x; if (l & 1) x = in[i];\nout[i] = x;" << "uninitialised 3";
        QTest::newRow("used on that path") << "float x; if (l & 1) x = in[i]; out[i] = 0; if (l & 1) out[i] = x;" << "";
        QTest::newRow("counters not cleared")
            << "local int c[2];\natomic_inc(c + l % 2);" + barrier + "out[i] = c[0];" << "uninitialised 3";
        QTest::newRow("some reach it") << "out[i] = 1;\nif (l < 9) " + barrier + "\nout[i] += in[i];"
                                       << "barrier-divergence 3";
        QTest::newRow("two barriers") << "if (l < 9) {" + barrier + "out[i] = 1; }\nelse {" + barrier +
                                             "out[i] = in[i]; }"
                                      << "barrier-divergence";
    }

    void errorsAreFoundWithTheirLines()
    {
        QFETCH(QString, body);
        QFETCH(QString, expected);
        const Explained one(home, body.toStdString(), small + "--arg in=random[n]"); // a guess would be made to fit
        QCOMPARE(one.text("simulation_problem"), "");
        QCOMPARE(expected.contains(' ') || expected.isEmpty() ? one.list("errors") : words(one.list("errors")).at(0),
                 expected.toStdString());
    }

    void whatCannotBeSimulatedIsSaid()
    {
        const Explained assembly(home, "\n__asm__ volatile(\"nop\"); out[i] = in[i];", "--sizes 64KiB");
        VERIFY_CONTAINS(assembly.text("verdict"), "inline assembly, such as PTX (line 3)");
        QVERIFY(assembly.json["seconds"].toDouble() > 0);
        QCOMPARE(assembly.run.status, 0);

        // Programs are found beside each other, so this copy has no simulator.
        for (const std::string program : {"clscope", "clscope-engine"})
            std::filesystem::copy(BINARY_DIR "/bin/" + program, home / program);
        saveFile(home / "k.cl", "kernel void k(global float* a) { a[get_global_id(0)] = 1; }");
        VERIFY_CONTAINS(Shell(home, "./clscope explain k.cl --for amd").out, "Install the package oclgrind");
        saveFile(home / "clscope-simulator", "#!/bin/sh\nkill -SEGV $$\n");
        std::filesystem::permissions(home / "clscope-simulator", std::filesystem::perms::owner_all);
        VERIFY_CONTAINS(Shell(home, "./clscope explain k.cl --for amd").out,
                        "the simulator crashed (Segmentation fault)");
    }

    void anEndlessLoopEndsTheSimulation()
    {
        const Explained endless(home, "while (in[i] > 0)\nout[i] += 1;", small);
        VERIFY_CONTAINS(endless.text("verdict"), "this loop may be endless (line 2)");
        QCOMPARE(endless.run.status, 1);
    }
};

REGISTER_TEST(SimulatorTest)
#include "test_simulator.moc"
