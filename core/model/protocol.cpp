#include "model/protocol.h"

#include "model/json_fields.h"

namespace clscope {

void fields(auto& io, Heartbeat& heartbeat)
{
    io("seconds", heartbeat.seconds);
}

void fields(auto& io, Job& job)
{
    io("experiment", job.experiment);
    io("variant", job.variant);
    io("parameters", job.parameters);
    io("devices", job.devices);
    io("preset", job.preset);
    io("sizes", job.sizes);
    io("dense", job.dense);
    io("kernel", job.kernel);
    io("references", job.references);
    io("unread", job.unread);
    if (job.kernel)
        io("dump_to", job.kernel->dumpTo);
}

namespace request {

constexpr std::array names{"describe", "load", "outline", "sweep", "inspect", "cancel", "heartbeat"};

void fields(auto& io, Describe& describe)
{
    io("extra_drivers", describe.extraDrivers);
}
void fields(auto& io, Load& load)
{
    io("libraries", load.libraries);
    io("details", load.details);
}
void fields(auto& io, Outline& outline)
{
    io("job", outline.job);
}
void fields(auto& io, Sweep& sweep)
{
    io("job", sweep.job);
    io("points", sweep.points);
    io("first_pass", sweep.firstPass);
    io("allowance_seconds", sweep.allowanceSeconds);
}
void fields(auto& io, Inspect& inspect)
{
    io("job", inspect.job);
}

void fields(auto&, Cancel&) {}

} // namespace request

namespace event {

constexpr std::array names{"hello",   "described", "loaded", "outlined", "verdict",  "visit",
                           "dropped", "inspected", "alive",  "done",     "heartbeat"};

void fields(auto& io, Hello& hello)
{
    io("protocol", hello.protocol);
    io("version", hello.version);
}
void fields(auto& io, Described& described)
{
    io("host", described.host);
    io("catalogue", described.catalogue);
    io("drivers", described.drivers);
    io("gpu_advice", described.gpuAdvice);
}
void fields(auto& io, Loaded& loaded)
{
    io("drivers", loaded.drivers);
}
void fields(auto& io, Outlined& outlined)
{
    io("points", outlined.points);
}
void fields(auto& io, Verdict& verdict)
{
    io("status", verdict.status);
    io("reason", verdict.reason);
    io("notes", verdict.notes);
}
void fields(auto& io, Visit& visit)
{
    io("x", visit.x);
    io("status", visit.status);
    io("reason", visit.reason);
    io("notes", visit.notes);
    io("clock", visit.clock);
    io("work", visit.work);
    io("seconds", visit.seconds);
    io("cold_seconds", visit.coldSeconds);
    io("phases", visit.phases);
    io("metrics", visit.metrics);
    io("cost_seconds", visit.costSeconds);
    io("pass_metrics", visit.passMetrics);
}
void fields(auto& io, Dropped& dropped)
{
    io("x", dropped.x);
}
void fields(auto& io, Inspected& inspected)
{
    io("kernels", inspected.kernels);
}

void fields(auto&, Alive&) {}
void fields(auto& io, Done& done)
{
    io("context_lost", done.contextLost);
    io("load", done.load);
    io("one_off_seconds", done.oneOffSeconds);
}

} // namespace event

namespace {

/// A message is {"NAME": {…}}.
template <class Message, class Names>
std::string encodeAs(const Message& message, const Names& names)
{
    const auto body = std::visit([](const auto& one) { return json::write(one); }, message);
    return json::dump({{names[message.index()], body}}) + '\n';
}

template <class Message, std::size_t Index = 0, class Names>
std::optional<Message> messageIn(const json::In& in, const Names& names)
{
    if constexpr (Index == std::variant_size_v<Message>) {
        return {};
    } else {
        const auto body = in.find(names[Index]);
        if (body == in.end())
            return messageIn<Message, Index + 1>(in, names);
        std::variant_alternative_t<Index, Message> message;
        json::read(*body, message);
        return message;
    }
}

template <class Message, class Names>
std::optional<Message> decodeAs(std::string_view line, const Names& names)
{
    try {
        return messageIn<Message>(json::In::parse(line, nullptr, false), names);
    } catch (const InputError&) {
        return {};
    }
}

} // namespace

std::string encode(const Request& request)
{
    return encodeAs(request, request::names);
}

std::string encode(const Event& event)
{
    return encodeAs(event, event::names);
}

std::optional<Request> decodeRequest(std::string_view line)
{
    return decodeAs<Request>(line, request::names);
}

std::optional<Event> decodeEvent(std::string_view line)
{
    return decodeAs<Event>(line, event::names);
}

} // namespace clscope
