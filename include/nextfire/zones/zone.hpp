#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/zones/zone_data.hpp>

// Windows has no zone files.
#if defined(_WIN32) || defined(NEXTFIRE_EMBED_TZDATA)
#include <nextfire/zones/tzdata.hpp>
#endif

namespace nextfire {

/// How often a zone's clocks show one wall time.
enum class wall_time_kind : std::uint8_t {
    unique,  ///< Once.
    gap,     ///< Never: they jump over it.
    fold     ///< Twice: they are set back over it.
};

/// When a zone's clocks show one wall time.
struct wall_time_facts {
    wall_time_kind kind = wall_time_kind::unique;
    instant first{};  ///< The first time that it shows; in a gap, the instant at which the gap ends.
    instant last{};   ///< The same as `first`, except in a fold.
};

/// A stretch of time over which a zone keeps one offset.
struct zone_span {
    std::chrono::sys_seconds begin{};
    std::chrono::sys_seconds end{};  ///< The first second after it. Far in the future if the offset stays.
    std::chrono::seconds offset{};   ///< East of UTC.
};

class zone;

namespace detail {
constexpr zone zone_of(const zone_data* data);
constexpr const zone_data* data_of(zone place);
}  // namespace detail

/// A time zone, right for every year. It is one pointer wide, and any thread may use or copy it.
class zone {
public:
    /// UTC.
    constexpr zone() = default;

    /// UTC, which needs no zone files.
    [[nodiscard]] static constexpr zone utc() { return {}; }

    /// The zone with an IANA or a Windows name in any letter case, or at a fixed offset: "+05:30" or "UTC+05:30", east
    /// being plus.
    ///
    /// Its file is read once, from `TZDIR` or else /usr/share/zoneinfo. An unknown name is an error that offers the
    /// nearest one; so is a damaged file. Neither falls back to UTC.
    static result<zone> locate(std::string_view name);

    /// The zone that the machine is set to, by `TZ` or else /etc/localtime or Windows' setting. Nothing uses it unless
    /// you pass it on.
    static result<zone> current();

    /// Reads the files of all loaded zones again, for `locate` and `reloaded` to give from now on.
    ///
    /// A zone whose file is now damaged or gone keeps its rules and is named in the error; the others are updated.
    static result<void> reload();

    /// This zone on the newest data. A `zone` itself never changes.
    [[nodiscard]] zone reloaded() const { return locate(name()).value_or(*this); }

    /// "Europe/Berlin", "+05:30" or "UTC". The text lives as long as the program.
    [[nodiscard]] std::string_view name() const { return data_ ? std::string_view{data_->name} : "UTC"; }

    /// The stretch of constant offset that holds `time`.
    template <class Duration>
    [[nodiscard]] constexpr zone_span span_at(std::chrono::sys_time<Duration> time) const {
        using std::chrono::seconds;
        const detail::offset_span span = span_at_second(second_of(detail::floor_ms(time).time_since_epoch()));
        return {std::chrono::sys_seconds{seconds{span.begin}}, std::chrono::sys_seconds{seconds{span.end}},
                seconds{span.offset}};
    }

    /// How far ahead of UTC the clocks are at `time`: -5h in New York in winter.
    template <class Duration>
    [[nodiscard]] constexpr std::chrono::seconds offset_at(std::chrono::sys_time<Duration> time) const {
        return span_at(time).offset;
    }

    /// What the clocks show at `time`.
    template <class Duration>
    [[nodiscard]] constexpr std::chrono::local_time<std::chrono::milliseconds> wall_time_at(
        std::chrono::sys_time<Duration> time) const {
        const instant shifted = detail::saturating_add(detail::floor_ms(time), offset_at(time));
        return std::chrono::local_time<std::chrono::milliseconds>{shifted.time_since_epoch()};
    }

