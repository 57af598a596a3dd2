#pragma once

#include <cstdio>
#include <exception>
#include <string>

#include <nextfire/core/text.hpp>

namespace nextfire::detail {

/// The message of the exception that is being handled.
inline std::string current_exception_message() {
    try {
        throw;
    } catch (const std::exception& thrown) {
        return thrown.what();
    } catch (const std::string& thrown) {
        return thrown;
    } catch (const char* thrown) {  // NOLINT(misc-throw-by-value-catch-by-reference): what `throw "why"` gives.
        return thrown;
    } catch (...) {
        return "an exception that is not a std::exception";
    }
}

inline void print_problem(const std::string& line) {
    static_cast<void>(std::fprintf(stderr, "nextfire: %s\n", line.c_str()));
}

/// Calls a handler, whose exception has nowhere to go but standard error.
template <class Call>
void call_shielded(const Call& call) {
    try {
        call();
    } catch (...) {
        print_problem("a handler threw: " + printable(current_exception_message()));
    }
}

}  // namespace nextfire::detail
