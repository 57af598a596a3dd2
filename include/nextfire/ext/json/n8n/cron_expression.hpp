#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/values.hpp>

// n8n hands its cron expressions to the npm package `cron`, whose dialect is close to the standard one. The few
// differences are rewritten here, so that one parser serves both.
namespace nextfire::detail::n8n {

/// The fields of a macro that the standard dialect lacks. Any other text is given back as it is.
inline std::string_view without_macro(std::string_view text) {
    constexpr std::array<cron_macro, 4> macros{{{"@secondly", "* * * * * *"},
                                                {"@minutely", "* * * * *"},
                                                {"@weekdays", "0 0 * * 1-5"},
                                                {"@weekends", "0 0 * * 0,6"}}};
    for (const cron_macro& macro : macros) {
        if (equal_ignoring_case(text, macro.name)) {
            return macro.fields;
        }
    }
    return text;
}

/// Rewrites the fields of one expression in the standard dialect. What it cannot read, it leaves for the parser.
class cron_rewriter {
public:
    /// `place` is where the expression came from.
    cron_rewriter(const json_field& place, const trigger_scope& scope) : place_{place}, scope_{scope} {}

    /// `words` are 5 fields, or 6 with seconds first.
    [[nodiscard]] std::string rewrite(const std::vector<std::string>& words) const {
        constexpr std::array<field_spec, 6> specs{second_field,    minute_field, hour_field,
                                                  month_day_field, month_field,  weekday_field};
        std::string text;
        for (std::size_t i = 0; i < words.size(); ++i) {
            const field_spec& spec = specs[specs.size() - words.size() + i];
            const std::string list = rewrite_list(words[i], spec);
            const bool is_day = spec.kind == field_kind::month_day || spec.kind == field_kind::weekday;
            append(text, i == 0 ? "{}" : " {}", {is_day ? rewrite_days(list, spec) : list});
        }
        return text;
    }

private:
    [[nodiscard]] std::string rewrite_list(std::string_view list, const field_spec& spec) const {
        std::string text;
        for (std::size_t comma = list.find(','); comma != std::string_view::npos; comma = list.find(',')) {
            text += rewrite_step(slice(list, 0, comma), spec) + ",";
            list = slice(list, comma + 1);
        }
        return text + rewrite_step(list, spec);
    }

    /// A step may be larger than its field. And weekdays run to 7, so `1/2` ends on Sunday.
    [[nodiscard]] std::string rewrite_step(std::string_view item, const field_spec& spec) const {
        const std::string_view range = slice(item, 0, item.find('/'));
        scanner in{slice(item, range.size() + 1)};
        const std::int64_t step = in.number();
        if (step < 1 || !in.done() || range.empty() || to_lower(range.front()) == 'h') {
            return std::string{item};
        }
        if (step > spec.size()) {
            scope_.warn(place_,
                        R"(a step of {} is larger than the {} field, so n8n matches only the first value; for even )"
                        R"(spacing, give a Schedule Trigger the rule {"field": "{}", "{}Interval": {}})",
                        {step, spec.name, spec.units, spec.units, step});
        }
        const bool is_open = spec.kind == field_kind::weekday && range.find_first_of("*-") == std::string_view::npos;
        return compose(is_open ? "{}-7/{}" : "{}/{}", {range, (std::min)(step, std::int64_t{spec.size()})});
    }

    /// A day field restricts unless it holds all its values, where in the standard dialect it does unless it starts
    /// with a star.
    [[nodiscard]] std::string rewrite_days(const std::string& list, const field_spec& spec) const {
        const char* alone = spec.kind == field_kind::weekday ? "0 0 * * {}" : "0 0 {} * *";
        const result<cron> days = cron::parse(compose(alone, {list}), {.key = scope_.options().key});
        if (!days || list == "?") {
            return list;
        }
        if (*days == cron::parse("@daily").value()) {
            return "*";
        }
        return list.starts_with('*') ? compose("{}-{}{}", {spec.low, spec.high, slice(list, 1)}) : list;
    }

    const json_field& place_;
    const trigger_scope& scope_;
};

/// The cron expression in `value`, as n8n reads it.
inline schedule read_expression(const json_field& value, const trigger_scope& scope) {
    std::vector<std::string> words = cron_words(value.word());
    if (words.size() == 1) {
        words = cron_words(without_macro(words.front()));
    }
    if (words.size() > 6) {
        value.refuse("5 fields, or 6 with seconds first");
    }
    const json_field standard = words.size() < 5 ? value : value.holding(cron_rewriter{value, scope}.rewrite(words));
    return read_cron(standard, dialect::standard, scope.options());
}

}  // namespace nextfire::detail::n8n
