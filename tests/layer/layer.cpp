#include "layer.h"

#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

namespace layer {

cl_icd_dispatch below;

std::string setting(const std::string& name)
{
    static const auto settings = [] {
        std::map<std::string, std::string> all;
        const char* text = std::getenv("CLSCOPE_LAYER");
        std::istringstream in(text ? text : "");
        for (std::string word; in >> word;)
            all[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
        return all;
    }();
    return settings.contains(name) ? settings.at(name) : "";
}

double number(const std::string& name, double otherwise)
{
    return setting(name).empty() ? otherwise : std::stod(setting(name));
}

void record(const std::string& what)
{
    if (const char* path = std::getenv("CLSCOPE_LAYER_LOG"))
        std::ofstream(path, std::ios::app) << what << '\n';
}

} // namespace layer

extern "C" cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* sizeOut)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        std::memcpy(value, &version, sizeof version);
    if (sizeOut)
        *sizeOut = sizeof version;
    return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entriesOut,
                              const cl_icd_dispatch** tableOut)
{
    static cl_icd_dispatch table;
    std::memcpy(&layer::below, target, std::min(sizeof table, entries * sizeof(void*)));
    table = layer::below;
    layer::installFaults(table);
    if (!layer::setting("strict").empty())
        layer::installStrictSvm(table);
    if (!layer::setting("tally").empty())
        layer::installTally(table);
    if (!layer::setting("usm").empty())
        layer::installUsm(table);
    layer::installCensus(table);
    *entriesOut = sizeof table / sizeof(void*);
    *tableOut = &table;
    return CL_SUCCESS;
}
