#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/text.hpp>

// Messages in the library's own form, "cause; fix", for a host that adds its own to them.
namespace nextfire {

/// `compose("hour {} in {}", {24, quote{text}})`: the pattern with each `{}` replaced by a text, an integer or a quote.
using detail::compose;

/// The values of one `compose`. They point into their arguments, so they live for one call.
using detail::pieces;

/// `quote{text}` marks a user's text in a message. It is put in single quotes, made printable, and cut short when long.
using detail::quote;

/// `printable(text)` writes control characters, and bytes that are not UTF-8, as `\xNN`: safe in a terminal or a log.
using detail::printable;

/// `stable_hash(text)`: 64 bits that are the same on every platform and in every version, to name things in a store.
using detail::stable_hash;

/// `nearest_name(word, names)`: the one to offer as "did you mean", or an empty view if none is near.
using detail::nearest_name;

/// Keys, or the words that a value may be.
using word_list = std::vector<std::string_view>;

/// "a, b or c".
inline std::string list_words(const word_list& words) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const char* joint = i + 1 == words.size() ? " or " : ", ";
        text.append(i == 0 ? "" : joint).append(words[i]);
    }
    return text;
}

/// A fix to offer in place of another. The parsers write theirs for a C++ caller with a whole schedule at hand, which
/// is no help to someone who has only a JSON key or a command line.
struct advice {
    std::string_view clue;  ///< What a message must mention.
    std::string_view fix;   ///< What to write in its place.
};

/// `message` with the fix of the first of `table` whose clue it holds. Lines after the fix's own are kept.
inline std::string with_advice(std::string_view message, std::initializer_list<advice> table) {
    const std::string_view line = message.substr(0, message.find('\n'));
    for (const advice& each : table) {
        if (const std::size_t clue = line.find(each.clue); clue != std::string_view::npos) {
            const std::size_t before = line.rfind("; ", clue);
            const std::size_t cause_end = before != std::string_view::npos ? before : line.find("; ", clue);
            return compose("{}; {}{}", {line.substr(0, cause_end), each.fix, message.substr(line.size())});
        }
    }
    return std::string{message};
}

}  // namespace nextfire
