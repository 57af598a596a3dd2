#pragma once

#include <cstddef>
#include <string_view>

#include <nextfire/core/text.hpp>

// What lets a mistake in a literal be the compiler's first error, in the parser's own words.

namespace nextfire::detail {

/// Text that can be a template's argument. What does not fit is dropped.
template <std::size_t Capacity>
struct fixed_text {
    char characters[Capacity]{};  // NOLINT(modernize-avoid-c-arrays): g++ prints only a plain array as text.
    std::size_t length = 0;

    constexpr fixed_text() = default;

    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    constexpr fixed_text(const char (&literal)[Capacity]) { append(&literal[0], Capacity - 1); }

    [[nodiscard]] constexpr std::size_t size() const { return length; }
    [[nodiscard]] constexpr std::string_view view() const { return {&characters[0], length}; }

    constexpr void append(const char* more, std::size_t count) {
        for (std::size_t i = 0; i < count && length + 1 < Capacity; ++i) {
            characters[length++] = more[i];
        }
    }
};

using literal_message = fixed_text<256>;

/// How much of `message` the compiler will show as one string. Clang prints at most 34 characters.
constexpr std::size_t shown_length(std::string_view message) {
#if defined(__clang__)
    const std::string_view fitting = slice(message, 0, 34);
    if (const std::size_t colon = fitting.find(": "); colon != std::string_view::npos) {
        return colon + 1;
    }
    const std::size_t space = fitting.rfind(' ');
    return fitting == message || space == std::string_view::npos ? fitting.size() : space;
#else
    return message.size();
#endif
}

/// Part of a message, in an array with no room to spare: only that does clang print as text.
template <std::size_t Length>
struct words {
    char characters[Length + 1]{};  // NOLINT(modernize-avoid-c-arrays)

    constexpr explicit words(std::string_view text) { characters[text.copy(&characters[0], Length)] = '\0'; }
};

/// Never defined, so that to use it is an error that shows its arguments.
template <auto... Words>
struct mistake_in_literal;

/// Stops the compiler with `Message`, of which `Words` hold the part before `From`.
template <literal_message Message, std::size_t From = 0, auto... Words>
constexpr void refuse_literal() {
    constexpr std::size_t length = shown_length(slice(Message.view(), From));
    constexpr words<length> more{slice(Message.view(), From)};
    if constexpr (From + length < Message.size()) {
        refuse_literal<Message, From + length + 1, Words..., more>();
    } else {
        static_assert(mistake_in_literal<Words..., more>::is_mended);
    }
}

}  // namespace nextfire::detail
