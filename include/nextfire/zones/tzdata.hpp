#pragma once

// Builds the IANA time zone database into the program, for machines that have no zone files. Include it in any one
// source file. A zone that the machine does have is still read from its file, which may be newer.

#include <nextfire/core/require_cpp20.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/zones/tzdata_table.hpp>
#include <nextfire/zones/zone_source.hpp>

namespace nextfire {

/// The IANA release that is built in: a year and a letter.
inline constexpr std::string_view embedded_tzdata_release = detail::tzdata::release;

namespace detail::tzdata {

// A row holds only what offsets depend on, in half the space of a TZif file. Its words are: the POSIX rule for times
// after the last change; the zone's offsets, earliest first; "|"; and the changes. A change is one digit that picks
// an offset, then the seconds since the change before it, or since 1970. Numbers are in base 36.

inline std::int64_t from_base36(std::string_view digits) {
    std::int64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value, 36);
    return value;
}

inline void append_big_endian(std::string& bytes, std::uint64_t value, int size) {
    for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) {
        bytes += static_cast<char>(value >> shift);
    }
}

inline std::string tzif_header(std::size_t change_count, std::size_t type_count) {
    std::string bytes = "TZif2";
    bytes.resize(32);  // Reserved bytes, and the counts of indicators and leap seconds.
    append_big_endian(bytes, change_count, 4);
    append_big_endian(bytes, type_count, 4);
    append_big_endian(bytes, 0, 4);  // No abbreviations.
    return bytes;
}

/// The row as TZif, so that built-in zones pass through the same reader as files do.
inline std::string to_tzif(std::string_view row) {
    constexpr std::size_t type_size = 6;
    scanner in{row};
    const std::string_view rule = in.word();

    std::string types;
    while (!in.take_word("|")) {
        append_big_endian(types, static_cast<std::uint64_t>(from_base36(in.word())), 4);
        append_big_endian(types, 0, 2);  // The daylight saving flag and the abbreviation.
    }

    std::string times;
    std::string type_indices;
    std::int64_t time = 0;
    while (!in.done()) {
        const std::string_view change = in.word();
        time += from_base36(slice(change, 1));
        append_big_endian(times, static_cast<std::uint64_t>(time), 8);
        type_indices += static_cast<char>(from_base36(slice(change, 0, 1)));
    }

    const std::string unused_32_bit_block = tzif_header(0, 1) + std::string(type_size, '\0');
    const std::string block = tzif_header(type_indices.size(), types.size() / type_size) + times + type_indices + types;
    return unused_32_bit_block + block + '\n' + std::string{rule} + '\n';
}

inline std::string read_zone(std::string_view name) {
    const auto offset = proper_name(names, name).data() - names.data();
    const auto line = std::count(names.begin(), names.begin() + offset, '\n');
    return to_tzif(rows[static_cast<std::size_t>(line)]);
}

inline constexpr embedded_zones zones{names, read_zone};

struct registration {
    registration() { fallback_zones.store(&zones); }
};

// The earliest priority that programs may use: static objects in other source files may already name a zone.
NEXTFIRE_GNU(init_priority(101)) inline const registration at_startup;

}  // namespace detail::tzdata
}  // namespace nextfire
