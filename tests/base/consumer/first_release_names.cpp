// Uses the names and headers of release 1.0.
#include <experiments/catalogue.h>
#include <experiments/support.h>
#include <measure/lab.h>
#include <measure/runner.h>
#include <measure/sweep.h>
#include <system/icd.h>

using namespace clscope;

int main()
{
    const Workshop workshop;
    const Runner runner({}, [](const Event&) {});
    Lab lab({listDrivers({}).at(0).library}, false, workshop.tick);
    const Job job{.experiment = "transfer.host",
                  .variant = "memcpy",
                  .devices = {lab.drivers().at(0).platforms.at(0).devices.at(0).address}};
    const Bench& bench = lab.benchFor(job.devices);
    const auto experiments = builtInExperiments();
    Sweeper(lab, experiments, job, [&](const Event& event) {
        if (std::get<event::Visit>(event).status == Status::Ok && bench.device())
            fmt::print("Bench, Lab, Workshop, Runner and Sweeper ran {}\n", job.experiment);
    }).sweep({.points = {4096}});
}
