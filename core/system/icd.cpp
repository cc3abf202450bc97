#include "system/icd.h"

#include "model/errors.h"
#include "system/files.h"

#include <filesystem>

namespace clscope {
namespace {

namespace fs = std::filesystem;

Driver driverAt(const std::string& path)
{
    Driver driver{.file = path, .library = path};
    std::error_code ignored;
    if (extensionOf(path) != "icd") {
        if (fs::exists(path, ignored))
            driver.library = fs::absolute(path, ignored).lexically_normal();
        return driver;
    }
    try {
        const auto text = replaced(readFile(path, 64 * KiB), "\xEF\xBB\xBF", "");
        driver.library = trimmed(split(replaced(trimmed(text), "\r", "\n"), '\n').front());
        if (driver.library.empty())
            driver.problem = "names no library";
    } catch (const InputError& error) {
        driver.problem = "is unusable: " + std::string(error.what());
        if (driver.problem.ends_with('.'))
            driver.problem.pop_back();
    }
    return driver;
}

std::string variable(const char* name)
{
    const char* value = std::getenv(name);
    return value ? value : "";
}

Strings installedFiles()
{
    const auto chosen = variable("OCL_ICD_VENDORS");
    const auto system = variable("OPENCL_VENDOR_PATH");
    const fs::path vendors = system.empty() ? "/etc/OpenCL/vendors" : system;
    std::error_code error;
    // The loader also takes one .icd file, by path or by name, or one library.
    if (!chosen.empty() && !fs::is_directory(chosen, error))
        return {fs::exists(vendors / chosen, error) ? (vendors / chosen).string() : chosen};
    Strings files;
    for (const auto& entry : fs::directory_iterator(chosen.empty() ? vendors : fs::path(chosen), error))
        if (entry.path().extension() == ".icd")
            files.push_back(entry.path());
    std::ranges::sort(files);
    for (const auto& library : split(variable("OCL_ICD_FILENAMES"), ':'))
        if (!library.empty())
            files.push_back(library);
    return files;
}

} // namespace

std::vector<Driver> listDrivers(const Strings& extra)
{
    auto files = installedFiles();
    append(files, extra);
    std::vector<Driver> drivers;
    for (const auto& file : files)
        if (auto driver = driverAt(file); driver.library.empty() || !findBy(drivers, &Driver::library, driver.library))
            drivers.push_back(std::move(driver));
    return drivers;
}

} // namespace clscope
