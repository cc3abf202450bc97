// advise.
#include "commands/command.h"
#include "commands/measuring.h"

#include "analysis/frame_advice.h"
#include "analysis/pairing.h"
#include "analysis/views.h"
#include "model/errors.h"
#include "model/selection.h"
#include "model/sizes.h"
#include "runs/earlier_runs.h"
#include "runs/history.h"

#include <CLI/CLI.hpp>

namespace clscope {
namespace {

struct AdviseOptions {
    std::string file;
    Question question;
    Whereabouts where;
    double kernelMilliseconds = 0;
    bool measure = false;
    bool json = false;
};

/// The run with only the devices that were named, if any were. Throws InputError if it lacks one.
RunPtr onNamedDevices(const RunPtr& run, const Strings& named)
{
    return named.empty() ? run : narrowedTo(run, selectDevices(named, run->devices));
}

/// How much of the question a run answers.
enum class Answer { None, Routes, Frame, Deadlines };

Answer answerOf(const Run& run, const Question& question)
{
    auto best = Answer::None;
    for (const auto& device : run.devices)
        if (frameOf(run, device.id, question))
            best =
                std::max(best, pacedStreamsFor(run, device.id, question).empty() ? Answer::Frame : Answer::Deadlines);
        else if (question.size ? !rankRoutes(run, device.id, question).empty()
                               : !seriesInRole(run, device.id, role::upload).empty())
            best = std::max(best, Answer::Routes);
    return best;
}

/// Of the history's finished runs that answer most of the question, the newest; or null.
RunPtr newestThatAnswers(const Question& question, const Plan& where)
{
    const auto finishedThere = [&](const Run& head) {
        return head.status == RunStatus::Complete && head.plan.host == where.host;
    };
    RunPtr best;
    std::string source;
    auto most = Answer::None;
    for (const auto& file : findInHistory(finishedThere, mostReadForAdvice))
        try {
            if (most == (question.rate ? Answer::Deadlines : Answer::Routes))
                break;
            const auto run = onNamedDevices(loadResults(file), where.devices);
            // An older run gives way unless it is of the same device, and knows more.
            if (const auto answer = answerOf(*run, question);
                answer > most &&
                (!best || std::ranges::find_first_of(run->devices, best->devices, isSameDevice) != run->devices.end()))
                std::tie(best, source, most) = std::tie(run, file, answer);
        } catch (const InputError&) {
            // It is of other devices, or damaged.
        }
    if (best)
        complain("This is from the run of " + runLabel({.started = best->started}) + ", in " + oneLine(source) + ".");
    return best;
}

/// On the devices of the run that lacks the answer, if there is one.
RunPtr measured(const AdviseOptions& options, const RunPtr& lacking)
{
    const auto discovery = options.where.discover(Discovery::Depth::Devices);
    const auto& inventory = discovery->inventory();
    if (inventory.devices().empty())
        throw InputError("There is no device to measure.");
    const Run asked{.plan = options.where.plan};
    auto plan = options.question.rate ? planToAnswerWithStreams(asked, options.question)
                                      : planToAnswer(asked, {}, options.question);
    plan.devices = asked.plan.devices;
    plan.timeoutSeconds = asked.plan.timeoutSeconds;
    for (const auto& device : lacking&& plan.devices.empty() ? lacking->devices : std::vector<Device>())
        addOnce(plan.devices, device.name);
    auto planned = planRun(plan, inventory.catalogue, inventory.devices());
    planned.title = "For advice";
    auto run = carryOut(std::move(planned), *discovery).run;
    if (run->status != RunStatus::Complete)
        throw Interrupted();
    return run;
}

int advise(AdviseOptions options)
{
    auto& question = options.question;
    question.kernelSeconds = options.kernelMilliseconds / 1e3;
    auto run = options.file.empty() ? newestThatAnswers(question, options.where.plan) : loadResults(options.file);
    if (run && !options.file.empty() && !options.measure)
        run = onNamedDevices(run, options.where.plan.devices);
    if (options.measure && (!run || !std::ranges::all_of(run->devices, [&](const Device& one) {
            return answersInFull(*run, one.id, question);
        })))
        run = measured(options, run);
    if (!run)
        throw InputError("No recent run in the history can answer that. Name a results file, or add --measure.");
    if (options.file.empty() && question.rate)
        run = withDeadlinesOf(runsWithDeadlines(*run), run, question);
    print(options.json ? adviceJson(*run, question) : plainText(adviceOn(*run, question)));
    return status::fine;
}

} // namespace

Command adviseCommand(CLI::App& app)
{
    const auto options = std::make_shared<AdviseOptions>();
    auto& question = options->question;
    auto* parser = app.add_subcommand("advise", "Say which route suits your data, and whether your frames fit");
    parser->add_option("RESULTS", options->file, "A results file (the newest run in the history that can answer)");
    auto* size =
        parser
            ->add_option_function<std::string>(
                "--size", [&](const std::string& text) { question.size = parseSize(text); }, "The size of your data")
            ->type_name("SIZE");
    auto* rate = parser
                     ->add_option_function<std::string>(
                         "--rate", [&](const std::string& text) { question.rate = parseRate(text); },
                         "Frames of that size each second")
                     ->type_name("RATE")
                     ->needs(size);
    addNumber(*parser, "--kernel-ms", options->kernelMilliseconds, 0, 10000, "What your kernel takes for a frame")
        ->needs(rate);
    parser->add_flag("--read-back", question.readBack, "You need results back on the host");
    parser->add_flag_function(
        "--given-memory", [&](std::int64_t) { question.ownAllocation = false; },
        "You do not control how the data is allocated");
    parser->add_flag("--measure", options->measure, "Measure whatever the answer lacks");
    addList(*parser, "-d,--device", options->where.plan.devices, "DEVICE", "The one to advise on, or to measure");
    options->where.addTo(*parser);
    parser->add_flag("--json", options->json, "Print JSON");
    return {parser, [=] { return advise(*options); }};
}

} // namespace clscope
