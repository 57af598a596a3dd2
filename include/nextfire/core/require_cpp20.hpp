#pragma once

// Every public header includes this first.

#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#error "nextfire needs C++20: compile with -std=c++20 or later (in CMake, link the target nextfire::nextfire)"
// A compiler goes on after #error, to a thousand more. It stops at a header that it cannot find.
#include <nextfire_needs_cpp20>
#endif
