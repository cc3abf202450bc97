// Which arguments a kernel's source shows to be only read. A doubt must count as a write.
#include "support.h"

#include "trace/recorder/read_only_use.h"

using namespace clscope;

class ReadOnlyUseTest : public QObject {
    Q_OBJECT

    static bool onlyReads(const std::string& body, const std::string& before = {}, const char* options = "")
    {
        const auto source = before + "\nkernel void k(global int* out, global T* restrict p, int n) {\n" + body +
                            "\n}\nkernel void other(global int* p) { p[0] = 1; }";
        return recorder::onlyReadIn({source, options})[{"k", 3}] & 2;
    }

private Q_SLOTS:
    void plainReadsAreSeen()
    {
        for (const char* body :
             {"out[0] = p[0];", "out[0] += sqrt(p[i].x) * p[p[1]];", "if (p[0] == 1 && p[1] <= 2) out[0] = p[2] >> 1;",
              "out[0] = vload4(n, p + 1).x;", "p += n; out[0] = p[0]; /* p[0] = 1; */",
              "global T *q = (global T *) ((global char *) p + n); out[0] = q[0];", "out[0] = N * p[0];",
              "out[0] = *p + p->x;", "global T* const q = p + get_global_id(0) * N; out[0] = q[0];",
              "printf(\"\\\"p[0] = 1\"); out['#'] = p[0];\r\n"})
            QVERIFY2(onlyReads(body, "#define N 3\ntypedef struct { float x; } T;", "-cl-mad-enable -D M=2"), body);
    }

    void aMacroThatNothingUsesHidesNothing()
    {
        const std::string macros = "#define PASTE(a, b) a ## b\n#define PAIR(t) PASTE(t, _pair)\n#define W p[0] = 1\n";
        QVERIFY(onlyReads("out[0] = p[0];", macros));
        QVERIFY(!onlyReads("out[0] = p[0]; PAIR(x);", macros));
        QVERIFY(!onlyReads("out[0] = p[0]; LATER;", "#define LATER 0\n#undef LATER\n#define LATER W\n" + macros));
        QVERIFY(!onlyReads("out[0] = p[0]; GIVEN;", macros, "-DGIVEN=W"));
    }

    void everyWriteIsSeen()
    {
        for (const char* body : {"p[0] = 1;",
                                 "p[0].x += 1;",
                                 "p[out[0]] <<= 1;",
                                 "p[0]++;",
                                 "--p[0];",
                                 "(p[0]) = 1;",
                                 "++(p[0]);",
                                 "(p[0]).x = 1;",
                                 "p[0][1] = 1;",
                                 "*p = 1;",
                                 "0[p] = 1;",
                                 "p->x = 1;",
                                 "++*p;",
                                 "(*p).x = 1;",
                                 "clear(&*p);",
                                 "clear(&p->x);",
                                 "if (n == '#') p[0] = 1;",
                                 "p[n - '[']++;",
                                 "#if 0\n5\" disk\n#endif\np[0] = 1;",
                                 "// c\rp[0] = 1;",
                                 "p[0]\f= 1;",
                                 "p[0] <:1:> = 1;",
                                 "++__real__ p[0];",
                                 "vload_and_clear(0, p);",
                                 "global T* all[1] = {p += 1};",
                                 "*({ p += 1; }) = 1;",
                                 "*(p += 1) = 1;",
                                 "out[p[0]++] = 1;",
                                 "atomic_inc(&p[0]);",
                                 "fract(1.f, &(p[0]));",
                                 "vstore4(v, 0, p);",
                                 "clear(p + 1);",
                                 "clear(0, p);",
                                 "global T* q = p + 1; q[0] = 1;",
                                 "global T* q = p; global T* r = q; *r = 1;",
                                 "global T* q = cleared(p);",
                                 "global T* q = p + ++*p;",
                                 "global T* q; q = p; q[0] = 1;",
                                 "n = 2 * p = 1;",
                                 "asm(\"st\" : \"=m\"(p[0]));",
                                 "p[0]\n#if A\n+ 1;\n#else\n= 1;\n#endif",
                                 "#if A\n}\n#else\n}\n#endif\np[0] = 1;",
                                 "printf(\"\\\"\"); p[0] = 1; printf(\"\\\"\");"})
            QVERIFY2(!onlyReads(body), body);
    }

    void whatCouldHideAWriteCountsAsOne()
    {
        QVERIFY(!onlyReads("SET(p[0]);", "#define SET(x) x = 1"));
        QVERIFY(!onlyReads("AT(0) = 1;", "#define AT(i) \\\n p[i]"));
        QVERIFY(!onlyReads("W;", "#define W /* a\n b */ p[0] = 1"));
        QVERIFY(!onlyReads("W;", "#define W \\ \n p[0] = 1"));
        QVERIFY(!onlyReads("OP(1)(p[0]);", "#define SET(x) x = 1\n#define OP(x) SET"));
        QVERIFY(!onlyReads("global T* q = KEEP 0 + p; r[0] = 1;", "#define KEEP ALSO\n#define ALSO out, *r ="));
        QVERIFY(!onlyReads("OPEN 1, p[0]);", "#define SET(a, x) x = a\n#define OPEN SET("));
        QVERIFY(!onlyReads("p[0] OP 1;", "", "-DOP=+="));
        QVERIFY(!onlyReads("STEP;", "", "-D \"STEP=n - p[0]++\""));
        QVERIFY(!onlyReads("STEP;", "#include \"step.h\""));
        QVERIFY(!onlyReads("clear(p[0].v);", "typedef struct { float v[4]; } T;"));
        QVERIFY(!onlyReads("clear(p[0]);", "typedef float T[4];"));
        QVERIFY(!onlyReads("clear(p[0]);", "", "-cl-std=CLC++"));
        QVERIFY(!onlyReads("", "#if A\nkernel void k(global int* a, global int* b, int n) { b[0] = 1; }\n#else"));
        QVERIFY(!onlyReads("", "#if A\nCLEARING(k)\n#else"));
    }
};

REGISTER_TEST(ReadOnlyUseTest)
#include "test_read_only_use.moc"
