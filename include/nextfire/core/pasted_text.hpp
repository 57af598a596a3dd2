#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>

// Text that was pasted from a web page, a chat or a file brings things along. None of them is valid in any grammar
// here, so a parser tries the text as it is, and only after a failure pays for tidying it.

namespace nextfire {

/// The longest text that any `parse` reads, in bytes.
inline constexpr std::size_t max_text_size = std::size_t{64} * 1024;

namespace detail {

/// The ASCII that a character stands for: a space, a hyphen, a quote, or nothing if it has no width.
constexpr std::optional<std::string_view> plain_form_of(std::uint32_t code) {
    const auto is_in = [&](std::uint32_t first, std::uint32_t last) { return code >= first && code <= last; };
    if (code == 0xa0 || code == 0x1680 || is_in(0x2000, 0x200a) || code == 0x202f || code == 0x205f || code == 0x3000) {
        return " ";
    }
    if (code == 0xad || is_in(0x200b, 0x200f) || is_in(0x202a, 0x202e) || is_in(0x2060, 0x2069) || code == 0xfeff) {
        return "";
    }
    if (is_in(0x2010, 0x2015) || code == 0x2212) {
        return "-";
    }
    if (is_in(0x2028, 0x2029)) {
        return "\n";
    }
    if (is_in(0x2018, 0x201b)) {
        return "'";
    }
    return is_in(0x201c, 0x201f) || code == 0xab || code == 0xbb ? std::optional<std::string_view>{"\""} : std::nullopt;
}

/// "U+00A0"
inline std::string code_point_name(std::uint32_t code) {
    std::string digits;
    for (; code != 0 || digits.size() < 4; code /= 16) {
        digits.insert(digits.begin(), std::string_view{"0123456789ABCDEF"}[code % 16]);
    }
    return compose("U+{}", {digits});
}

/// Where a long line may have been broken. By default nowhere.
struct line_folding {
    bool (*may_be_folded)(std::string_view first_line) = nullptr;
    bool (*is_continuation)(std::string_view line) = nullptr;  ///< Of a line that starts with white space.
};

/// A text without what pasting adds: odd spaces and dashes, comments, and quotes around the whole.
class tidy_text {
public:
    tidy_text(std::string_view pasted, line_folding folding) : pasted_{pasted}, origins_(pasted.size()) {
        make_plain();
        remove_quotes();
        remove_comments();
        remove_quotes();
        if (folding.may_be_folded) {
            unfold(folding);
        }
    }

    [[nodiscard]] std::string_view text() const { return text_; }

    /// `mistake`, which was found in `text()`, as one in the pasted text. A character outside ASCII is the likely
    /// cause.
    [[nodiscard]] error in_pasted(const error& mistake) const {
        for (std::size_t at = 0; at < text_.size(); ++at) {
            if (static_cast<unsigned char>(text_[at]) >= 0x80) {
                return blame_character(origins_[at], mistake.message());
            }
        }
        if (!mistake.has_position()) {
            return mistake;
        }
        const std::size_t at = mistake.position();
        const std::size_t first = at < text_.size() ? origins_[at] : end_of(at);
        return error{mistake.message(), pasted_, first,
                     mistake.length() == 0 ? 0 : end_of(at + mistake.length()) - first};
    }

private:
    /// Where in the pasted text the first `size` bytes of the tidy one end.
    [[nodiscard]] std::size_t end_of(std::size_t size) const {
        std::size_t end = size == 0 ? 0 : origins_[size - 1] + 1;
        while (size != 0 && end < pasted_.size() && is_continuation(pasted_[end])) {
            ++end;
        }
        return end;
    }

    [[nodiscard]] error blame_character(std::size_t at, std::string_view message) const {
        const utf8_character stray = first_character(slice(pasted_, at));
        if (stray.length == 0) {
            return error{compose("the byte {} is not UTF-8; save the text as UTF-8, or type that character again",
                                 {printable(slice(pasted_, at, at + 1))}),
                         pasted_, at};
        }
        const std::size_t guess = message.find("did you mean");
        const std::string_view fix =
            guess == std::string_view::npos ? "remove it, or type the character that was meant" : slice(message, guess);
        return error{compose("the character {} is not plain ASCII; {}", {code_point_name(stray.code), fix}), pasted_,
                     at, stray.length};
    }

