// Documents that list things whole: points, properties and the catalogue.
#include "analysis/report.h"

#include "display/property_rows.h"
#include "model/formatted.h"

namespace clscope {

Table pointsTable(const Runs& runs)
{
    Table table{{"experiment", "variant", "x", "value", "low", "high", "unit", "seconds", "cold_seconds", "status",
                 "reason", "notes", "clock", "device", "device_name", "driver", "run"}};
    const auto number = [](const std::optional<double>& value) { return value ? formatted("{:.6g}", *value) : ""; };
    for (const auto& run : runs)
        for (const auto& series : run->series) {
            const auto& device = run->deviceOf(series);
            const auto add = [&](const Point& point) {
                auto codes = mapped(series.notes, &Note::code);
                append(codes, mapped(point.notes, &Note::code));
                if (isUnsteady(point))
                    codes.emplace_back("unsteady");
                table.rows.push_back({series.experiment, series.variant, point.x ? std::to_string(*point.x) : "",
                                      number(point.value), number(point.low), number(point.high), series.unit,
                                      number(typicalSeconds(point)), number(point.coldSeconds), nameOf(point.status),
                                      point.reason, join(codes, " "), series.clock, join(series.devices, " to "),
                                      device.name, device.driver, runLabel(*run)});
            };
            std::ranges::for_each(series.points, add);
            if (series.points.empty())
                add({.status = series.status, .reason = series.reason});
        }
    return table;
}

Document propertiesDocument(const std::vector<Device>& devices)
{
    Document document;
    for (const auto& device : devices) {
        document.push_back(Heading{2, formatted("Device {} {}", device.id, device.name)});
        std::string group;
        for (const auto& row : propertyRows({device})) {
            if (group != row.group)
                append(document, {Heading{3, group = row.group}, Table{}});
            std::get<Table>(document.back()).rows.push_back({row.label, row.name, row.values.front()});
        }
    }
    return document;
}

Document catalogueDocument(const Catalogue& catalogue)
{
    Document document{Heading{1, "Experiments"},
                      Paragraph{"The command clscope experiments --markdown writes this page from the catalogue."}};
    std::string family;
    for (const auto& experiment : catalogue) {
        if (family != experiment.family)
            document.push_back(Heading{2, family = experiment.family});
        Strings facts{experiment.unit.empty() ? "Pass or fail."
                                              : formatted("In {}; {} is better.", experiment.unit,
                                                          isRate(experiment.unit) ? "higher" : "lower")};
        if (experiment.axis != Axis::None)
            facts.push_back(formatted("The x axis: {}.", lowered(experiment.axisLabel)));
        facts.push_back(experiment.counting);
        if (experiment.onlyIfNamed)
            facts.push_back("It runs only when it or its family is named, or in the thorough preset.");
        append(document, {Heading{3, experiment.id + ": " + experiment.title},
                          Paragraph{experiment.measures + " " + experiment.reading}, Paragraph{join(facts, " ")},
                          Table{{"Variant", "How"}, mapped(experiment.variants, [](const VariantInfo& variant) {
                                    return Strings{variant.name, variant.calls};
                                })}});
        if (!experiment.parameters.empty())
            document.push_back(Table{{"Parameter", "Default", "Takes", "Meaning"},
                                     mapped(experiment.parameters, [](const ParameterInfo& parameter) {
                                         return Strings{parameter.name, formatParameter(parameter, parameter.initial),
                                                        acceptedValues(parameter), parameter.help};
                                     })});
    }
    return document;
}

} // namespace clscope
