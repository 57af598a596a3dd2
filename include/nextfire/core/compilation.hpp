#pragma once

// With NEXTFIRE_SEPARATE_COMPILATION defined, the headers only declare what src/nextfire.cpp defines.

/// Stands before the definition of a function that the compiled mode keeps out of its users' source files.
#if defined(NEXTFIRE_SEPARATE_COMPILATION)
#define NEXTFIRE_DEFINITION
#else
#define NEXTFIRE_DEFINITION inline
#endif

/// Attributes of g++ and clang, which other compilers would warn of: `NEXTFIRE_GNU(cold, noinline) void f();`.
#if defined(__GNUC__) || defined(__clang__)
#define NEXTFIRE_GNU(...) [[using gnu: __VA_ARGS__]]
#else
#define NEXTFIRE_GNU(...)
#endif
