// The JSON names of the model's members. They are a contract: add freely, rename nothing.
#pragma once

#include "model/json_mapping.h"
#include "model/run.h"

namespace clscope {
namespace json {

template <>
struct Names<Status> {
    static constexpr std::array all{"pending", "ok", "unsupported", "skipped", "failed"};
};
template <>
struct Names<RunStatus> {
    static constexpr std::array all{"running", "complete", "cancelled", "interrupted"};
};
template <>
struct Names<Preset> {
    static constexpr std::array all{"quick", "standard", "thorough"};
};
template <>
struct Names<Axis> {
    static constexpr std::array all{"none", "size", "offset", "count"};
};
template <>
struct Names<Picture> {
    static constexpr std::array all{"curves", "bars", "phases", "matrix", "checks", "heat-map"};
};
template <>
struct Names<Headline> {
    static constexpr std::array all{"best", "last", "uncached"};
};
template <>
struct Names<ParameterKind> {
    static constexpr std::array all{"integer", "real", "size", "switch"};
};

template <>
struct Names<ArgumentKind> {
    static constexpr std::array all{"buffer", "local", "scalar", "unsupported", "image", "sampler"};
};

template <>
struct Custom<Property> {
    static Out write(const Property& property)
    {
        return std::visit([](const auto& value) { return json::write(value); }, property);
    }
    static void read(const In& in, Property& property)
    {
        const auto all = [&](auto is) { return in.is_array() && std::all_of(in.begin(), in.end(), std::mem_fn(is)); };
        if (in.is_boolean())
            property = in.get<bool>();
        else if (in.is_number() && in.get<double>() >= 0 && in.get<double>() <= 0x1p64)
            property = in.is_number_unsigned() || in.get<double>() < 0x1p64 ? in.get<std::uint64_t>() : UINT64_MAX;
        else if (all(&In::is_string))
            property = in.get<Strings>();
        else if (all(&In::is_number))
            json::read(in, property.emplace<std::vector<std::uint64_t>>());
        else if (in.is_object() && in.contains("error"))
            json::read(in, property.emplace<PropertyError>());
        else
            property = in.is_string() ? in.get<std::string>() : in.dump();
    }
};

} // namespace json

void fields(auto& io, PropertyError& failure)
{
    io("error", failure.error);
}

void fields(auto& io, DeviceAddress& address)
{
    io("library", address.library);
    io("platform", address.platform);
    io("device", address.device);
    io("parts", address.parts);
    io("part", address.part);
}

void fields(auto& io, Device& device)
{
    io.required("id", device.id);
    io("key", device.key);
    io("host", device.host);
    io("name", device.name);
    io("platform", device.platform);
    io("driver", device.driver);
    io("address", device.address);
    io("properties", device.properties);
}

void fields(auto& io, Platform& platform)
{
    io("number", platform.number);
    io("name", platform.name);
    io("properties", platform.properties);
    io("devices", platform.devices);
}

void fields(auto& io, Driver& driver)
{
    io("file", driver.file);
    io("library", driver.library);
    io("problem", driver.problem);
    io("platforms", driver.platforms);
    io("loaded_from", driver.loadedFrom);
}

void fields(auto& io, Host& host)
{
    io("name", host.name);
    io("system", host.system);
    io("processor", host.processor);
    io("cores", host.cores);
    io("affinity", host.affinity);
    io("memory", host.memory);
    io("load", host.load);
}

void fields(auto& io, ParameterInfo& parameter)
{
    io("name", parameter.name);
    io("help", parameter.help);
    io("kind", parameter.kind);
    io("default", parameter.initial);
    io("least", parameter.least);
    io("most", parameter.most);
}

void fields(auto& io, VariantInfo& variant)
{
    io.required("name", variant.name);
    io("title", variant.title);
    io("calls", variant.calls);
    io("unit", variant.unit);
    io("traits", variant.traits);
    io.unlessEmpty("coordinates", variant.coordinates);
    io.unlessEmpty("panel", variant.panel);
}

void fields(auto& io, ExperimentInfo& experiment)
{
    io.required("id", experiment.id);
    io("title", experiment.title);
    io("family", experiment.family);
    io("measures", experiment.measures);
    io("reading", experiment.reading);
    io("counting", experiment.counting);
    io("unit", experiment.unit);
    io.derived("better", experiment.unit.empty() ? "pass" : isRate(experiment.unit) ? "higher" : "lower");
    io("axis", experiment.axis);
    io("axis_label", experiment.axisLabel);
    io("picture", experiment.picture);
    io("headline", experiment.headline);
    io("role", experiment.role);
    io("pairs", experiment.pairs);
    io("only_if_named", experiment.onlyIfNamed);
    io("lists_variants", experiment.listsVariants);
    io.unlessEmpty("endures", experiment.endures);
    io("method", experiment.method);
    io("phases", experiment.phases);
    io("jobs", experiment.jobs);
    io("parameters", experiment.parameters);
    io("variants", experiment.variants);
}

void fields(auto& io, StructMember& member)
{
    io("name", member.name);
    io("offset", member.offset);
    io("lane_size", member.laneSize);
    io("lanes", member.lanes);
    io("floating", member.floating);
    io("signed", member.isSigned);
}

void fields(auto& io, KernelArgument& argument)
{
    io("name", argument.name);
    io("type", argument.type);
    io("kind", argument.kind);
    io("read_only", argument.readOnly);
    io("size", argument.size);
    io("lane_size", argument.laneSize);
    io("floating", argument.floating);
    io("write_only", argument.writeOnly);
    io("members", argument.members);
}

void fields(auto& io, KernelSignature& kernel)
{
    io("name", kernel.name);
    io("arguments", kernel.arguments);
    io("required_group", kernel.requiredGroup);
    io("limits", kernel.limits);
    io("from_driver", kernel.fromDriver);
}

void fields(auto& io, KernelSetup& setup)
{
    io.required("file", setup.file);
    io.unlessEmpty("saved_as", setup.savedAs);
    io.unlessEmpty("source", setup.source);
    io("kernel", setup.kernel);
    io("options", setup.options);
    io("defines", setup.defines);
    io("arguments", setup.arguments);
    io("global", setup.global);
    io("work_groups", setup.workGroups);
    io("operations", setup.operations);
    io("traffic", setup.traffic);
    io("tolerance", setup.tolerance);
    io.unlessEmpty("where", setup.conditions);
    io.unlessEmpty("expect", setup.expected);
    io.unlessEmpty("reference", setup.reference);
    io.unlessEmpty("declare", setup.parameters);
    io.unlessEmpty("offset", setup.offset);
    io.unlessEmpty("longest_launch", setup.longestLaunch);
    io.unlessEmpty("captured_size", setup.capturedSize);
    io.unlessEmpty("captured_work_group", setup.capturedGroup);
    io.unlessEmpty("binary", setup.isBinary);
    io.unlessEmpty("steady", setup.isSteady);
    io.unlessEmpty("chosen", setup.chosen);
}

void fields(auto& io, Plan& plan)
{
    io("selectors", plan.selectors);
    io("devices", plan.devices);
    io("preset", plan.preset);
    io("sizes", plan.sizes);
    io("settings", plan.settings);
    io("timeout", plan.timeoutSeconds);
    io("drivers", plan.drivers);
    io("host", plan.host);
    io.unlessEmpty("kernels", plan.kernels);
    io.unlessEmpty("precision", plan.precision);
    io.unlessEmpty("budget", plan.budgetSeconds);
    io.unlessEmpty("yardsticks", plan.hasYardsticks);
}

void fields(auto& io, Note& note)
{
    io("code", note.code);
    io("text", note.text);
}

void fields(auto& io, Tool& tool)
{
    io("name", tool.name);
    io("version", tool.version);
}

void fields(auto& io, Point& point)
{
    io("x", point.x);
    io.required("status", point.status);
    io("reason", point.reason);
    io("notes", point.notes);
    io("value", point.value);
    io("low", point.low);
    io("high", point.high);
    io("work", point.work);
    io("seconds", point.seconds);
    io("cold_seconds", point.coldSeconds);
    io("phases", point.phases);
    io("metrics", point.metrics);
    io.unlessEmpty("coordinates", point.coordinates);
    io.unlessEmpty("pass_metrics", point.passMetrics);
}

void fields(auto& io, Series& series)
{
    io.required("experiment", series.experiment);
    io.required("variant", series.variant);
    io.required("devices", series.devices);
    io("parameters", series.parameters);
    io("method", series.method);
    io("clock", series.clock);
    io("unit", series.unit);
    io("counting", series.counting);
    io.required("status", series.status);
    io("reason", series.reason);
    io("notes", series.notes);
    io("points", series.points);
}

/// Everything but the series, which the results file writes a line each.
void fields(auto& io, Run& run)
{
    io("id", run.id);
    io.required("status", run.status);
    io("title", run.title);
    io("comment", run.comment);
    io("tool", run.tool);
    io("host", run.host);
    io("started", run.started);
    io("elapsed_seconds", run.elapsedSeconds);
    io("plan", run.plan);
    io("notes", run.notes);
    io.required("devices", run.devices);
    io("catalogue", run.catalogue);
}

} // namespace clscope
