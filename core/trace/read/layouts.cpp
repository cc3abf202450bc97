#include "trace/read/layouts.h"

namespace clscope::trace {

std::string functionTable()
{
    return join(mapped(functions,
                       [](const FunctionInfo& info) {
                           return std::string(info.name) + ':' + info.letters.data() + (info.enqueues() ? "+" : "");
                       }),
                " ");
}

Layouts layoutsOf(std::string_view table)
{
    return mapped(words(table), [](const std::string& entry) {
        const auto colon = std::min(entry.find(':'), entry.size());
        Layout layout{.enqueues = entry.ends_with('+')};
        for (const char letter : entry.substr(colon, 100))
            if (letter != ':' && letter != '+')
                layout.words[letter & 127] = static_cast<std::int8_t>(++layout.commandPart);
        const auto* known = findBy(functions, &FunctionInfo::name, entry.substr(0, colon));
        if (known && known->enqueues() == layout.enqueues)
            layout.function = static_cast<Function>(known - functions);
        return layout;
    });
}

} // namespace clscope::trace
