#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/error.hpp>
#include <nextfire/core/literal.hpp>
#include <nextfire/core/text.hpp>

namespace nextfire::detail {

/// The first mistake found in a text. Parsers work on views into that text, so a view is also a position.
class diagnosis {
public:
    enum class mode {
        report,  ///< Build an `error`.
        probe    ///< Only note that there was a mistake.
    };

    constexpr explicit diagnosis(std::string_view text, mode how = mode::report) : text_{text}, mode_{how} {}

    /// At compile time, where there can be no `error`, writes the first mistake to `message`.
    constexpr diagnosis(std::string_view text, literal_message& message) : text_{text}, literal_{&message} {}

    /// Notes a mistake at `where`, unless there was one before. Returns false, for `return mistakes.fail(...)`.
    constexpr bool fail(std::string_view where, const char* pattern, pieces values = {}) {
        if (!std::is_constant_evaluated()) {
            report(where, pattern, values);
        } else if (literal_ && !failed_) {
            append(*literal_,
                   where.empty() ? "at column {}: " : "at column {}, change {}: ", {position_of(where) + 1, where});
            append(*literal_, pattern, values);
        }
        failed_ = true;
        return false;
    }

    /// Notes a mistake at `where` in place of any before it: a wider view has found the true cause.
    constexpr bool overrule(std::string_view where, const char* pattern, pieces values = {}) {
        forget();
        return fail(where, pattern, values);
    }

    constexpr void forget() { failed_ = false; }

    /// Keeps the cause of the mistake that was noted, and replaces the fix: what follows the first "; ".
    void replace_fix(const char* pattern, pieces values) {
        const std::string_view old = error_.message();
        error_ = error{compose("{}; {}", {slice(old, 0, old.find("; ")), compose(pattern, values)}), text_,
                       error_.position(), error_.length()};
    }

    [[nodiscard]] constexpr bool failed() const { return failed_; }
    [[nodiscard]] constexpr error take() { return std::move(error_); }

private:
    [[nodiscard]] constexpr std::size_t position_of(std::string_view where) const {
        return static_cast<std::size_t>(where.data() - text_.data());
    }

    NEXTFIRE_GNU(cold, noinline) void report(std::string_view where, const char* pattern, pieces values) {
        if (!failed_ && mode_ == mode::report) {
            error_ = error{compose(pattern, values), text_, position_of(where), where.size()};
        }
    }

    std::string_view text_;
    error error_;
    literal_message* literal_ = nullptr;
    mode mode_ = mode::report;
    bool failed_ = false;
};

/// A place in a text that moves forwards as parts are taken.
class scanner {
public:
    /// What `number` gives for more digits than any field allows.
    static constexpr std::int64_t too_large = 1'000'000'000'000'000;

    constexpr explicit scanner(std::string_view text) : at_{text.data()}, end_{text.data() + text.size()} {}

    [[nodiscard]] constexpr bool done() const { return at_ == end_; }
    [[nodiscard]] constexpr bool at_word_end() const { return done() || is_space(*at_); }
    [[nodiscard]] constexpr char peek() const { return done() ? '\0' : *at_; }
    [[nodiscard]] constexpr const char* mark() const { return at_; }
    [[nodiscard]] constexpr std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

    /// What has been taken since `mark()` gave `start`.
    [[nodiscard]] constexpr std::string_view since(const char* start) const {
        return {start, static_cast<std::size_t>(at_ - start)};
    }

    /// A scanner of the same text from `start`, which `mark()` gave.
    [[nodiscard]] constexpr scanner at(const char* start) const {
        return scanner{{start, static_cast<std::size_t>(end_ - start)}};
    }

    constexpr void skip(std::size_t count) { at_ += count; }

    /// Takes `c` if it comes next. A letter is given in lower case, and matches either case.
    constexpr bool take(char c) {
        if (done() || (is_letter(c) ? *at_ | 0x20 : *at_) != c) {
            return false;
        }
        ++at_;
        return true;
    }

    /// Takes the characters that come next for as long as they pass `test`.
    template <class Test>
    constexpr std::string_view take_while(Test test) {
        const char* start = at_;
        const char* end = at_;  // A local stays in a register, where a member could be among the characters read.
        while (end != end_ && test(*end)) {
            ++end;
        }
        at_ = end;
        return since(start);
    }

    constexpr void skip_spaces() {
        while (!done() && is_space(*at_)) {
            ++at_;
        }
    }

    /// Takes the letters that come next, if any.
    constexpr std::string_view letters() {
        return take_while([](char c) { return is_letter(c); });
    }

    /// Takes white space, then all up to the next white space.
    constexpr std::string_view word() {
        skip_spaces();
        return take_while([](char c) { return !is_space(c); });
    }

    /// Takes the next word if it is `keyword`, in any case.
    constexpr bool take_word(std::string_view keyword) {
        scanner ahead = *this;
        if (!equal_ignoring_case(ahead.word(), keyword)) {
            return false;
        }
        *this = ahead;
        return true;
    }

    /// Takes the digits that come next; -1 if there are none.
    constexpr std::int64_t number() {
        if (!is_digit(peek())) {
            return -1;
        }
        std::int64_t value = *at_++ - '0';
        while (is_digit(peek())) {
            value = (std::min)(value * 10 + (*at_++ - '0'), too_large);
        }
        return value;
    }

    /// Takes digits that may have a sign; empty, taking nothing, if there are none.
    constexpr std::optional<std::int64_t> signed_number() {
        scanner ahead = *this;
        const bool is_negative = !ahead.take('+') && ahead.take('-');
        const std::int64_t value = ahead.number();
        if (value < 0) {
            return std::nullopt;
        }
        *this = ahead;
        return is_negative ? -value : value;
    }

    /// Takes a comma that may have white space before it.
    constexpr bool take_comma() {
        scanner ahead = *this;
        ahead.skip_spaces();
        if (!ahead.take(',')) {
            return false;
        }
        *this = ahead;
        return true;
    }

    /// Takes exactly `count` digits; -1, taking nothing, if there are fewer.
    constexpr int digits(std::size_t count) {
        scanner part{slice(rest(), 0, count)};
        const std::int64_t value = part.number();
        if (part.since(at_).size() != count) {
            return -1;
        }
        skip(count);
        return static_cast<int>(value);
    }

private:
    const char* at_;
    const char* end_;
};

}  // namespace nextfire::detail
