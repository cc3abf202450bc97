// Loops that have a habit, and loops that only look as if they had. The argument names one.
#include "habits.h"

int main(int, char** argv)
{
    using namespace habits;
    cl_platform_id platform = nullptr;
    cl_device_id devices[2]{};
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, nullptr);
    for (auto* one : devices)
        if ((device = one) && !queue) {
            context = clCreateContext(nullptr, devices[1] ? 2 : 1, devices, nullptr, nullptr, nullptr);
            queue = clCreateCommandQueue(context, device, 0, nullptr);
        } else if (one) {
            clCreateCommandQueue(context, device, 0, nullptr);
        }
    device = devices[0];
    auto* table = zeros();
    auto* data = zeros();
    Scenes scenes;
    for (const auto kind : {scenesOfWaits, scenesOfTransfers, scenesOfShapes, scenesOfLaunches, scenesOfObjects})
        scenes.merge(kind(data, table));
    for (int round = 0; round < rounds; ++round)
        scenes.at(argv[1])(round);
    download(data);
}
