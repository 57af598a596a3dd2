#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include <nextfire/core/compose.hpp>
#include <nextfire/rules/cron/field_spec.hpp>
#include <nextfire/rules/cron/fields.hpp>

// Writes a cron rule back as text. The fields hold only bits, so ranges and steps are found again here.

namespace nextfire::detail {

/// The least n for which `*/n` adds nothing to `bits`; 0 if they lack the field's first value.
inline int star_stride(std::uint64_t bits, const field_spec& field) {
    for (int stride = 1; stride <= field.size(); ++stride) {
        if ((value_range{field.low, field.high, stride}.bits(field) & ~bits) == 0) {
            return stride;
        }
    }
    return 0;
}

/// The n for which `bits` are exactly `*/n`, or 0.
inline int exact_star_stride(std::uint64_t bits, const field_spec& field) {
    const int stride = star_stride(bits, field);
    return stride != 0 && value_range{field.low, field.high, stride}.bits(field) == bits ? stride : 0;
}

/// `bits` as one range, if they are evenly spaced; otherwise one with a stride of 0.
inline value_range as_progression(std::uint64_t bits, const field_spec& field) {
    if (bits == 0) {
        return {.stride = 0};
    }
    const int first = first_bit<direction::forward>(bits);
    const int last = first_bit<direction::backward>(bits);
    const value_range range{first, last, first == last ? 1 : nearest_bit<direction::forward>(bits, first + 1) - first};
    return range.bits(field) == bits ? range : value_range{.stride = 0};
}

/// Builds the comma-separated list of one field.
class field_writer {
public:
    field_writer(std::string& out, const field_spec& field) : out_{out}, start_{out.size()}, field_{field} {}

    /// Starts another item, and gives the text to add it to.
    std::string& item() { return out_.append(out_.size() == start_ ? "" : ","); }

    void value(int number) {
        if (!field_.names) {
            append(out_, "{}", {number});
            return;
        }
        const std::string_view name = field_.names[number - field_.low];
        out_.append(1, to_lower(name[0])).append(slice(name, 1, 3));
    }

    /// Writes a run of values that are next to each other.
    void run(int first, int last) {
        item();
        value(first);
        if (last > first) {
            out_.append(last == first + 1 ? "," : "-");
            value(last);
        }
    }

    /// Writes `bits`. A leading star changes what some fields mean, so the caller says whether there is to be one.
    void values(std::uint64_t bits, bool star) {
        if (star) {
            const int stride = star_stride(bits, field_);
            append(item(), stride == 1 ? "*" : "*/{}", {stride});
            bits &= ~value_range{field_.low, field_.high, stride}.bits(field_);
        }
        const value_range even = as_progression(bits, field_);
        if (even.stride > 1 && std::popcount(bits) > 3 && !field_.names) {
            append(item(), "{}-{}/{}", {even.first, even.last, even.stride});
            return;
        }
        while (bits != 0) {
            const int first = first_bit<direction::forward>(bits);
            const int last = nearest_bit<direction::forward>(~bits, first) - 1;
            run(first, last);
            bits &= ~bit_range(first, last);
        }
    }

private:
    std::string& out_;
    std::size_t start_;
    const field_spec& field_;
};

/// Whether `*/n` is how a person would write `bits`.
inline bool reads_as_star(std::uint64_t bits, const field_spec& field) {
    const int stride = exact_star_stride(bits, field);
    return stride == 1 ||
           (stride != 0 && field.names == nullptr && (std::popcount(bits) > 2 || stride * 2 == field.size()));
}

inline void append_field(std::string& out, std::uint64_t bits, const field_spec& field, bool star) {
    field_writer{out, field}.values(bits, star);
    out.append(" ");
}

inline void append_month_days(std::string& out, const cron_fields& rule, bool star) {
    field_writer list{out, month_day_field};
    list.values(rule.month_days, star);
    for (int day = 1; day <= 31; ++day) {
        if (has_bit(rule.nearest_days, day)) {
            append(list.item(), "{}W", {day});
        }
        if (has_bit(rule.days_from_end, day)) {
            append(list.item(), day == 31 ? "L" : "L-{}", {31 - day});
        }
        if (has_bit(rule.nearest_from_end, day)) {
            append(list.item(), day == 31 ? "LW" : "L-{}W", {31 - day});
        }
    }
    out.append(" ");
}

inline void append_weekdays(std::string& out, const cron_fields& rule, bool star) {
    field_writer list{out, weekday_field};
    list.values(rule.plain_weekdays(), star);
    for (int weekday = 0; weekday < 7; ++weekday) {
        for (int week = 0; week < 5 && !has_bit(rule.plain_weekdays(), weekday); ++week) {
            if (has_bit(rule.weekdays, 7 * week + weekday)) {
                list.run(weekday, weekday);
                append(out, "#{}", {week + 1});
            }
        }
        if (has_bit(rule.last_weekdays, weekday)) {
            list.run(weekday, weekday);
            out.append("L");
        }
    }
}

/// The years of the set from `first` on that are evenly spaced. Fewer than three are not worth a step.
inline value_range year_run(const year_set& years, int first) {
    const int second = years.nearest<direction::forward>(first + 1);
    value_range run{first, first, second - first};
    while (second != 0 && years.nearest<direction::forward>(run.last + 1) == run.last + run.stride) {
        run.last += run.stride;
    }
    return run.stride == 1 || run.last > second ? value_range{first, run.last, run.last == first ? 1 : run.stride}
                                                : value_range{first, first};
}

template <class Action>
void for_each_year_run(const year_set& years, Action action) {
    for (int year = years.nearest<direction::forward>(0); year != 0;) {
        const value_range run = year_run(years, year);
        action(run);
        year = years.nearest<direction::forward>(run.last + 1);
    }
}

inline void append_years(std::string& out, const year_set& years) {
    field_writer list{out.append(" "), year_field};
    for_each_year_run(years, [&](value_range run) {
        if (run.stride == 1) {
            list.run(run.first, run.last);
        } else {
            append(list.item(), "{}-{}/{}", {run.first, run.last, run.stride});
        }
    });
}

inline std::string cron_text(const cron_fields& rule) {
    bool month_day_star = !rule.either_day && reads_as_star(rule.month_days, month_day_field);
    bool weekday_star = !rule.either_day && exact_star_stride(rule.plain_weekdays(), weekday_field) != 0 &&
                        std::popcount(rule.plain_weekdays()) > 2;

    // "Both day fields must match" takes a leading star, or else the Spring dialect, which has no years.
    const bool needs_marking = !rule.either_day && !month_day_star && !weekday_star;
    const bool as_spring = needs_marking && !rule.has_years;
    if (needs_marking && rule.has_years) {
        month_day_star = has_bit(rule.month_days, 1);
        weekday_star = !month_day_star;
    }

    std::string out;
    if (rule.seconds != bit(0) || rule.has_years || as_spring) {
        append_field(out, rule.seconds, second_field, reads_as_star(rule.seconds, second_field));
    }
    append_field(out, rule.minutes, minute_field,
                 rule.hours == all_hours ? reads_as_star(rule.minutes, minute_field) : rule.minute_star);
    append_field(out, rule.hours, hour_field, reads_as_star(rule.hours, hour_field));
    append_month_days(out, rule, month_day_star);
    append_field(out, rule.months, month_field, rule.months == all_months);
    append_weekdays(out, rule, weekday_star);
    if (rule.has_years) {
        append_years(out, rule.years);
    }
    out.append(as_spring ? " as spring" : "");
    return out;
}

}  // namespace nextfire::detail
