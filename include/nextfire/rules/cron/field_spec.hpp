#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/cron/fields.hpp>
#include <nextfire/rules/direction.hpp>

// The fields of a cron rule, and the values that one item of a field stands for.

namespace nextfire::detail {

/// The numbers are part of the hash behind `H`, so they never change.
enum class field_kind : std::uint8_t { second, minute, hour, month_day, month, weekday, year };

/// The first three letters of `name`, whatever their case, as one number.
constexpr std::uint32_t name_key(std::string_view name) {
    return static_cast<std::uint32_t>((name[0] & 0x1f) | (name[1] & 0x1f) << 8 | (name[2] & 0x1f) << 16);
}

template <std::size_t Count>
constexpr std::array<std::uint32_t, Count> name_keys(const std::array<std::string_view, Count>& names) {
    std::array<std::uint32_t, Count> keys{};
    for (std::size_t i = 0; i < Count; ++i) {
        keys[i] = name_key(names[i]);
    }
    return keys;
}

inline constexpr auto month_keys = name_keys(month_names);
inline constexpr auto weekday_keys = name_keys(weekday_names);

/// What one field of a cron rule allows.
struct field_spec {
    field_kind kind;
    int low;
    int high;
    const char* name;
    const char* units;                        ///< For "every 90 minutes".
    const std::string_view* names = nullptr;  ///< One for each value, if it has names.
    const std::uint32_t* keys = nullptr;      ///< The `name_key` of each.
    bool ends_on_sunday = false;  ///< A step with no range counts Monday to Sunday, as Spring's weekdays do.

    [[nodiscard]] constexpr int size() const { return high - low + 1; }

    /// The greatest number that may be written: where Sunday is 0, it is also 7.
    [[nodiscard]] constexpr int greatest() const { return kind == field_kind::weekday ? 7 : high; }
};

inline constexpr field_spec second_field{field_kind::second, 0, 59, "second", "seconds"};
inline constexpr field_spec minute_field{field_kind::minute, 0, 59, "minute", "minutes"};
inline constexpr field_spec hour_field{field_kind::hour, 0, 23, "hour", "hours"};
inline constexpr field_spec month_day_field{field_kind::month_day, 1, 31, "day of month", "days"};
inline constexpr field_spec month_field{field_kind::month, 1, 12, "month", "months", month_names.data(),
                                        month_keys.data()};
inline constexpr field_spec weekday_field{field_kind::weekday, 0, 6, "weekday", "days", weekday_names.data(),
                                          weekday_keys.data()};
inline constexpr field_spec spring_weekday_field{field_kind::weekday, 0,   6, "weekday", "days", weekday_names.data(),
                                                 weekday_keys.data(), true};
inline constexpr field_spec quartz_weekday_field{field_kind::weekday, 1, 7, "weekday", "days", weekday_names.data(),
                                                 weekday_keys.data()};
inline constexpr field_spec year_field{field_kind::year, first_cron_year, last_cron_year, "year", "years"};

/// Entry n has every nth bit set.
inline constexpr auto every_nth_bit = [] {
    std::array<std::uint64_t, 61> patterns{};
    for (std::size_t n = 1; n < patterns.size(); ++n) {
        for (std::size_t index = 0; index < 64; index += n) {
            patterns[n] |= std::uint64_t{1} << index;
        }
    }
    return patterns;
}();

/// One item of a list: `*`, `a`, `a-b` or `H`, with its step.
struct value_range {
    int first = 0;
    int last = 0;  ///< Past the field's end, if the range wraps.
    int stride = 1;
    bool is_single = false;  ///< One value with no range and no step, which `W`, `L` or `#` may follow.

    /// A bit for each value. A range that wraps is a rotation within the field's width.
    [[nodiscard]] constexpr std::uint64_t bits(const field_spec& field) const {
        const std::uint64_t run = every_nth_bit[static_cast<std::size_t>(stride)] & bit_range(0, last - first);
        const int shift = first - field.low;
        return ((run << shift | run >> (field.size() - shift)) & bit_range(0, field.size() - 1)) << field.low;
    }
};

}  // namespace nextfire::detail
