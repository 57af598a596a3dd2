#pragma once

#include <nextfire/core/require_cpp20.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace nextfire::detail {

// <cctype> depends on the locale and is not constexpr, so these know ASCII alone.

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_space(char c) {
    return c <= ' ' && (c == ' ' || (c >= '\t' && c <= '\r'));  // The first test settles most characters.
}

constexpr char to_lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

constexpr bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/// Whether `c` is a byte of a UTF-8 character other than its first.
constexpr bool is_continuation(char c) {
    return (static_cast<unsigned char>(c) & 0xc0U) == 0x80;
}

/// The part of `text` from offset `first` up to offset `last`. Unlike `substr` it has no path that throws.
constexpr std::string_view slice(std::string_view text, std::size_t first, std::size_t last = std::string_view::npos) {
    last = (std::min)(last, text.size());
    first = (std::min)(first, last);
    return {text.data() + first, last - first};
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) {
        return false;
    }
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (to_lower(a[i]) != to_lower(b[i])) {
            return false;
        }
    }
    return true;
}

constexpr bool starts_ignoring_case(std::string_view text, std::string_view prefix) {
    return equal_ignoring_case(slice(text, 0, prefix.size()), prefix);
}

/// The index of `word` among `names`, in any letter case; their count if it is none of them.
template <class Names>
constexpr std::size_t index_of(std::string_view word, const Names& names) {
    std::size_t index = 0;
    while (index < names.size() && !equal_ignoring_case(word, names[index])) {
        ++index;
    }
    return index;
}

/// `text` without the white space around it.
constexpr std::string_view trim(std::string_view text) {
    while (!text.empty() && is_space(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_space(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Spreads every bit of `value` over the whole result: the finaliser of SplitMix64.
constexpr std::uint64_t mix_bits(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
    return value ^ (value >> 31U);
}

/// 64-bit FNV-1a of the bytes of `text`, then `mix_bits`. Stored schedules depend on it, so it never changes.
constexpr std::uint64_t stable_hash(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : text) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    }
    return mix_bits(hash);
}

struct utf8_character {
    std::uint32_t code = 0;
    std::size_t length = 0;  ///< In bytes; 0 if they are not UTF-8.
};

/// The character that `text`, which is not empty, starts with.
constexpr utf8_character first_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return {lead, 1};
    }
    const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
    if (lead < 0xc2 || lead > 0xf4 || text.size() < length) {
        return {};
    }
    std::uint32_t code = lead & (0x7fU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if (!is_continuation(text[i])) {
            return {};
        }
        code = code << 6U | (static_cast<unsigned char>(text[i]) & 0x3fU);
    }
    const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    const bool no_character = (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff;
    return overlong || no_character ? utf8_character{} : utf8_character{code, length};
}

/// The length of the character that `text` starts with; 0 if that is a control character or not UTF-8.
constexpr std::size_t printable_length(std::string_view text) {
    const auto [code, length] = first_character(text);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) ? 0 : length;
}

/// `text` with each control character (C0 and C1) and each byte that is not UTF-8 written as `\xNN`,
/// so that it can neither steer a terminal nor break a log line.
inline std::string printable(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string safe;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        if (length == 0) {
            const auto byte = static_cast<unsigned char>(text.front());
            safe.append("\\x").append(1, digits[byte / 16]).append(1, digits[byte % 16]);
        }
        safe.append(slice(text, 0, length));
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return safe;
}

/// Keeps, of the names it is shown, the one that `word` is most likely a misspelling of.
class name_guesser {
public:
    /// A name may be as many edits away as a third of the word's length, up to `most_edits`.
    explicit name_guesser(std::string_view word, std::size_t most_edits = longest)
        : word_{word}, fewest_edits_{(std::min)(word.size() / 3, most_edits) + 1} {}

    /// Whether `name` is nearer than every name before it, and near enough to offer.
    bool improves(std::string_view name) {
        if (word_.size() > longest || name.size() > longest) {
            return false;
        }
        const std::size_t edits = edits_to(name);
        if (edits >= fewest_edits_) {
            return false;
        }
        fewest_edits_ = edits;
        return true;
    }

private:
    static constexpr std::size_t longest = 64;

    /// Edit distance, blind to case. Swapping two neighbours, the commonest slip, counts as one edit.
    [[nodiscard]] std::size_t edits_to(std::string_view name) const {
        std::size_t rows[3][longest + 1] = {};  // NOLINT(modernize-avoid-c-arrays)
        const auto same = [&](std::size_t i, std::size_t j) { return to_lower(word_[i - 1]) == to_lower(name[j - 1]); };
        for (std::size_t i = 0; i <= word_.size(); ++i) {
            std::size_t* row = rows[i % 3];
            const std::size_t* above = rows[(i + 2) % 3];
            for (std::size_t j = 0; j <= name.size(); ++j) {
                if (i == 0 || j == 0) {
                    row[j] = i + j;
                    continue;
                }
                row[j] = (std::min)({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
                if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
                    row[j] = (std::min)(row[j], rows[(i + 1) % 3][j - 2] + 1);
                }
            }
        }
        return rows[word_.size() % 3][name.size()];
    }

    std::string_view word_;
    std::size_t fewest_edits_;
};

/// The candidate to offer as "did you mean" for `word`: at most one edit for every three letters, whatever the case.
/// Empty if none is that near. The answer points into `candidates`.
template <class Names = std::initializer_list<std::string_view>>
std::string_view nearest_name(std::string_view word, const Names& candidates) {
    name_guesser guesser{word};
    std::string_view nearest;
    for (const std::string_view name : candidates) {
        if (guesser.improves(name)) {
            nearest = name;
        }
    }
    return nearest;
}

}  // namespace nextfire::detail
