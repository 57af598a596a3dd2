#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/ext/json/values.hpp>
#include <nextfire/runtime/run.hpp>

// What n8n's Schedule Trigger hands to the next node.
namespace nextfire::detail::n8n {

inline nlohmann::json output(const run& fired, const zone& where) {
    const std::int64_t wall = wall_ms(fired.scheduled_at, where);
    const std::int64_t day = floor_div(wall, ms_per_day);
    const civil_date date = date_of(day);
    const std::string_view month = month_names[static_cast<std::size_t>(date.month - 1)];
    const std::int64_t hour = floor_mod(wall, ms_per_day) / 3'600'000;
    const padded minute{floor_mod(wall, 3'600'000) / 60'000};
    const padded second{floor_mod(wall, 60'000) / 1000};
    const std::string time = compose("{}:{}:{} {}", {(hour + 11) % 12 + 1, minute, second, hour < 12 ? "am" : "pm"});
    std::string offset;
    append_offset(offset, where.offset_at(fired.scheduled_at).count());

    return {{"timestamp", javascript_time(wall) + offset},
            {"Readable date", compose("{} {} {}, {}", {month, ordinal(date.day), date.year, time})},
            {"Readable time", time},
            {"Day of week", name_of_weekday(weekday_of(day))},
            {"Year", compose("{}", {date.year})},
            {"Month", month},
            {"Day of month", compose("{}", {padded{date.day}})},
            {"Hour", compose("{}", {padded{hour}})},
            {"Minute", compose("{}", {minute})},
            {"Second", compose("{}", {second})},
            {"Timezone", compose("{} (UTC{})", {where.name(), offset})}};
}

}  // namespace nextfire::detail::n8n
