#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/error.hpp>

namespace nextfire {

/// How one database spells what SQL does not agree on. A statement names a member as `{skip_locked}` or, if its text
/// has a `%` for an argument, as `{after_ms: $2}`.
struct sql_dialect {
    std::string_view key;          ///< The type of an integer primary key.
    std::string_view bytes;        ///< The type of an `sql_type::bytes`.
    std::string_view timestamp;    ///< The type of `now`.
    std::string_view unique;       ///< A constraint on the column `%`, whose values may be of any length.
    std::string_view setup;        ///< Statements to run once the tables have been created.
    std::string_view before_move;  ///< Statements to run before the tables of version 1 are migrated.
    std::string_view
        after_move;  ///< Statements to run after that, while they are still there, with `_v1` after their names.
    std::string_view clock;          ///< The database's time in milliseconds if it is shared, and otherwise NULL.
    std::string_view now;            ///< The real time.
    std::string_view after_ms;       ///< `%` milliseconds after `now`.
    std::string_view as_time;        ///< The milliseconds `%`, for a person to read.
    std::string_view as_text;        ///< The bytes `%`, for a person to read.
    std::string_view for_update;     ///< Ends a SELECT that locks its rows.
    std::string_view skip_locked;    ///< The same, but it passes over those that are locked.
    std::string_view share_or_skip;  ///< The same, but it only keeps its rows from being deleted.
    std::string_view rows;           ///< The condition that a row is among those that `SELECT ... %` finds.
    std::string_view index;          ///< After a table's name: use the index `%`, for a planner that needs telling.
    std::string_view from_given;     ///< In an UPDATE or INSERT that is run for many rows, where its FROM would be.
    std::string_view using_given;    ///< In such a DELETE, where its USING would be.

    /// `statement` with each of the above in place of its name.
    [[nodiscard]] std::string expand(std::string_view statement) const {
        std::string text;
        for (std::size_t open = statement.find('{'); open != std::string_view::npos; open = statement.find('{')) {
            const std::size_t close = closing_brace(statement, open);
            text.append(statement.substr(0, open));
            append_word(statement.substr(open + 1, close - open - 1), text);
            statement.remove_prefix(close + 1);
        }
        return text.append(statement);
    }

    /// `statement` with `prefix` in place of the `$` of each parameter.
    static std::string rename_parameters(std::string_view statement, std::string_view prefix) {
        std::string text;
        for (const char c : statement) {
            c == '$' ? text.append(prefix) : text.append(1, c);
        }
        return text;
    }

private:
    static std::size_t closing_brace(std::string_view text, std::size_t at) {
        for (int depth = 1; depth > 0;) {
            at = text.find_first_of("{}", at + 1);
            depth += text.at(at) == '{' ? 1 : -1;
        }
        return at;
    }

    void append_word(std::string_view word, std::string& text) const {
        const std::size_t colon = word.find(':');
        for (const char c : spelling_of(word.substr(0, colon))) {
            c == '%' && colon != std::string_view::npos ? text.append(expand(word.substr(colon + 2)))
                                                        : text.append(1, c);
        }
    }

    [[nodiscard]] std::string_view spelling_of(std::string_view name) const {
        using entry = std::pair<std::string_view, std::string_view>;
        for (const auto& [known, spelling] : {entry{"key", key},
                                              {"bytes", bytes},
                                              {"timestamp", timestamp},
                                              {"unique", unique},
                                              {"setup", setup},
                                              {"before_move", before_move},
                                              {"after_move", after_move},
                                              {"clock", clock},
                                              {"now", now},
                                              {"after_ms", after_ms},
                                              {"as_time", as_time},
                                              {"as_text", as_text},
                                              {"for_update", for_update},
                                              {"skip_locked", skip_locked},
                                              {"share_or_skip", share_or_skip},
                                              {"rows", rows},
                                              {"index", index},
                                              {"from_given", from_given},
                                              {"using_given", using_given}}) {
            if (known == name) {
                return spelling;
            }
        }
        detail::raise("a statement has the unknown word {}", {detail::quote{name}});
    }
};

}  // namespace nextfire
