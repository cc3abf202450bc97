// list, info, experiments and history.
#include "commands/command.h"

#include "analysis/report.h"
#include "display/labels.h"
#include "model/selection.h"
#include "runs/history.h"

namespace clscope {
namespace {

struct Listing {
    Whereabouts where;
    bool json = false;
    bool markdown = false;
};

int listDevices(const Listing& options)
{
    const auto inventory = options.where.discover(Discovery::Depth::Devices)->inventory();
    Document document;
    for (const auto& driver : inventory.drivers)
        for (const auto& platform : driver.platforms)
            append(document, {Heading{2, "Platform " + std::to_string(platform.number) + ": " + platform.name + " (" +
                                             driver.file + ")"},
                              Table{{}, mapped(platform.devices, [](const Device& device) {
                                        return Strings{device.id, device.name, deviceBrief(device),
                                                       "driver " + device.driver};
                                    })}});
    print(options.json ? driversJson(inventory.drivers) : plainText(document));
    return inventory.devices().empty() ? status::failed : status::fine;
}

int showProperties(const Listing& options)
{
    const auto all = options.where.discover(Discovery::Depth::Details)->inventory().devices();
    if (all.empty())
        return status::failed;
    const auto devices = selectDevices(options.where.plan.devices, all);
    print(options.json ? devicesJson(devices) : plainText(propertiesDocument(devices)));
    return status::fine;
}

int listExperiments(const Listing& options)
{
    const auto catalogue = options.where.discover(Discovery::Depth::Catalogue)->inventory().catalogue;
    const auto document = catalogueDocument(catalogue);
    print(options.json       ? catalogueJson(catalogue)
          : options.markdown ? markdownText(document, {})
                             : plainText({document.begin() + 2, document.end()}));
    return catalogue.empty() ? status::failed : status::fine;
}

int listRuns(const Listing& options)
{
    const auto entries = listHistory();
    const Table table{{"Started", "Status", "Title", "Devices", "File"}, mapped(entries, [](const HistoryEntry& entry) {
                          return entry.problem.empty() ? Strings{entry.started, nameOf(entry.status), entry.title,
                                                                 join(entry.devices), entry.file}
                                                       : Strings{"", "damaged", "", "", entry.problem};
                      })};
    print(options.json      ? historyJson(entries)
          : entries.empty() ? "There are no runs yet. `clscope run` makes one.\n"
                            : plainText({table}));
    return status::fine;
}

} // namespace

std::vector<Command> listingCommands(CLI::App& app)
{
    const auto options = std::make_shared<Listing>();
    const auto add = [&](const char* name, const char* help, int (*run)(const Listing&)) {
        auto* parser = app.add_subcommand(name, help);
        parser->add_flag("--json", options->json, "Print JSON");
        return Command{parser, [options, run] { return run(*options); }};
    };
    const auto list = add("list", "List platforms and devices", listDevices);
    const auto info = add("info", "Show every property of the devices", showProperties);
    const auto experiments = add("experiments", "Describe the experiments", listExperiments);
    options->where.addTo(*list.parser);
    options->where.addTo(*info.parser);
    addList(*info.parser, "-d,--device", options->where.plan.devices, "DEVICE", "An id or part of a name (all)");
    experiments.parser->add_flag("--markdown", options->markdown, "Print the reference page");
    return {list, info, experiments, add("history", "List past runs", listRuns)};
}

} // namespace clscope