    /// When the clocks show `wall`. In New York, 02:30 on 2027-03-14 is in a gap that ends at 07:00 UTC.
    template <class Duration>
    [[nodiscard]] constexpr wall_time_facts lookup(std::chrono::local_time<Duration> wall) const {
        const std::chrono::milliseconds ms = detail::floor_ms(wall.time_since_epoch());
        const std::int64_t second = second_of(ms);
        const auto shown_in = [&](const detail::offset_span& span) {
            return detail::saturating_add(instant{ms}, std::chrono::seconds{-span.offset});
        };
        detail::offset_span span = span_at_second(second - detail::max_offset);
        while (second >= span.end + span.offset) {
            span = span_at_second(span.end);
        }
        if (second < span.begin + span.offset) {
            const instant gap_end = detail::floor_ms(std::chrono::sys_seconds{std::chrono::seconds{span.begin}});
            return {wall_time_kind::gap, gap_end, gap_end};
        }
        if (second >= span.end - detail::max_offset) {
            if (const detail::offset_span later = span_at_second(span.end); second >= later.begin + later.offset) {
                return {wall_time_kind::fold, shown_in(span), shown_in(later)};
            }
        }
        return {wall_time_kind::unique, shown_in(span), shown_in(span)};
    }

    /// Zones are equal if they have one name, even if `reload` came between them. A link is not equal to its target.
    friend bool operator==(zone a, zone b) {
        return a.data_ == b.data_ || detail::equal_ignoring_case(a.name(), b.name());
    }

private:
    friend constexpr zone detail::zone_of(const detail::zone_data* data);
    friend constexpr const detail::zone_data* detail::data_of(zone place);

    constexpr explicit zone(const detail::zone_data* data) : data_{data} {}

    static result<zone> locate_plain(std::string_view name);

    static constexpr std::int64_t second_of(std::chrono::milliseconds ms) {
        return detail::floor_div(ms.count(), 1000);
    }

    [[nodiscard]] constexpr detail::offset_span span_at_second(std::int64_t second) const {
        return detail::span_in(data_, second);
    }

    const detail::zone_data* data_ = nullptr;
};

namespace detail {

constexpr zone zone_of(const zone_data* data) {
    return zone{data};
}

constexpr const zone_data* data_of(zone place) {
    return place.data_;
}

/// When the clocks of `place` first reach the wall time `ms`.
inline wall_time_facts lookup_ms(zone place, std::int64_t ms) {
    return place.lookup(std::chrono::local_time<std::chrono::milliseconds>{std::chrono::milliseconds{ms}});
}

/// The instant that RFC 5545 gives the wall time `ms`: in a gap by the offset from before it, in a fold the first pass.
inline std::int64_t shifted_instant(zone place, std::int64_t ms) {
    const wall_time_facts facts = lookup_ms(place, ms);
    if (facts.kind != wall_time_kind::gap) {
        return count_of(facts.first);
    }
    return ms - place.offset_at(facts.first - std::chrono::seconds{1}).count() * 1000;
}

/// The instant that `stamp` names in `place`, in milliseconds: in a gap its end, in a fold the first pass.
inline std::int64_t resolve(timestamp stamp, zone place) {
    return stamp.kind == timestamp::form::utc ? stamp.ms : count_of(lookup_ms(place, stamp.ms).first);
}

}  // namespace detail

/// `time` on the clocks of `place`, with their offset: "2027-03-14T03:00:00-04:00". UTC itself gets a "Z".
template <class Duration>
[[nodiscard]] std::string to_iso(std::chrono::sys_time<Duration> time, zone place) {
    if (place == zone::utc()) {
        return to_iso(time);
    }
    std::string text;
    detail::append_timestamp(text,
                             {place.wall_time_at(time).time_since_epoch().count(), detail::timestamp::form::wall});
    detail::append_offset(text, place.offset_at(time).count());
    return text;
}

/// As `parse_instant(text)`, but a time with no offset is on the clocks of `place`. One in a gap gives the end of
/// the gap, and one in a fold its first pass.
inline result<instant> parse_instant(std::string_view text, zone place) {
    const result<detail::timestamp> stamp = detail::parse_timestamp(text);
    if (!stamp) {
        return stamp.error();
    }
    return detail::instant_at(detail::resolve(*stamp, place));
}

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/zones/zone_impl.hpp>
#endif
