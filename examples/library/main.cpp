// Runs one of CLScope's experiments in this process, then moves data of its own with the staged transfer.
#include <experiments/catalogue.h>
#include <measure/series_pass.h>
#include <system/icd.h>

#include <iostream>
#include <numeric>

using namespace clscope;

int main()
try {
    // The registry starts the ICD loader, so it comes before any other OpenCL call.
    BenchRegistry benches({listDrivers({}).at(0).library}, false, [] {});
    const auto device = benches.drivers().at(0).platforms.at(0).devices.at(0);

    const auto experiments = builtInExperiments();
    const Job job{
        .experiment = "transfer.h2d", .variant = "pinned-direct", .devices = {device.address}, .sizes = {16 * MiB}};
    SeriesPass(benches, experiments, job, [&](const Event& event) {
        if (const auto* visit = std::get_if<event::Visit>(&event))
            std::cout << device.name << ": "
                      << (visit->status == Status::Ok
                              ? formatValue(valueOf("GB/s", visit->work, median(visit->seconds)), "GB/s")
                              : visit->reason)
                      << '\n';
    }).sweep({.points = {16 * MiB}});

    // Any context, in-order queue and buffer will do; these are borrowed from the bench.
    std::vector<int> sent(4 * MiB);
    std::vector<int> received(sent.size());
    std::iota(sent.begin(), sent.end(), 1);
    const auto size = sent.size() * sizeof(int);
    auto& bench = benches.benchFor(job.devices);
    const cl_mem buffer = bench.buffer(size)->mem;
    StagedTransfer staged(bench.context(), bench.queue().get());
    staged.upload(buffer, 0, sent.data(), size);
    staged.download(buffer, 0, received.data(), size);
    std::cout << "The staged round trip " << (received == sent ? "kept" : "spoilt") << " the data.\n";
    return received == sent ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
