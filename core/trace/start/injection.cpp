#include "trace/start/injection.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/child.h"
#include "system/files.h"
#include "trace/format/records.h"

#include <filesystem>

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

// The engine carries the recorder within itself, so that it stays one file to install, or to copy to a server.
asm(".section .rodata\n"
    "clscopeRecorderStart: .incbin \"" CLSCOPE_RECORDER "\"\n"
    "clscopeRecorderEnd:\n"
    ".previous");
extern "C" [[gnu::visibility("hidden")]] const char clscopeRecorderStart[], clscopeRecorderEnd[];

namespace clscope::trace::start {
namespace {

namespace fs = std::filesystem;

enum class ProgramKind { Ordinary, Privileged, ThirtyTwoBits, Static };

std::string variable(const char* name)
{
    const char* value = std::getenv(name);
    return value ? value : "";
}

ProgramKind kindOfElf(Elf* elf)
{
    if (gelf_getclass(elf) == ELFCLASS32)
        return ProgramKind::ThirtyTwoBits;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); ++i)
        if (segment.p_type == PT_INTERP)
            return ProgramKind::Ordinary;
    return ProgramKind::Static;
}

void withElf(const std::string& program, const std::function<void(Elf*)>& use)
{
    elf_version(EV_CURRENT);
    const int descriptor = ::open(program.c_str(), O_RDONLY | O_CLOEXEC);
    Elf* elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    if (elf_kind(elf) == ELF_K_ELF)
        use(elf);
    elf_end(elf);
    ::close(descriptor);
}

ProgramKind kindOf(const std::string& program)
{
    struct stat status{};
    ::stat(program.c_str(), &status);
    if (status.st_mode & (S_ISUID | S_ISGID) || ::getxattr(program.c_str(), "security.capability", nullptr, 0) > 0)
        return ProgramKind::Privileged;
    auto kind = ProgramKind::Ordinary;
    withElf(program, [&](Elf* elf) { kind = kindOfElf(elf); });
    return kind;
}

/// Those that the program takes from the loader and the recorder lacks: functions, and symbol versions.
std::pair<Strings, Strings> unknownImportsOf(Elf* elf)
{
    static constexpr std::string_view exported[]{
#define EXPORTED(name, ...) #name,
#define EXTENSION(...)
#include "trace/format/functions.def"
    };
    Strings names;
    Strings versions;
    GElf_Shdr header;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol); ++i)
            if (const char* name =
                    symbol.st_shndx == SHN_UNDEF ? elf_strptr(elf, header.sh_link, symbol.st_name) : nullptr;
                name && std::string_view(name).starts_with("cl") && std::isupper(name[2]) && !contains(exported, name))
                names.emplace_back(name);
        const auto* texts = names.empty() ? nullptr : elf_getdata(elf_getscn(elf, header.sh_link), nullptr);
        for (const auto& text :
             texts ? split({static_cast<const char*>(texts->d_buf), texts->d_size}, '\0') : Strings())
            if (text.starts_with("OPENCL_") &&
                std::string_view(clscopeRecorderStart, clscopeRecorderEnd).find(text + '\0') == std::string::npos)
                versions.push_back(text);
    }
    return {names, versions};
}

/// The file after the arrow, in the line that a command prints about libOpenCL.so.1.
std::string loaderListedBy(const std::string& command, std::string_view start)
{
    const auto close = [](std::FILE* pipe) { ::pclose(pipe); };
    const std::unique_ptr<std::FILE, decltype(close)> listing(::popen((command + " 2>/dev/null").c_str(), "re"));
    for (char line[2048]; listing && std::fgets(line, sizeof line, listing.get());)
        if (const auto entry = trimmed(line); entry.starts_with(start) && entry.find("=> /") != std::string::npos)
            return std::string(entry.substr(0, entry.rfind(" (0x")).substr(entry.find("=> /") + 3));
    return {};
}

/// Ours alone, on a file system that lets code run, and with nothing in its name that a list of paths would split at.
bool canHoldRecorder(const fs::path& folder)
{
    std::error_code ignored;
    if (!folder.is_absolute() || folder.string().find_first_of(" :;$") != std::string::npos)
        return false;
    fs::create_directories(folder.parent_path(), ignored);
    ::mkdir(folder.c_str(), 0755);
    struct stat status{};
    struct statvfs system{};
    return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH)) && ::statvfs(folder.c_str(), &system) == 0 &&
           !(system.f_flag & ST_NOEXEC);
}

