#include "system/pci.h"

#include "model/formatted.h"
#include "system/affinity.h"
#include "system/files.h"
#include "system/host.h"

#include <cstdlib>
#include <filesystem>
#include <sched.h>
#include <unistd.h>

namespace clscope {
namespace {

using Path = std::filesystem::path;

constexpr unsigned long amdVendor = 0x1002;
constexpr unsigned long intelVendor = 0x8086;
constexpr unsigned long nvidiaVendor = 0x10de;

/// Decimal or hexadecimal; 0 if there is none.
unsigned long numberIn(const Path& file)
{
    const auto text = firstLine(file);
    return text.starts_with('-') ? 0 : std::strtoul(text.c_str(), nullptr, 0);
}

std::vector<Path> entriesOf(const Path& folder)
{
    return mapped(namesIn(folder), [&](const std::string& name) { return folder / name; });
}

/// The device whose link is the one to the slot. A Radeon and an Arc sit behind a switch on their own card, and their
/// own link is the one to that switch. Nothing if there must be such a switch and it is hidden, as in a virtual
/// machine.
std::optional<Path> topOfCard(const Path& gpu)
{
    const auto vendorOf = [](const Path& device) { return numberIn(device / "vendor"); };
    auto top = gpu;
    if (vendorOf(gpu) == amdVendor) {
        // Its bridges have the GPU's vendor id, which no root port has; only Vega's have the processors'.
        while (vendorOf(top.parent_path()) == amdVendor ||
               contains(Strings{"0x1470", "0x1471"}, firstLine(top.parent_path() / "device")))
            top = top.parent_path();
        constexpr unsigned long firstNavi = 0x7310;
        return top == gpu && numberIn(gpu / "device") >= firstNavi && numberIn(gpu / "device") < 0x8000
                   ? std::nullopt
                   : std::optional(top);
    }
    if (vendorOf(gpu) != intelVendor)
        return top;
    // Intel's root ports have its id too, so the card's two bridges are known by having a further one above them.
    top = gpu.parent_path().parent_path();
    const bool isSwitch =
        vendorOf(gpu.parent_path()) == intelVendor && vendorOf(top) == intelVendor && vendorOf(top.parent_path()) != 0;
    return isSwitch ? std::optional(top) : std::nullopt;
}

std::string driverAdvice(unsigned long vendor, const std::string& kernelDriver)
{
    if (vendor == nvidiaVendor)
        return kernelDriver == "nouveau" ? "install NVIDIA's driver with nvidia-opencl-icd; or mesa-opencl-icd, and "
                                           "set RUSTICL_ENABLE=nouveau"
                                         : "install nvidia-opencl-icd";
    return vendor == amdVendor
               ? "install mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi; or install ROCm's OpenCL runtime"
               : "install intel-opencl-icd; or mesa-opencl-icd, and set RUSTICL_ENABLE=iris";
}

/// Empty if this user may use the GPU.
std::string accessAdvice(const Path& root, const Path& gpu, bool isAmd)
{
    std::vector<Path> nodes;
    for (const auto& entry : entriesOf(gpu / "drm"))
        if (entry.filename().string().starts_with("renderD"))
            nodes.push_back(root / "dev/dri" / entry.filename());
    if (isAmd && std::filesystem::exists(root / "dev/kfd"))
        nodes.push_back(root / "dev/kfd");
    for (const auto& node : nodes)
        if (::access(node.c_str(), R_OK | W_OK) != 0)
            return formatted(" You cannot open /{}: join the render group (sudo usermod -aG render $USER) and log in "
                             "again; or give a container that device.",
                             node.lexically_relative(root).string());
    return {};
}

} // namespace

Properties pciProperties(const std::string& address, const std::string& devices)
{
    Properties properties;
    properties["PCI_ADDRESS"] = address;
    std::error_code missing;
    const auto gpu = std::filesystem::canonical(Path(devices) / address, missing);
    if (const auto node = missing ? "" : firstLine(gpu / "numa_node"); !node.empty() && !node.starts_with('-'))
        properties["NUMA_NODE"] = std::uint64_t{numberIn(gpu / "numa_node")};
    const auto card = missing ? std::nullopt : topOfCard(gpu);
    if (!card)
        return properties;
    const auto tell = [&](const char* name, const Path& file, bool isSpeed) {
        if (numberIn(file) > 0 && numberIn(file) < 255) // 255 stands for unknown
            properties[name] = isSpeed ? Property(firstLine(file)) : Property(std::uint64_t{numberIn(file)});
    };
    // A link is no faster than its slot.
    const auto lesser = [&](const char* name) {
        const auto slot = card->parent_path() / name;
        return numberIn(slot) > 0 && numberIn(slot) < numberIn(*card / name) ? slot : *card / name;
    };
    tell("PCIE_LINK_SPEED", *card / "current_link_speed", true);
    tell("PCIE_LINK_WIDTH", *card / "current_link_width", false);
    tell("PCIE_MAX_LINK_SPEED", lesser("max_link_speed"), true);
    tell("PCIE_MAX_LINK_WIDTH", lesser("max_link_width"), false);
    tell("PCIE_CARD_LINK_SPEED", *card / "max_link_speed", true);
    tell("PCIE_CARD_LINK_WIDTH", *card / "max_link_width", false);
    return properties;
}

Strings adviceForGpus(const std::string& root)
{
    static const std::map<unsigned long, std::string> makers{
        {amdVendor, "An AMD"}, {intelVendor, "An Intel"}, {nvidiaVendor, "An NVIDIA"}};
    constexpr std::array displayAndAccelerator{0x03UL, 0x12UL};
    Strings lines;
    for (const auto& gpu : entriesOf(Path(root) / "sys/bus/pci/devices")) {
        const auto vendor = numberIn(gpu / "vendor");
        if (!contains(displayAndAccelerator, numberIn(gpu / "class") >> 16) || !makers.contains(vendor))
            continue;
        std::error_code unbound;
        const auto kernelDriver = std::filesystem::read_symlink(gpu / "driver", unbound).filename().string();
        addOnce(lines, formatted("{} GPU is present, but OpenCL does not list it. {}{}.{}", makers.at(vendor),
                                 unbound ? "No kernel driver has taken it; load one, then " : "To use it, ",
                                 driverAdvice(vendor, kernelDriver), accessAdvice(root, gpu, vendor == amdVendor)));
    }
    return lines;
}

std::vector<NumaNode> numaNodes(const std::string& folder)
{
    const auto allowed = affinityOf(0);
    std::map<unsigned, std::vector<unsigned>> processors;
    const auto numberAfter = [](const Path& entry, std::string_view prefix) -> std::optional<unsigned> {
        const auto name = entry.filename().string();
        return name.starts_with(prefix) && name.size() > prefix.size() &&
                       name.find_first_not_of("0123456789", prefix.size()) == name.npos
                   ? std::optional(static_cast<unsigned>(std::stoul(name.substr(prefix.size()))))
                   : std::nullopt;
    };
    for (const auto& node : entriesOf(folder))
        for (const auto& entry : entriesOf(node))
            if (const auto number = numberAfter(node, "node"), cpu = numberAfter(entry, "cpu");
                number && cpu && CPU_ISSET(*cpu, &allowed))
                processors[*number].push_back(*cpu);
    return mapped(processors, [](const auto& entry) { return NumaNode{entry.first, entry.second}; });
}

} // namespace clscope
