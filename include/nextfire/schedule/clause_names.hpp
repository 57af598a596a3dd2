#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/keywords.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>

namespace nextfire::detail {

enum class clause : std::uint8_t {
    in,
    counting,
    starting,
    ending,
    during,
    except,
    gap,
    fold,
    roll,
    holidays,
    weekend,
    shift,
    none
};

// Each of these is in the order of its enumerators. `automatic` is what no clause means, so it has no word.

inline constexpr keywords<12> clause_names = {{"in", "counting", "starting", "ending", "during", "except", "gap",
                                               "fold", "roll", "holidays", "weekend", "shift"}};
inline constexpr std::array<std::string_view, 4> gap_names = {"", "skip", "run_at_end", "shift"};
inline constexpr std::array<std::string_view, 4> fold_names = {"", "first", "last", "both"};
inline constexpr std::array<std::string_view, 3> roll_names = {"following", "preceding", "modified_following"};

inline clause clause_named(std::string_view word) {
    return static_cast<clause>(clause_names.find(word));
}

inline bool starts_clause(std::string_view text) {
    return clause_named(scanner{text}.word()) != clause::none;
}

/// Takes the words up to the next clause.
inline std::string_view take_rule_text(scanner& in) {
    in.skip_spaces();
    const std::string_view rest = in.rest();
    const auto ends_rule = [&](std::size_t at) {
        // "every weekend" is left whole, for the advice that it gets.
        return is_letter(rest[at]) && at > 0 && is_space(rest[at - 1]) && starts_clause(slice(rest, at)) &&
               !equal_ignoring_case(trim(slice(rest, 0, at)), "every");
    };
    std::size_t end = 0;
    while (end < rest.size() && !ends_rule(end)) {
        ++end;
    }
    in.skip(end);
    return trim(slice(rest, 0, end));
}

}  // namespace nextfire::detail