/// It stays there, for the program may start processes that outlive the tracer.
std::string unpackRecorder()
{
    const std::string_view library(clscopeRecorderStart, clscopeRecorderEnd);
    const auto name =
        formatted("{}{}-{:016x}", trace::recorderFolderMark, ::geteuid(), std::hash<std::string_view>()(library));
    const auto cache = variable("XDG_CACHE_HOME").empty() ? variable("HOME") + "/.cache" : variable("XDG_CACHE_HOME");
    for (const fs::path place : {cache + "/clscope", variable("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")})
        try {
            const auto folder = place / name;
            if (!canHoldRecorder(folder))
                continue;
            std::error_code ignored;
            if (fs::file_size(folder / "libOpenCL.so.1", ignored) != library.size())
                saveFile(folder / "libOpenCL.so.1", library);
            fs::create_symlink("libOpenCL.so.1", folder / "libOpenCL.so", ignored);
            return folder;
        } catch (const SaveError&) {
            // The next place may have room.
        }
    throw LaunchError(
        launch_status::cannotStart,
        "There is nowhere to put the recorder. Set TMPDIR to a folder of yours in which programs may run.");
}

} // namespace

Injection injectionFor(const std::string& program, const std::string& tracePath)
{
    Injection injection;
    Strings versions;
    withElf(program, [&](Elf* elf) { std::tie(injection.untraced, versions) = unknownImportsOf(elf); });
    if (!versions.empty())
        return {.obstacle = formatted("Nothing was recorded: {} needs {} of the loader for {}, which this CLScope does "
                                      "not know. So it ran untraced.",
                                      program, sentenceList(versions), sentenceList(injection.untraced))};
    const auto folder = unpackRecorder();
    const auto recorder = folder + "/libOpenCL.so.1";
    auto& variables = injection.variables;
    variables[trace::fileVariable] = tracePath;
    const auto prepend = [&](const char* name, const std::string& ours) {
        variables[name] = variable(name).empty() ? ours : ours + ":" + variable(name);
    };
    // Preloading beats an RPATH, and the search path catches dlopen("libOpenCL.so").
    prepend("LD_LIBRARY_PATH", folder);
    const auto loader =
        injection.untraced.empty() ? "" : loaderListedBy("ldd " + shellQuoted(program), "libOpenCL.so.1 ");
    if (kindOf(program) != ProgramKind::ThirtyTwoBits) // its dynamic linker would complain on standard error
        prepend("LD_PRELOAD", recorder + (loader.empty() ? "" : ":" + loader));
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0"); // for a program whose own defaults hide the recorder's
    if (variable("NVTX_INJECTION64_PATH").empty())
        variables["NVTX_INJECTION64_PATH"] = recorder;
    return injection;
}

std::string cachedLoader()
{
    return loaderListedBy("/sbin/ldconfig -p", "libOpenCL.so.1 (libc6,x86-64");
}

std::string whyNothingWasRecorded(const std::string& program, unsigned loads)
{
    const auto start = "Nothing was recorded: " + program;
    switch (kindOf(program)) {
    case ProgramKind::ThirtyTwoBits: return start + " is a 32-bit program, and the recorder is for 64 bits.";
    case ProgramKind::Static:
        return start + " is linked statically, so the recorder cannot get in. Link it to libOpenCL.so.";
    case ProgramKind::Privileged:
        if (loads == 0)
            return start + " is setuid or has capabilities, so the system keeps the recorder out. Trace a plain copy.";
        break;
    case ProgramKind::Ordinary: break;
    }
    return start + (loads == 0 ? " never loaded the recorder" : " made no OpenCL call through libOpenCL.so") +
           ". It may not use OpenCL with these arguments, have a static loader built in, or open one by its full path. "
           "Or it starts the real program setuid, in 32 bits, in a container, with a cleared environment, "
           "or in the background: a trace ends when the program that it names does.";
}

} // namespace clscope::trace::start
