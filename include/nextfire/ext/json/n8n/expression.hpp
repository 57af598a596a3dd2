#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/ext/json/values.hpp>

// The few of n8n's expressions whose value can be known without running JavaScript.
namespace nextfire::detail::n8n {

/// The N of `Math.floor(Math.random() * N)`; -1 for any other code.
inline std::int64_t random_limit(std::string_view code) {
    scanner in{code};
    const auto take = [&](std::string_view token) {
        in.skip_spaces();
        const bool found = in.rest().starts_with(token);
        in.skip(found ? token.size() : 0);
        in.skip_spaces();
        return found;
    };
    const auto opening = {"Math.floor", "(", "Math.random", "(", ")", "*"};
    const std::int64_t limit = std::ranges::all_of(opening, take) ? in.number() : -1;
    return take(")") && in.done() ? limit : -1;
}

/// What the `code` between `{{` and `}}` comes to. `salt` keeps one random value from following another.
inline std::string evaluate(const json_field& place, std::string_view code, const read_options& options,
                            std::uint64_t salt) {
    constexpr std::string_view variable = "$vars.";
    const std::string_view name = slice(code, variable.size());
    const auto is_name_part = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
    if (code.starts_with(variable) && !name.empty() && std::ranges::all_of(name, is_name_part)) {
        return read_variable(place, name, options);
    }
    if (!code.empty() && std::ranges::all_of(code, is_digit)) {
        return std::string{code};
    }
    const std::int64_t limit = random_limit(code);
    if (limit < 1) {
        place.fail(
            "the expression {} cannot be worked out at activation; write a plain value, {{ 12 }}, {{ $vars.name }} or "
            "{{ Math.floor(Math.random() * N) }}",
            {quote{code}});
    }
    if (options.key.empty()) {
        place.fail("{} picks its value from a key, and none was given; pass one, such as the workflow's name",
                   {quote{code}});
    }
    return std::to_string(mix_bits(stable_hash(options.key) + salt) % static_cast<std::uint64_t>(limit));
}

/// `value`, which is kept under `key`, with its expression worked out if it has one. `{}` counts as missing.
inline json_field resolved(const json_field& value, std::string_view key, const read_options& options) {
    if (value.value().is_object() && value.value().empty()) {
        return value.holding(nullptr);
    }
    if (!value.word().starts_with('=')) {
        return value;
    }
    std::uint64_t salt = stable_hash(key);
    const auto work_out = [&](std::string_view code) { return evaluate(value, code, options, salt++); };
    return value.holding(expand_templates(value, value.word().substr(1), work_out));
}

}  // namespace nextfire::detail::n8n