    void make_plain() {
        for (std::size_t at = 0; at < pasted_.size();) {
            const utf8_character next = first_character(slice(pasted_, at));
            const std::optional<std::string_view> plain = next.length == 0 ? std::nullopt : plain_form_of(next.code);
            origins_[text_.size()] = at;
            text_.append(plain.value_or(slice(pasted_, at, at + 1)));
            at += plain ? next.length : 1;
        }
    }

    /// Removes what `length_at` finds: given the text and a place in it, it says how many bytes to drop there.
    template <class LengthAt>
    void remove(LengthAt length_at) {
        const std::string before = text_;
        std::size_t kept = 0;
        for (std::size_t at = 0; at < before.size();) {
            const std::size_t length = length_at(std::string_view{before}, at);
            if (length == 0) {
                text_[kept] = before[at];
                origins_[kept++] = origins_[at];
            }
            at += length == 0 ? 1 : length;
        }
        text_.resize(kept);
    }

    void remove_quotes() {
        const std::string_view whole = trim(text_);
        if (whole.size() < 2 || whole.front() != whole.back() || whole.find_first_of("\"'`") != 0) {
            return;
        }
        const auto first = static_cast<std::size_t>(whole.data() - text_.data());
        const std::size_t last = first + whole.size() - 1;
        remove([&](std::string_view /*text*/, std::size_t at) { return at == first || at == last ? 1U : 0U; });
    }

    /// A `#` that starts a word starts a comment, but not in "fri #3": without its end, that would be every Friday.
    void remove_comments() {
        remove([](std::string_view text, std::size_t at) -> std::size_t {
            if (text[at] != '#' || (at > 0 && !is_space(text[at - 1]))) {
                return 0;
            }
            const std::string_view comment = slice(text, at, text.find('\n', at));
            const std::string_view word = scanner{comment}.word();
            const bool is_suffix =
                word.size() == 2 && word.find_first_of("12345Ll") == 1 && at > 0 && trim(comment) == word;
            return is_suffix ? 0 : comment.size();
        });
    }

    /// RFC 5545 folds a long line anywhere, by adding a line end and one space or tab.
    void unfold(line_folding folding) {
        const auto line_at = [](std::string_view text, std::size_t at) { return slice(text, at, text.find('\n', at)); };
        bool may_be_folded = folding.may_be_folded(line_at(text_, 0));
        remove([&](std::string_view text, std::size_t at) -> std::size_t {
            const std::size_t line = at + (slice(text, at).starts_with("\r\n") ? 2 : 1);
            if (text[line - 1] != '\n') {
                return 0;
            }
            const std::string_view next = line_at(text, line);
            if (may_be_folded && (next.starts_with(' ') || next.starts_with('\t')) && folding.is_continuation(next)) {
                return line + 1 - at;
            }
            may_be_folded = folding.may_be_folded(next);
            return 0;
        });
    }

    std::string_view pasted_;
    std::string text_;
    std::vector<std::size_t> origins_;  ///< Where each byte of `text_` came from. Tidying only ever shortens.
};

/// After `parse(text)` has left an error in `parsed`, tries again with the text made tidy.
template <class T, class Parse>
NEXTFIRE_GNU(cold, noinline) void parse_as_pasted(result<T>& parsed, std::string_view text, Parse parse,
                                                  line_folding folding = {}) {
    if (text.size() > max_text_size) {
        return;
    }
    const tidy_text tidy{text, folding};
    if (tidy.text() != text) {
        parsed = parse(tidy.text());
    }
    if (!parsed) {
        parsed = tidy.in_pasted(parsed.error());
    }
}

/// What `parse` makes of `text`, or else of the text made tidy.
template <class Parse>
constexpr auto parse_typed_or_pasted(std::string_view text, Parse parse, line_folding folding = {}) {
    auto parsed = parse(text);
    if (!parsed && !std::is_constant_evaluated()) {
        parse_as_pasted(parsed, text, parse, folding);
    }
    return parsed;
}

}  // namespace detail
}  // namespace nextfire
