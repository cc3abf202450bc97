#include "system/shell_words.h"

#include "model/errors.h"

#include <wordexp.h>

namespace clscope {

Strings shellWords(const std::string& typed)
{
    if (trimmed(typed).empty())
        throw InputError("Type the command that runs your program.");
    // Patterns and variables depend on the program's folder and environment, which only its own shell has.
    if (typed.find_first_of("*?$`") != std::string::npos || words(typed).front().find('=') != std::string::npos)
        return {"sh", "-c", typed};
    wordexp_t expanded{};
    const int error = ::wordexp(typed.c_str(), &expanded, WRDE_NOCMD);
    if (error == WRDE_BADCHAR)
        return {"sh", "-c", typed};
    if (error != 0)
        throw InputError("The command has a quotation mark that is not closed.");
    const Strings command(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
    ::wordfree(&expanded);
    return command;
}

} // namespace clscope
