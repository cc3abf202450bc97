// What a source's words say of its kernels. Nothing that the compiler sees may be taken for a comment or a literal.
#include "support.h"

#include "trace/recorder/kernel_effects.h"
#include "trace/recorder/kernel_source.h"

using namespace clscope;

class KernelSourceTest : public QObject {
    Q_OBJECT

    static std::string kernelWith(const std::string& body, const char* options = "")
    {
        return recorder::CleanSource("kernel void k(const global char* p) {\n" + body + "\n}", options).text;
    }
    static bool prints(const std::string& source) { return recorder::kernelsThatPrint(source).contains("k"); }
    static bool isConst(const std::string& source)
    {
        return recorder::declaredIn(source, "k", 1, recorder::castAwayIn(source)) == 1;
    }

private Q_SLOTS:
    void noLiteralHidesWhatFollowsIt()
    {
        for (const std::string before : {"if (*p == '\"') return;", "if (*p == '}') return;", "f(\"\\\"\");",
                                         "f('\\'', '\\\\');", "#if 0\n5\" disk\n#endif\n", "// a\r", "f(\"/*\");"}) {
            QVERIFY2(isConst(kernelWith(before)), before.c_str());
            QVERIFY2(!isConst(kernelWith(before + " *(global char*)p = 1;")), before.c_str());
            QVERIFY2(prints(kernelWith(before + " printf(\"\");")), before.c_str());
            QVERIFY2(recorder::keepsVariables(kernelWith(before + " static int n;")), before.c_str());
        }
    }

    void aWordInACommentOrALiteralIsNone()
    {
        for (const char* body : {"/* printf */", "// a \\\n printf", "f(\"\\\" printf\");"})
            QVERIFY2(!prints(kernelWith(body)), body);
    }

    void aKernelWithSeveralIndicesMayTouchItsNeighbours()
    {
        for (const auto& [body, does] : {std::pair{"b[i] = a[ i ] * 2;", false},
                                         {"b[i] = a[i - 1] + a[i + 1];", true},
                                         {"b[edges[i]] = 1;", true},
                                         {"#define AT(x) (a[x] + a[x + 1])\nb[i] = AT(i);", true},
                                         {"global int* p = &a[i]; *p = b[i];", false},
                                         {"global int* p = &a[i]; global int* q = &b[i + 1]; *p = *q;", true},
                                         {"a[i] = a[i] / *a;", true},
                                         {"b[i] = (x + 1) * y + a[i] * z * 2.f * w;", false},
                                         {"int i = get_global_id(0) + 1; b[i] = a[i];", true},
                                         {"int i = 2 + get_global_id(0); b[i] = a[i];", true},
                                         {"int i = get_global_id(0) + 64 * get_global_id(1); b[i] = a[i];", false},
                                         {"int i = get_global_id(1) * 64 + get_global_id(0); b[i] = a[i];", false},
                                         {"atomic_inc(b);", true}})
            QVERIFY2(recorder::kernelsThatCooperate(kernelWith(body)).contains("k") == does, body);
    }

    void aKernelFeedsItselfIfItReadsWhatItWritesByAnotherIndex()
    {
        const auto feeds = [](const char* body) {
            return recorder::kernelsThatFeedThemselves(kernelWith(body)).contains("k");
        };
        for (const char* body :
             {"d[i * n + j] = min(d[i * n + k], 1);", "if (a[i] > a[i ^ j]) a[i] = 0;", "a[i] += a[i - n];",
              "++a[i]; b[i] = a[0];", "a[i]--; return a[0];", "p[i].v[1].x *= p[j].mass;",
              "atomic_min(&label[edges[e]], label[i]);", "a[i] <<= a[j];", "#define STEP(x) a[x] = a[x + 1]\nSTEP(i);",
              "global int* c = t + i; *c = c[-1];", "global int* row = &t[i * n]; row[j] = t[j];",
              "global int *row = (global int *)t + i * n, x; global int* up = (t + k); row[j] = up[j];"})
            QVERIFY2(feeds(body), body);
        for (const char* body :
             {"b[i] = a[i - 1] + a[i + 1];", "a[i] = a[ i ] * w[j];", "a[2 * i] = 0; a[2 * i + 1] = 1;",
              "b[i] = a[i] == a[j] || a[i] <= a[j] || a[j] != 0;", "b[i] = 1 & a[i] && a[j];",
              "local int t[64]; t[i] = a[i]; b[i] = t[63 - i];", "b[edges[i]] = edges[0];", "a[",
              "const global int* row = &a[i * n]; b[i] = row[0] + row[1];", "global int* p = &a[i]; *p = 2 * *p;",
              "global int* p = a + i; p[0] += 1;", "int* p = ("})
            QVERIFY2(!feeds(body), body);
    }

    void aKernelUpdatesIfItReadsWhatItWrites()
    {
        for (const auto& [body, does] : {std::pair{"total[i] += a[i];", true},
                                         {"most[i] = max(most[i], a[i]);", true},
                                         {"atomic_inc(&bins[a[i]]);", true},
                                         {"b[i] = a[i] + a[i + 1];", false},
                                         {"float t[2]; t[0] = a[i]; t[0] += 1; b[i] = t[0];", false}})
            QVERIFY2(recorder::kernelsThatUpdate(kernelWith(body)).contains("k") == does, body);
    }

    void aLocalParameterDoesNotOutlastItsLaunch()
    {
        const auto feeds = [](const std::string& parameters) {
            return recorder::kernelsThatFeedThemselves("kernel void k(" + parameters + ") { t[i] = t[63 - i]; }")
                .contains("k");
        };
        QVERIFY(!feeds("global int* a, local int* t") && !feeds("__local int* restrict t, int i"));
        QVERIFY(feeds("local int* a, global int* t") && feeds("global int* t, local int* a"));
    }

    void printingThatIsSwitchedOffIsNone()
    {
        const auto printsUnder = [](const std::string& condition, const char* options = "") {
            return prints(kernelWith(condition + "\nprintf(\"\");\n#endif", options));
        };
        for (const char* off : {"#ifdef DEBUG", "#if 0", "# if defined(DEBUG)", "#if VERBOSE",
                                "#if 0\n#if 1\n#else\n#endif", "#if 1\n#endif\n#ifdef DEBUG"})
            QVERIFY2(!printsUnder(off), off);
        for (const char* on : {"#ifndef DEBUG", "#if 1", "#if !DEBUG", "#if DEBUG || 1", "#ifdef DEBUG\n#else",
                               "#if 0\n#elif 1", "#define DEBUG\n#ifdef DEBUG", "#ifdef cl_amd_printf", "#if true",
                               "#ifdef __OPENCL_VERSION__", "#include <a.h>\n#ifdef DEBUG", "#if 0\n#endif\n#if 1"})
            QVERIFY2(printsUnder(on), on);
        QVERIFY(printsUnder("#ifdef DEBUG", "-DDEBUG") && printsUnder("#if VERBOSE", "-w -D VERBOSE=2"));
    }

    void aMacroOfTheBuildOptionsCounts()
    {
        QVERIFY(prints(kernelWith("SAY(\"\");", "-cl-mad-enable -D SAY=printf")));
        QVERIFY(!prints(kernelWith("", "-DSAY=printf")));
    }
};

REGISTER_TEST(KernelSourceTest)
#include "test_kernel_source.moc"
