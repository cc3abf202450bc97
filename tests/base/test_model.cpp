// Sizes, statistics, test patterns and the results file.
#include "support.h"

#include "measure/outcomes.h"
#include "measure/pattern.h"
#include "model/errors.h"
#include "model/sizes.h"

#include <QJsonDocument>
#include <QJsonValue>

#include <random>

using namespace clscope;

class ModelTest : public QObject {
    Q_OBJECT
    std::mt19937_64 random{1};
    const std::string stored = readFile(SOURCE_DIR "/tests/data/results-version-1.json", GiB);

    static std::string refusal(const std::string& text)
    {
        try {
            parseResults(text);
        } catch (const InputError& error) {
            return error.what();
        }
        return "accepted";
    }

private Q_SLOTS:
    void sizesReadAsPeopleWriteThem()
    {
        QCOMPARE(parseSizes("64M, 64 MiB,64mb, 1.5GiB,4096"),
                 (std::vector<Bytes>{4096, 64000000, 64 * MiB, 1536 * MiB}));
        QCOMPARE(parseSizes("4k..1g").size(), 19U);
        for (const auto* wrong : {"", "0", "-4k", "1g..4k", "4x", "1.5", "99999999999999999999", "1,5GiB", "1,024"})
            QVERIFY_THROWS_EXCEPTION(InputError, parseSizes(wrong));
    }

    void aListSharesItsUnitOrGetsAQuestion()
    {
        for (const auto* typed : {"1, 2, 4 MiB", "1 2 4 mib", "1,2,4MiB", "1M 2m 4 MIB", "1..4 MiB", "1-4MiB",
                                  "1 MiB to 4 MiB", "1; 2 and 4M"})
            QCOMPARE(parseSizes(typed), (std::vector{MiB, 2 * MiB, 4 * MiB}));
        QCOMPARE(parseSizes("64,128,256k"), (std::vector{64 * KiB, 128 * KiB, 256 * KiB}));
        QCOMPARE(parseSizes("4096, 1MiB"), (std::vector{4 * KiB, MiB}));
        QCOMPARE(parseSizes("1..1k").size(), 11U);
        QCOMPARE(parseSizes("1, 2, 4"), (std::vector<Bytes>{1, 2, 4}));
        QCOMPARE(parseSizes(formatSizes({1001, 2000 * KiB})), (std::vector<Bytes>{1001, 2000 * KiB}));
        for (const auto* unclear :
             {"1MiB, 2, 4", "8, 4, 2 MiB", "1 048 576", "1,048,576", "128,256MiB", "4k..", "1..2..4M"})
            QVERIFY_THROWS_EXCEPTION(InputError, parseSizes(unclear));
    }

    void anySizeSurvivesBeingWritten()
    {
        for (int i = 0; i < 5000; ++i) {
            const Bytes size = (1 + random() % 5000) << random() % 36;
            QCOMPARE(parseSizes(formatSizes({size})), std::vector{size});
        }
    }

    void theIntervalCoversTheTruthUnderDrift()
    {
        std::normal_distribution<double> noise;
        for (const std::size_t count : {3, 5, 9}) {
            int covered = 0;
            for (int trial = 0; trial < 4000; ++trial) {
                std::vector<Samples> passes(count, Samples(15));
                const double ofTheRun = 0.02 * noise(random);
                for (auto& pass : passes)
                    std::ranges::generate(pass, [&, drift = ofTheRun + 0.03 * noise(random)] {
                        return std::exp(drift + 0.02 * noise(random));
                    });
                const auto interval = *estimate(passes).interval;
                covered += interval.low <= 1 && 1 <= interval.high;
            }
            QVERIFY2(covered > 0.93 * 4000 && covered < 0.99 * 4000, std::to_string(covered).c_str());
        }
        QVERIFY(!estimate({{1}, {2}}).interval);
    }

