#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <nextfire/core/calendar.hpp>
#include <nextfire/zones/posix_rule.hpp>

namespace nextfire::detail {

/// A stretch of time over which a zone keeps one offset. All in seconds; `end` is the first one after it.
struct offset_span {
    std::int64_t begin;
    std::int64_t end;
    std::int64_t offset;
};

/// Further from 1970 than any instant, in seconds, with room to spare for arithmetic.
inline constexpr std::int64_t end_of_time = std::int64_t{1} << 58;

/// The one span of a zone that never changes.
constexpr offset_span endless_span(std::int64_t offset) {
    return {-end_of_time, end_of_time, offset};
}

/// A zone's offsets for all time, with an index that takes the place of a binary search.
///
/// A yearly rule is written out for 400 years, after which the calendar repeats. So a year that the file lists, one
/// that its footer covers and the year 9999 all cost the same.
class offset_table {
public:
    static constexpr std::size_t max_listed_changes = 20'000;

    /// A change after this is of no use to any schedule.
    static constexpr std::int64_t last_listed_time = (end_day + 366) * seconds_per_day;

    /// Starts a table to which at most `changes` calls of `add`, and then one of `finish`, are made.
    void start(int first_offset, std::size_t changes, bool has_yearly_rule) {
        changes_ = std::vector<change>(changes + 2 + (has_yearly_rule ? 2 * years_written : 0));
        changes_[0] = {-end_of_time, first_offset};
        count_ = 1;
    }

    /// From `time` on, the offset is `offset`. A change at or before the last one replaces it.
    void add(std::int64_t time, int offset) {
        while (time <= changes_[count_ - 1].time) {
            --count_;
        }
        if (offset != changes_[count_ - 1].offset) {
            changes_[count_++] = {time, offset};
        }
    }

    /// Lets `rule` govern all time after `listed_until`, and builds the index.
    void finish(const posix_rule& rule, std::int64_t listed_until) {
        if (rule.has_summer()) {
            write_out(rule, listed_until);
        } else {
            settled_from_ = changes_[count_ - 1].time;
        }
        changes_[count_] = {end_of_time, 0};
        build_index();
    }

    [[nodiscard]] offset_span span_at(std::int64_t time) const {
        std::int64_t shift = 0;
        if (time >= repeats_at_) [[unlikely]] {
            shift = ((time - repeats_at_) / cycle + 1) * cycle;
            time -= shift;
        }
        auto bucket = static_cast<std::size_t>((time >> bucket_bits) + 1);
        if (static_cast<std::uint64_t>((time >> bucket_bits) + 1) > last_bucket_) {
            bucket = time < 0 ? 0 : last_bucket_;
        }
        const change* at = &changes_[index_[bucket]];
        at += time >= at[1].time ? 1 : 0;  // A bucket seldom holds two changes, so the loop is seldom entered.
        while (time >= at[1].time) {
            ++at;
        }
        return {at->time + shift, at[1].time + shift, at->offset};
    }

    /// From this time on, in seconds, each year's changes depend on its calendar alone.
    [[nodiscard]] std::int64_t settled_from() const { return settled_from_; }

    [[nodiscard]] bool has_same_offsets(const offset_table& other) const {
        bool same = count_ == other.count_;
        for (std::size_t i = 0; same && i < count_; ++i) {
            same = changes_[i].time == other.changes_[i].time && changes_[i].offset == other.changes_[i].offset;
        }
        return same;
    }

    /// Whether both give the same offsets up to 2100, however much of that their files list and leave to a rule.
    [[nodiscard]] bool agrees_with(const offset_table& other) const {
        constexpr std::int64_t end = day_number(civil_date{2100, 1, 1}) * seconds_per_day;
        for (std::int64_t time = -end_of_time; time < end; time = span_at(time).end) {
            if (span_at(time).offset != other.span_at(time).offset || span_at(time).end != other.span_at(time).end) {
                return false;
            }
        }
        return true;
    }

private:
    struct change {
        std::int64_t time;
        int offset;
    };

    static constexpr int bucket_bits = 23;  // 97 days
    static constexpr std::int64_t cycle = days_per_cycle * seconds_per_day;

    /// One cycle, and some years at each end so that every span within it has both its neighbours.
    static constexpr int years_written = 408;

    void write_out(const posix_rule& rule, std::int64_t listed_until) {
        constexpr std::int64_t year_1900 = -25'567 * seconds_per_day;
        const int first_year = date_of((std::max)(listed_until, year_1900) / seconds_per_day).year - 1;
        for (int year = first_year; year < first_year + years_written; ++year) {
            const change summer{rule.to_summer.in_year(year) - rule.standard_offset, rule.summer_offset};
            const change standard{rule.to_standard.in_year(year) - rule.summer_offset, rule.standard_offset};
            const bool is_northern = summer.time <= standard.time;
            for (const change& next : {is_northern ? summer : standard, is_northern ? standard : summer}) {
                if (next.time > listed_until) {
                    add(next.time, next.offset);
                }
            }
        }
        settled_from_ = day_number(civil_date{first_year + 4, 1, 1}) * seconds_per_day;
        repeats_at_ = settled_from_ + cycle;
    }

    /// Bucket 0 is all time before 1970. Each entry is the change in force as its bucket starts.
    void build_index() {
        const std::int64_t last_change = changes_[count_ - 1].time;
        last_bucket_ = static_cast<std::size_t>(std::max<std::int64_t>(last_change, 0) >> bucket_bits) + 1;
        index_ = std::vector<std::uint16_t>(last_bucket_ + 1);
        // The first pass marks the bucket after each change and the second fills the gaps, so that neither branches.
        for (std::size_t i = 1; i < count_; ++i) {
            const std::int64_t time = changes_[i].time;
            const auto bucket = static_cast<std::size_t>(time < 0 ? 1 : (time >> bucket_bits) + 2);
            if (bucket <= last_bucket_) {
                index_[bucket] = static_cast<std::uint16_t>(i);
            }
        }
        std::uint16_t in_force = 0;
        for (std::uint16_t& entry : index_) {
            entry = in_force = (std::max)(entry, in_force);
        }
    }

    std::vector<change> changes_;  // `count_` of them, then one at the end of time.
    std::vector<std::uint16_t> index_;
    std::size_t last_bucket_ = 0;
    std::int64_t repeats_at_ = end_of_time;
    std::int64_t settled_from_ = 0;
    std::size_t count_ = 0;
};

}  // namespace nextfire::detail
