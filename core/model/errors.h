// The two kinds of error that reach a user as a message.
#pragma once

#include <stdexcept>

namespace clscope {

/// Something typed or opened cannot be used. The message says what is accepted.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A file could not be written. Whatever was there before is whole.
struct SaveError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace clscope
