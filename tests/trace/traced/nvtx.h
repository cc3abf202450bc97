// The program's side of NVTX: it loads the library that the environment names, and lets it fill a table of functions.
#pragma once

#include <cstdlib>

#include <dlfcn.h>

class Nvtx {
public:
    Nvtx()
    {
        const char* path = std::getenv("NVTX_INJECTION64_PATH");
        if (void* library = path ? ::dlopen(path, RTLD_LAZY) : nullptr)
            reinterpret_cast<int (*)(const void* (*)(unsigned))>(::dlsym(library, "InitializeInjectionNvtx2"))(
                exported);
    }

    int push(const char* name) const
    {
        return slots[pushSlot] ? reinterpret_cast<int (*)(const char*)>(slots[pushSlot])(name) : 0;
    }
    int pop() const { return slots[popSlot] ? reinterpret_cast<int (*)()>(slots[popSlot])() : 0; }

private:
    using Function = void (*)();
    static constexpr unsigned pushSlot = 9, popSlot = 11, slotCount = 16;
    static inline Function slots[slotCount];

    static int tableOf(int module, Function*** table, unsigned* size)
    {
        static Function* places[slotCount];
        for (unsigned i = 1; i < slotCount; ++i)
            places[i] = &slots[i];
        *table = places;
        *size = slotCount;
        return module == 1;
    }

    static const void* exported(unsigned kind)
    {
        static const struct {
            std::size_t size;
            decltype(&tableOf) get;
        } callbacks{sizeof callbacks, tableOf};
        return kind == 1 ? &callbacks : nullptr;
    }
};
