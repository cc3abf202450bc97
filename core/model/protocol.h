// What a RunExecutor and an engine say to each other: one JSON object a line, in both directions.
#pragma once

#include "model/run.h"

namespace clscope {

inline constexpr int protocolVersion = 1;

/// One series, and how hard to work at it.
struct Job {
    std::string experiment;
    std::string variant;
    Numbers parameters;
    std::vector<DeviceAddress> devices;
    Preset preset = Preset::Quick;
    std::vector<Bytes> sizes;          ///< those that the user named
    bool dense = false;                ///< few experiments were chosen, so there is room for more points
    std::optional<KernelSetup> kernel; ///< for an experiment that is made from one
    /// For such a one, by size in decimal: the configurations to check against, with spaces between them.
    std::map<std::string, std::string> references;
    Strings unread; ///< for its timeline, the buffers that it does not read
};

/// Sent to a remote engine, which sends it back at once. If no other follows within this time, the engine exits.
struct Heartbeat {
    unsigned seconds = 0;
};

namespace request {

/// Asks for the catalogue and the drivers, loading none.
struct Describe {
    Strings extraDrivers;
};
/// Loads these drivers and no others. An engine takes it once.
struct Load {
    Strings libraries;
    bool details = false; ///< also the properties that need a context
};
/// Asks whether a series can run, and where its points lie. Measures nothing.
struct Outline {
    Job job;
};
/// Visits each point once.
struct Sweep {
    Job job;
    std::vector<X> points;
    bool firstPass = true;       ///< probes the route, and may drop the preset's sizes
    double allowanceSeconds = 1; ///< the series' share of one pass
};
/// Builds the job's kernel, and asks what its program declares. Runs none of its code.
struct Inspect {
    Job job;
};
struct Cancel {};

} // namespace request

using Request = std::variant<request::Describe, request::Load, request::Outline, request::Sweep, request::Inspect,
                             request::Cancel, Heartbeat>;

namespace event {

struct Hello {
    int protocol = protocolVersion;
    std::string version;
};
struct Described {
    Host host;
    Catalogue catalogue;
    std::vector<Driver> drivers;
    Strings gpuAdvice; ///< for if no driver finds a GPU
};
struct Loaded {
    std::vector<Driver> drivers;
};
struct Outlined {
    std::vector<X> points;
};
/// What holds for the whole series: notes from its probe, or why it cannot go on.
struct Verdict {
    Status status = Status::Ok;
    std::string reason;
    Notes notes;
};
/// One pass over one point.
struct Visit {
    X x;
    Status status = Status::Ok;
    std::string reason;
    Notes notes;
    std::string clock = timed_by::host;
    double work = 1;
    Samples seconds;
    std::optional<double> coldSeconds;
    Numbers phases;
    Numbers metrics;
    double costSeconds = 0; ///< what another pass would take, checks included
    Numbers passMetrics;
};
/// The preset gives up one of its own points to stay within its time.
struct Dropped {
    X x;
};
struct Inspected {
    std::vector<KernelSignature> kernels;
};
/// The driver is still making progress.
struct Alive {};
/// Ends the answer to every request but Cancel.
struct Done {
    bool contextLost = false;
    std::optional<double> load;
    double oneOffSeconds = 0; ///< of the request's time, what a repeat of it would not take
};

} // namespace event

using Event = std::variant<event::Hello, event::Described, event::Loaded, event::Outlined, event::Verdict, event::Visit,
                           event::Dropped, event::Inspected, event::Alive, event::Done, Heartbeat>;

/// One line, with its line feed.
std::string encode(const Request& request);
std::string encode(const Event& event);
/// Nothing for a line that is not a message.
std::optional<Request> decodeRequest(std::string_view line);
std::optional<Event> decodeEvent(std::string_view line);

/// Builds a visitor for std::visit out of lambdas.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace clscope