    void anEstimateFollowsItsUnitAndIgnoresOrder()
    {
        for (int i = 0; i < 1000; ++i) {
            std::vector<Samples> passes(3 + random() % 7, Samples(1 + random() % 15));
            for (auto& pass : passes)
                std::ranges::generate(pass, [&] { return std::lognormal_distribution(-10.0, 1.0)(random); });
            const auto before = estimate(passes);
            QVERIFY(0 < before.interval->low && before.interval->low <= before.value &&
                    before.value <= before.interval->high);
            std::ranges::shuffle(passes, random);
            for (auto& pass : passes)
                std::ranges::transform(pass, pass.begin(), [](double seconds) { return 1000 * seconds; });
            const auto after = estimate(passes);
            QVERIFY(std::abs(after.value / before.value - 1000) < 1e-6);
            QVERIFY(std::abs(after.interval->high / before.interval->high - 1000) < 1e-6);
        }
    }

    void theCheckerNamesAnyWrongByte()
    {
        for (int i = 0; i < 100; ++i) {
            std::vector<std::byte> bytes(1 + random() % 5000000);
            const Bytes offset = random() % (32 * GiB);
            fill(bytes, offset, {7});
            compare(bytes, offset, {7});
            const auto bad = random() % bytes.size();
            bytes.back() ^= std::byte{2};
            bytes[bad] ^= std::byte{1};
            try {
                compare(bytes, offset, {7});
                QFAIL("accepted");
            } catch (const Mismatch& error) {
                VERIFY_CONTAINS(error.what(), "offset " + std::to_string(offset + bad) + ":");
            }
        }
    }

    void thePatternDoesNotCompress()
    {
        QByteArray bytes(MiB, 0);
        fill(std::as_writable_bytes(std::span(bytes)), 0, {7});
        QVERIFY(qCompress(bytes).size() >= bytes.size());
    }

    void aVersionOneFileOpensWhole()
    {
        const auto run = parseResults(stored);
        const auto original = QJsonDocument::fromJson(stored.c_str());
        QCOMPARE(QJsonDocument::fromJson(resultsText(run).c_str())["series"], original["series"]);
        QVERIFY(parseResults(resultsText(run)) == run);
        const auto reformatted = replaced(replaced(original.toJson().toStdString(), "\n", "\r\n"),
                                          "\"status\":", "\"added\": [1], \"status\":");
        QVERIFY(parseResults("\xEF\xBB\xBF" + reformatted) == run);
    }

    void anyRunSurvivesBeingWritten()
    {
        const auto text = [&] {
            const Strings pieces{"\"", "\\", "\n", "\t", "}", "\"series\": [", "µ", "<b>", "\x01", "😀"};
            std::string made;
            while (random() % 5)
                made += pieces[random() % pieces.size()];
            return made;
        };
        const auto seconds = [&] { return std::exp(std::uniform_real_distribution(-20.0, 5.0)(random)); };
        for (int i = 0; i < 30; ++i) {
            auto run = parseResults(stored);
            run.title = text();
            run.comment = text();
            run.devices.front().properties[text()] = text();
            run.devices.front().properties["WIDE"] = std::uint64_t{random()};
            for (auto& series : run.series) {
                series.notes = {{text(), text()}};
                for (auto& point : series.points) {
                    point.reason = text();
                    point.metrics[text()] = seconds();
                    for (auto& pass : point.seconds)
                        std::ranges::generate(pass, seconds);
                    summarise(series, point);
                }
            }
            QVERIFY(parseResults(resultsText(run)) == run);
            QCOMPARE(parseResultsHead(resultsText(run)).comment, run.comment);
        }
    }

    void anUnreadableFileSaysWhich()
    {
        VERIFY_CONTAINS(refusal(stored.substr(0, stored.size() / 2)), "truncated");
        VERIFY_CONTAINS(refusal(stored.substr(0, stored.size() / 2) + "\r\n"), "truncated");
        VERIFY_CONTAINS(refusal("{\"format\": \"clscope-results\",\n}\n"), "breaks on line 2");
        VERIFY_CONTAINS(refusal("{\"a\": 1}"), "another program's");
        VERIFY_CONTAINS(refusal(replaced(stored, "\"version\": 1", "\"version\": 2")), "newer");
        VERIFY_CONTAINS(refusal(std::string(100, '[')), "limit");
    }
};

REGISTER_TEST(ModelTest)
#include "test_model.moc"
