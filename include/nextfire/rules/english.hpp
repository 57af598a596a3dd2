#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/rules/month_days.hpp>

// The pieces of English that every kind of rule is described with.

namespace nextfire::detail {

inline std::string capitalised(std::string text) {
    if (!text.empty() && is_letter(text.front())) {
        text.front() = static_cast<char>(text.front() & ~0x20);
    }
    return text;
}

/// Builds "a, b and c".
class english_list {
public:
    explicit english_list(const char* last_joint = " and ") : last_joint_{last_joint} {}

    void add(const char* pattern, pieces values = {}) {
        if (count_++ > 0) {
            last_comma_ = text_.size();
            text_.append(", ");
        }
        append(text_, pattern, values);
    }

    [[nodiscard]] std::size_t size() const { return count_; }

    [[nodiscard]] std::string text() const {
        return count_ < 2
                   ? text_
                   : compose("{}{}{}", {slice(text_, 0, last_comma_), last_joint_, slice(text_, last_comma_ + 2)});
    }

private:
    std::string text_;
    const char* last_joint_;
    std::size_t last_comma_ = 0;
    std::size_t count_ = 0;
};

inline std::string number_text(int number) {
    return compose("{}", {number});
}

/// "1st", "22nd"
inline std::string ordinal(int number) {
    constexpr std::string_view endings = "thstndrd";
    const int last = number / 10 % 10 == 1 || number % 10 > 3 ? 0 : number % 10;
    const auto at = static_cast<std::size_t>(last) * 2;
    return compose("{}{}", {number, slice(endings, at, at + 2)});
}

/// "09:30"
inline std::string clock_text(std::int64_t seconds) {
    std::string text;
    append_clock(text, seconds);
    return text;
}

/// "25 December 2027"
inline std::string date_english(std::int64_t day) {
    const civil_date date = date_of(day);
    return compose("{} {} {}", {date.day, month_names[static_cast<std::size_t>(date.month - 1)], date.year});
}

/// "09:30", "09:30:15" or "09:30:15.250". The end of a span that crosses midnight lies past 24 hours.
inline std::string time_of_day_text(std::int64_t ms) {
    ms -= ms > ms_per_day ? ms_per_day : 0;
    if (ms % 1000 == 0) {
        return clock_text(ms / 1000);
    }
    return compose("{}:{}.{}", {clock_text(ms / 60'000 * 60), padded{ms / 1000 % 60}, padded{ms % 1000, 3}});
}

/// "25 December 2027", or with the time, "09:00 UTC on 25 December 2027".
inline std::string timestamp_english(timestamp stamp) {
    std::string date = date_english(floor_div(stamp.ms, ms_per_day));
    if (stamp.kind == timestamp::form::date) {
        return date;
    }
    return compose("{}{} on {}", {time_of_day_text(floor_mod(stamp.ms, ms_per_day)),
                                  stamp.kind == timestamp::form::utc ? " UTC" : "", date});
}

/// "every minute", "every 5 minutes"
inline std::string every_text(std::int64_t count, std::string_view unit) {
    return count == 1 ? compose("every {}", {unit}) : compose("every {} {}s", {count, unit});
}

/// "first", "20th", "last", "second-to-last". A negative place counts from the end.
inline std::string place_english(int place) {
    constexpr std::array<std::string_view, 5> words = {"first", "second", "third", "fourth", "fifth"};
    const int size = place < 0 ? -place : place;
    const std::string word = size <= 5 ? std::string{words[static_cast<std::size_t>(size - 1)]} : ordinal(size);
    return place == -1 ? "last" : compose(place < 0 ? "{}-to-last" : "{}", {word});
}

/// "first, second and last", of places that are sorted as numbers.
inline std::string places_english(const std::vector<int>& places, const char* last_joint = " and ") {
    english_list list{last_joint};
    for (const bool from_end : {false, true}) {
        for (const int place : places) {
            if ((place < 0) == from_end) {
                list.add("{}", {place_english(place)});
            }
        }
    }
    return list.text();
}

/// Calls `action` with the first and the last of each three or more bits in a row, and with each other bit twice.
template <class Action>
void for_each_run(std::uint64_t bits, Action action) {
    while (bits != 0) {
        const int first = first_bit<direction::forward>(bits);
        const int end = nearest_bit<direction::forward>(~bits, first) - 1;
        const int last = end - first >= 2 ? end : first;
        action(first, last);
        bits &= ~bit_range(first, last);
    }
}

/// Adds the name of each bit to `list`. Three or more in a row become "first to last".
inline void add_runs(english_list& list, std::uint64_t bits, std::string (*name)(int)) {
    for_each_run(bits,
                 [&](int first, int last) { list.add(last == first ? "{}" : "{} to {}", {name(first), name(last)}); });
}

inline std::string runs_text(std::uint64_t bits, std::string (*name)(int), const char* last_joint = " and ") {
    english_list list{last_joint};
    add_runs(list, bits, name);
    return list.text();
}

/// If `bits`, of a cycle `size` long, are one run over its end, moves the part at the start up past the end.
constexpr std::uint64_t joined_over_end(std::uint64_t bits, int size) {
    const int head = first_bit<direction::forward>(~bits);
    const std::uint64_t joined = bits >> head << head | (bit(head) - 1) << size;
    const bool is_one_run = ((joined + (joined & (0 - joined))) & joined) == 0;
    return head < size && is_one_run ? joined : bits;
}

/// "Monday to Friday", "Saturday and Sunday". Sunday is bit 0, and is named last.
inline std::string weekdays_english(std::uint64_t days, const char* last_joint = " and ") {
    return runs_text(
        joined_over_end(from_monday(days), 7),
        [](int index) { return std::string{weekday_names[static_cast<std::size_t>(index + 1) % 7]}; }, last_joint);
}

/// "March", "November to February". January is bit 1.
inline std::string months_english(std::uint64_t months) {
    return runs_text(joined_over_end(months >> 1U, 12),
                     [](int index) { return std::string{month_names[static_cast<std::size_t>(index) % 12]}; });
}

}  // namespace nextfire::detail
