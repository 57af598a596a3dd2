#pragma once

// With NEXTFIRE_SEPARATE_COMPILATION defined, the headers only declare what src/nextfire.cpp defines.

/// Stands before the definition of a function that the compiled mode keeps out of its users' source files.
#if defined(NEXTFIRE_SEPARATE_COMPILATION)
#define NEXTFIRE_DEFINITION
#else
#define NEXTFIRE_DEFINITION inline
#endif
