// The RequestWorker and the staged transfer inside this process, where the sanitizers and the census see them.
#include "support.h"

#include "experiments/catalogue.h"
#include "kernel/launch/experiments.h"
#include "measure/request_worker.h"
#include "measure/tuning.h"
#include "system/icd.h"

#include <QLibrary>

#include <random>

using namespace clscope;

class RequestWorkerTest : public QObject {
    Q_OBJECT
    Sandbox home;

    std::mutex mutex;
    std::vector<Event> events;

    template <class Wanted>
    std::vector<Wanted> seen()
    {
        const std::lock_guard lock(mutex);
        std::vector<Wanted> found;
        for (const auto& event : events)
            if (const auto* one = std::get_if<Wanted>(&event))
                found.push_back(*one);
        return found;
    }

    struct Census {
        long made = 0;
        long alive = -1;
    };

    static Census census()
    {
        Census counts;
        reinterpret_cast<void (*)(long*, long*)>(QLibrary::resolve(LAYER, "clscopeCensus"))(&counts.made,
                                                                                            &counts.alive);
        return counts;
    }

    Strings library;

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("OPENCL_LAYERS", LAYER);
        library = {listDrivers({}).at(0).library};
    }

    void everyExperimentReleasesWhatItMade()
    {
        {
            RequestWorker worker(
                builtInExperiments(),
                [this](const Event& event) {
                    const std::lock_guard lock(mutex);
                    events.push_back(event);
                },
                ownKernelExperiments);
            std::size_t requests = 0;
            const auto submit = [&](const Request& request) {
                worker.submit(request);
                ++requests;
            };
            const KernelSetup own{.source = "kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }",
                                  .kernel = "twice",
                                  .global = "n"};
            auto catalogue = describe(builtInExperiments());
            append(catalogue, kernelExperiments(own));
            submit(request::Load{library});
            for (const auto& experiment : catalogue)
                for (const auto& variant : experiment.variants) {
                    if (variant.name == "fine-system" || experiment.role == role::usm || // PoCL 3 has neither
                        (experiment.id == "compute.peak" && variant.name != "fp32"))
                        continue;
                    Job job{experiment.id,
                            variant.name,
                            {{"size", 256 * KiB}, {"frames", 1}, {"rate", 1000}, {"tune", 0}},
                            {{library[0]}}};
                    if (experiment.pairs)
                        job.devices = {{library[0], 0, 0, 2, 0}, {library[0], 0, 0, 2, 1}};
                    if (familyOf(experiment.id) == userFamily)
                        job.kernel = own;
                    submit(request::Sweep{job, {experiment.axis == Axis::Size ? 300 * KiB : 1}, true, 0});
                }
            QTRY_COMPARE_WITH_TIMEOUT(seen<event::Done>().size(), requests, 800000);
            QCOMPARE(seen<event::Visit>().size(), requests - 1);
            for (const auto& visit : seen<event::Visit>())
                QVERIFY2(visit.status == Status::Ok, visit.reason.c_str());

            // Cancel ends a sweep that would take many minutes.
            submit(request::Sweep{{"stream.paced", "serial", {{"frames", 10000}, {"rate", 10}}, {{library[0]}}},
                                  {4 * KiB}});
            QTest::qWait(300);
            worker.submit(request::Cancel{});
            QTRY_COMPARE_WITH_TIMEOUT(seen<event::Done>().size(), requests, 60000);
        }
        QVERIFY(census().made > 500);
        QCOMPARE(census().alive, 0);
    }

    void aStallDoesNotCutACalibrationShort()
    {
        BenchRegistry benches(library, false, [] {});
        auto& bench = benches.benchFor({{library[0]}});
        for (const std::uint64_t stalledAt : {1, 16}) {
            int stalls = 3;
            const auto launch = [&](std::uint64_t amount) -> Timed {
                return [&, amount](Stopwatch& watch) {
                    watch.reported = {amount == stalledAt && stalls-- > 0 ? 1 : static_cast<double>(amount) / 4096};
                };
            };
            QCOMPARE(calibrate(bench, std::to_string(stalledAt), 1, 1 << 20, 1, launch), 4096U);
        }
    }

    void stagingTunesItselfBeforeTheColdSample()
    {
        BenchRegistry benches(library, false, [] {});
        const auto experiments = builtInExperiments();
        const auto* job = findBy(experiments, [](const Experiment& one) { return one.info.role; }, role::endToEnd);
        const auto* staged = findBy(job->variants, [](const Variant& one) { return one.info.name; }, "staged");
        const auto trial = staged->prepare(benches.benchFor({{library[0]}}), {Job(), MiB});
        const auto eventsOfASample = [&] {
            const auto before = census().made;
            timeOnce(trial.timed);
            return census().made - before;
        };
        const auto cold = eventsOfASample();
        QCOMPARE(cold, eventsOfASample());
    }

    void stagingMovesAnyBytesWithAnySettings()
    {
        BenchRegistry benches(library, false, [] {});
        auto& bench = benches.benchFor({{library[0]}});
        StagedTransfer staged(bench.context(), bench.queue().get(), 7);
        const auto* buffer = bench.buffer(68 * MiB);
        std::mt19937 random(1);
        for (std::uint32_t i = 0; i < 60; ++i) {
            // Some are longer than the ring.
            std::vector<std::byte> sent((i % 10 == 9 ? 60 * MiB : 1) + random() % (4 * MiB));
            auto received = sent;
            fill(sent, 0, {i});
            const auto offset = random() % (4 * MiB);
            const auto settings = [&] {
                return StagedTransfer::Settings{static_cast<unsigned>(random() % 9), 32 * KiB << random() % 9,
                                                random() % 2 == 0, 50 * KiB * (random() % 3), random() % 2 == 0};
            };
            staged.transfer(StagedTransfer::Direction::Upload, buffer->mem, offset, sent.data(), sent.size(),
                            settings());
            staged.transfer(StagedTransfer::Direction::Download, buffer->mem, offset, received.data(), sent.size(),
                            settings());
            QVERIFY(received == sent);
        }
    }
};

REGISTER_TEST(RequestWorkerTest)
#include "test_request_worker.moc"
