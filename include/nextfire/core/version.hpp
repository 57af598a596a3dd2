#pragma once

// The one place that states the version. CMake and the Conan recipe read the three numbers from this file.

/// Stays 0 for as long as a minor release may change the interface. The changelog gives each upgrade step.
#define NEXTFIRE_VERSION_MAJOR 0  // NOLINT(modernize-macro-to-enum): these three are for #if.

/// Rises with each release that adds or changes something.
#define NEXTFIRE_VERSION_MINOR 2  // NOLINT(modernize-macro-to-enum)

/// Rises with each release that only mends faults.
#define NEXTFIRE_VERSION_PATCH 0  // NOLINT(modernize-macro-to-enum)

// Two steps, since # quotes an argument without expanding it.
#define NEXTFIRE_DETAIL_QUOTE(text) #text
#define NEXTFIRE_DETAIL_QUOTE_VALUE(macro) NEXTFIRE_DETAIL_QUOTE(macro)

/// The version as a string literal: "major.minor.patch".
#define NEXTFIRE_VERSION                                \
    NEXTFIRE_DETAIL_QUOTE_VALUE(NEXTFIRE_VERSION_MAJOR) \
    "." NEXTFIRE_DETAIL_QUOTE_VALUE(NEXTFIRE_VERSION_MINOR) "." NEXTFIRE_DETAIL_QUOTE_VALUE(NEXTFIRE_VERSION_PATCH)
