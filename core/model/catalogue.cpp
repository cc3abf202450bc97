#include "model/catalogue.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <cmath>

namespace clscope {
namespace {

double readValue(const ParameterInfo& parameter, const std::string& text)
{
    if (parameter.kind == ParameterKind::Size)
        return text == "auto" || text == "0" ? 0 : static_cast<double>(parseSize(text));
    if (parameter.kind == ParameterKind::Switch)
        return contains(Strings{"1", "yes", "on", "true"}, text)    ? 1
               : contains(Strings{"0", "no", "off", "false"}, text) ? 0
                                                                    : -1;
    return parseNumber(text, parameter.name);
}

} // namespace

bool isUsersOwn(const ExperimentInfo& experiment)
{
    return experiment.role == role::ownKernel || experiment.role == role::timeline;
}

std::string familyOf(std::string_view experimentId)
{
    return std::string(experimentId.substr(0, experimentId.find('.')));
}

double parseParameter(const ParameterInfo& parameter, std::string_view text)
{
    const double value = readValue(parameter, lowered(trimmed(text)));
    const bool automatic = parameter.kind == ParameterKind::Size && value == 0 && parameter.initial == 0;
    const bool whole = parameter.kind == ParameterKind::Real || value == std::floor(value);
    if (!automatic && (!whole || value < parameter.least || value > parameter.most))
        throw InputError(
            formatted("{} takes {}, not \"{}\".", parameter.name, acceptedValues(parameter), oneLine(text)));
    return value;
}

std::string formatParameter(const ParameterInfo& parameter, double value)
{
    if (parameter.kind == ParameterKind::Size)
        return value < 1 ? "auto" : formatBytesExactly(static_cast<Bytes>(std::min(value, 1e18)));
    if (parameter.kind == ParameterKind::Switch)
        return value != 0 ? "yes" : "no";
    return formatted("{}", value);
}

std::string acceptedValues(const ParameterInfo& parameter)
{
    if (parameter.kind == ParameterKind::Switch)
        return "yes or no";
    const char* kind = parameter.kind == ParameterKind::Integer ? "a whole number"
                       : parameter.kind == ParameterKind::Real  ? "a number"
                       : parameter.initial == 0                 ? "auto or a size"
                                                                : "a size";
    return formatted("{} from {} to {}", kind, formatParameter(parameter, parameter.least),
                     formatParameter(parameter, parameter.most));
}

} // namespace clscope
