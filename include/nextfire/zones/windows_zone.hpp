#pragma once

// Asks Windows for its time zone, without <windows.h> and its macros.

#if defined(_WIN32)

#include <array>
#include <cstddef>
#include <string>

// As <windows.h> declares them, so that a program may include that too.
struct _TIME_DYNAMIC_ZONE_INFORMATION;
extern "C" __declspec(dllimport) unsigned long __stdcall GetDynamicTimeZoneInformation(_TIME_DYNAMIC_ZONE_INFORMATION*);

namespace nextfire::detail {

/// The layout of DYNAMIC_TIME_ZONE_INFORMATION.
struct windows_zone {
    struct season {
        std::array<wchar_t, 32> name;
        std::array<unsigned short, 8> start;
        long bias;
    };

    long bias;  ///< Minutes west of UTC.
    season standard;
    season summer;
    std::array<wchar_t, 128> key_name;  ///< "W. Europe Standard Time", in every language.
    unsigned char ignores_summer;

    /// False if Windows cannot say.
    bool read() {
        return ::GetDynamicTimeZoneInformation(reinterpret_cast<_TIME_DYNAMIC_ZONE_INFORMATION*>(this)) != ~0UL;
    }

    [[nodiscard]] std::string name() const {
        std::string ascii;
        for (std::size_t i = 0; i < key_name.size() && key_name[i] != 0; ++i) {
            ascii += static_cast<char>(key_name[i]);
        }
        return ascii;
    }
};

static_assert(sizeof(windows_zone) == 432);

}  // namespace nextfire::detail

#endif
