// Uses what release 1.0 had in the model, and links nothing else.
#include <model/catalogue.h>
#include <model/properties.h>

#include <cstdio>

using namespace clscope;

int main()
{
    Device device;
    device.properties["CL_DEVICE_NAME"] = std::string("name");
    std::printf("%s of %zu property%s\n", formatX(Axis::Size, 4096).c_str(), propertyRows({device}).size(),
                deviceBrief(device).c_str());
}
