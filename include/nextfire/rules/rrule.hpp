#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/rules/rrule/pattern.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire {

/// One recurrence rule of RFC 5545 with its DTSTART: a set of wall times. For several, or RDATE and EXDATE, see
/// `schedule`.
///
/// `next_fire` places it as that RFC does, unless given a policy: a time in a gap is shifted, and one in a fold fires
/// on the first pass.
class rrule {
public:
    /// For the library's own parsers.
    explicit rrule(detail::blank /*tag*/) {}

    /// Reads "DTSTART:20270105T090000 RRULE:FREQ=MONTHLY;BYDAY=-1FR", or a rule alone if it needs no DTSTART. Of the
    /// options, only `min_period` applies.
    static result<rrule> parse(std::string_view text, const parse_options& options = {});

    /// The zone that DTSTART names, "UTC" for a `Z`, or else empty. It is yours to pass that zone to `next_fire`.
    [[nodiscard]] std::string_view zone_name() const { return zone_name_; }

    /// The first matching wall time strictly after `after`. With no zone to go by, it takes an `UNTIL` in UTC as a wall
    /// time; `next_fire` takes it as the instant that it is.
    [[nodiscard]] std::optional<wall_time> next(wall_time after) const {
        const std::optional<wall_time> match = detail::match_past<detail::direction::forward>(inside_, after);
        return match > until() ? std::nullopt : match;
    }

    /// The last matching wall time strictly before `before`.
    [[nodiscard]] std::optional<wall_time> previous(wall_time before) const {
        return detail::match_past<detail::direction::backward>(
            inside_, before > until() ? until() + std::chrono::seconds{1} : before);
    }

    /// `all_day` if every hour of its days has a match, else `fixed_times`.
    [[nodiscard]] nextfire::rhythm rhythm() const { return inside_.rhythm(); }

    /// Text that `parse` reads as an equal rule.
    [[nodiscard]] std::string to_string() const;

    /// The rule in English: "Every month on the last Friday at 09:00, from 5 January 2027".
    [[nodiscard]] std::string describe() const;

    /// Rules are equal if their parts, their DTSTART and the name of its zone are.
    friend bool operator==(const rrule&, const rrule&) = default;

private:
    friend detail::access;

    [[nodiscard]] wall_time until() const {
        return wall_time{std::chrono::seconds{inside_.parts.utc_until().value_or(detail::last_wall)}};
    }

    static result<rrule> parse_plain(std::string_view text, const parse_options& options);
    bool read(std::string_view text, detail::diagnosis& mistakes);

    detail::rrule_pattern inside_;
    std::string zone_name_;
};

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/rules/rrule_impl.hpp>
#endif
