#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/text.hpp>

// Text is put together by the two functions here, which are never inlined. A chain of `std::string` sums at each
// message would be compiled, and optimised, in every program that includes the library.

namespace nextfire::detail {

/// Marks a user's text in a message. It is put in single quotes, made printable, and cut short when long.
struct quote {
    std::string_view text;
};

/// Marks a number that is padded with zeros to `width` digits.
struct padded {
    std::int64_t number;
    int width = 2;
};

/// What fills one `{}` of a pattern. It points into its argument, so it lives for one call.
class piece {
public:
    constexpr piece(std::string_view text) : text_{text} {}
    constexpr piece(const char* text) : text_{text} {}
    piece(const std::string& text) : text_{text} {}
    constexpr piece(quote user) : text_{user.text}, style_{as_quote} {}
    constexpr piece(padded value) : number_{value.number}, style_{value.width} {}
    constexpr piece(std::integral auto number) : number_{static_cast<std::int64_t>(number)}, style_{1} {}

    /// `out` is a string, or at compile time a `fixed_text`.
    template <class Text>
    constexpr void append_to(Text& out) const {
        if (style_ == as_text) {
            out.append(text_.data(), text_.size());
        } else if (style_ == as_quote) {
            append_quote(out);
        } else {
            append_number(out);
        }
    }

private:
    static constexpr int as_text = 0;
    static constexpr int as_quote = -1;

    template <class Text>
    constexpr void append_quote(Text& out) const {
        out.append("'", 1);
        out.append(text_.data(), text_.size());
        out.append("'", 1);
    }

    void append_quote(std::string& out) const {
        constexpr std::size_t longest = 60;
        std::size_t end = longest;
        while (end < text_.size() && end > longest - 3 && is_continuation(text_[end])) {
            --end;
        }
        out.append("'").append(printable(slice(text_, 0, end))).append(end < text_.size() ? "...'" : "'");
    }

    template <class Text>
    constexpr void append_number(Text& out) const {
        char digits[24];  // NOLINT(modernize-avoid-c-arrays)
        std::size_t first = sizeof digits;
        auto rest = number_ < 0 ? 0 - static_cast<std::uint64_t>(number_) : static_cast<std::uint64_t>(number_);
        for (int written = 0; rest != 0 || written < style_; ++written, rest /= 10) {
            digits[--first] = static_cast<char>('0' + rest % 10);
        }
        if (number_ < 0) {
            digits[--first] = '-';
        }
        out.append(&digits[first], sizeof digits - first);
    }

    std::string_view text_;
    std::int64_t number_ = 0;
    int style_ = as_text;  ///< If positive, the piece is `number_` with at least this many digits.
};

using pieces = std::initializer_list<piece>;

/// Appends `pattern` to `out`, with each `{}` replaced by the next of `values`.
template <class Text>
NEXTFIRE_GNU(noinline) constexpr void append(Text& out, const char* pattern, pieces values = {}) {
    const piece* value = values.begin();
    while (*pattern != '\0') {
        const char* end = pattern;
        while (*end != '\0' && (end[0] != '{' || end[1] != '}' || value == values.end())) {
            ++end;
        }
        out.append(pattern, static_cast<std::size_t>(end - pattern));
        if (*end == '\0') {
            return;
        }
        (value++)->append_to(out);
        pattern = end + 2;
    }
}

/// `pattern` with each `{}` replaced: `compose("hour {} in {}", {24, quote{text}})`.
NEXTFIRE_GNU(noinline) inline std::string compose(const char* pattern, pieces values = {}) {
    std::string text;
    append(text, pattern, values);
    return text;
}

}  // namespace nextfire::detail
