#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/cron/advice.hpp>
#include <nextfire/rules/cron/english.hpp>
#include <nextfire/rules/cron/fields.hpp>
#include <nextfire/rules/cron/text.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/rules/rule.hpp>
#include <nextfire/rules/spacing.hpp>

namespace nextfire {

/// A cron rule: a set of wall times. It is 80 bytes, never allocates, and works in constant expressions.
class cron {
public:
    /// For the library's own parsers.
    constexpr explicit cron(detail::blank /*tag*/) {}

    /// Reads a rule such as "0 9 * * mon-fri" or "@daily". A date that never comes is valid, and has no match.
    static constexpr result<cron> parse(std::string_view text, const parse_options& options = {}) {
        return detail::parse_typed_or_pasted(text, [&](std::string_view each) { return parse_plain(each, options); });
    }

    /// The first matching wall time strictly after `after`. For instants and zones, see `next_fire`.
    [[nodiscard]] constexpr std::optional<wall_time> next(wall_time after) const {
        return detail::match_past<detail::direction::forward>(inside_, after);
    }

    /// The last matching wall time strictly before `before`.
    [[nodiscard]] constexpr std::optional<wall_time> previous(wall_time before) const {
        return detail::match_past<detail::direction::backward>(inside_, before);
    }

    /// `all_day` if every hour matches; else `within_hours` if the minute field starts with `*`; else `fixed_times`.
    [[nodiscard]] constexpr nextfire::rhythm rhythm() const {
        if (inside_.hours == detail::all_hours) {
            return nextfire::rhythm::all_day;
        }
        return inside_.minute_star ? nextfire::rhythm::within_hours : nextfire::rhythm::fixed_times;
    }

    /// Text that `parse` reads, with default options, as an equal rule.
    [[nodiscard]] std::string to_string() const { return detail::cron_text(inside_); }

    /// The rule in English: "At 09:00, Monday to Friday".
    [[nodiscard]] std::string describe() const { return detail::capitalised(detail::cron_english(inside_)); }

    /// Rules are equal if their fields hold the same values, however they were written.
    friend constexpr bool operator==(const cron&, const cron&) = default;

private:
    friend detail::access;

    static constexpr result<cron> parse_plain(std::string_view text, const parse_options& options) {
        detail::diagnosis mistakes{text};
        const std::string_view bare = detail::trim(text);
        result<cron> parsed{std::in_place, detail::blank{}};
        if (!detail::check_size(text, mistakes) || !detail::parse_cron(bare, options, mistakes, parsed->inside_) ||
            !detail::check_spacing(*parsed, bare, options.min_period, mistakes)) {
            parsed = mistakes.take();
        }
        return parsed;
    }

    detail::cron_fields inside_;
};

namespace detail {

struct cron_literal {
    cron rule{blank{}};
    literal_message mistake{};
};

consteval cron_literal read_cron_literal(std::string_view text) {
    cron_literal read;
    diagnosis mistakes{text, read.mistake};
    parse_cron(trim(text), {}, mistakes, access::edit(read.rule));
    return read;
}

}  // namespace detail

inline namespace literals {

/// A cron rule that is read by the compiler, so a mistake in it is a compile error: `"30 2 * * *"_cron`.
template <detail::fixed_text Text>
consteval cron operator""_cron() {
    constexpr detail::cron_literal read = detail::read_cron_literal(Text.view());
    if constexpr (read.mistake.size() != 0) {
        detail::refuse_literal<read.mistake>();
    }
    return read.rule;
}

}  // namespace literals
}  // namespace nextfire
