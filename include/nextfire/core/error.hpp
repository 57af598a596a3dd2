#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/text.hpp>

namespace nextfire {

/// Why something was refused, what to write instead and, for a mistake in a text, where it is.
class error {
public:
    /// An error that has no place in any text. A job reports failure by returning one.
    NEXTFIRE_GNU(noinline) explicit error(std::string message) : facts_{new facts{.message = std::move(message)}} {}

    /// An error about the `length` bytes of `text` that start at offset `position`.
    error(std::string message, std::string_view text, std::size_t position, std::size_t length = 1)
        : error{std::move(message)} {
        place(text, (std::min)(position, text.size()), length);
    }

    /// An error with no message: all that a constant expression can hold.
    constexpr error() = default;

    constexpr error(const error& other) : facts_{other.facts_ ? clone(*other.facts_) : nullptr} {}
    constexpr error(error&& other) noexcept : facts_{other.facts_} { other.facts_ = nullptr; }

    constexpr error& operator=(error other) noexcept {
        std::swap(facts_, other.facts_);
        return *this;
    }

    constexpr ~error() {
        if (facts_) {
            destroy(facts_);
        }
    }

    /// The cause and the fix, on one line: "hour 24 is outside 0-23; write 0 for midnight".
    [[nodiscard]] const std::string& message() const {
        static const std::string none;
        return facts_ ? facts_->message : none;
    }

    /// Whether the error points at a place in a text.
    [[nodiscard]] bool has_position() const { return column() != 0; }

    /// The offset of the mistake in bytes, from 0. Also 0 if the error has no place.
    [[nodiscard]] std::size_t position() const { return facts_ ? facts_->position : 0; }

    /// How many bytes the mistake covers, for a form to underline. 0 where something is missing.
    [[nodiscard]] std::size_t length() const { return facts_ ? facts_->length : 0; }

    /// The place of the mistake in characters, from 1; 0 if the error has no place.
    [[nodiscard]] std::size_t column() const { return facts_ ? facts_->column : 0; }

    /// The column and the message, then the text with the mistake underlined. With no place, just the message.
    [[nodiscard]] std::string to_string() const {
        return has_position() ? detail::compose("column {}: {}\n{}", {column(), message(), facts_->picture})
                              : message();
    }

private:
    // Behind a pointer, so that a result is hardly larger than its value and passing an error on is cheap to compile.
    struct facts {
        std::string message{};
        std::string picture{};  ///< The text around the mistake, and under it the marks.
        std::size_t position = 0;
        std::size_t length = 0;
        std::size_t column = 0;
    };

    // Out of line, or each copy and each end of a `result` would be compiled with them.
    NEXTFIRE_GNU(cold, noinline) static facts* clone(const facts& from) { return new facts{from}; }
    NEXTFIRE_GNU(cold, noinline) static void destroy(const facts* old) { delete old; }

    static std::size_t count_characters(std::string_view text) {
        std::size_t count = 0;
        for (const char c : text) {
            count += detail::is_continuation(c) ? 0U : 1U;
        }
        return count;
    }

    /// Appends `text` as one line, and returns how many columns that took.
    std::size_t draw(std::string_view text) {
        std::string flat{text};
        for (char& c : flat) {
            c = detail::is_space(c) ? ' ' : c;
        }
        const std::string safe = detail::printable(flat);
        facts_->picture.append(safe);
        return count_characters(safe);
    }

    void place(std::string_view text, std::size_t position, std::size_t length) {
        constexpr std::size_t reach = 50;  // Bytes shown on each side: a text may be 64 KiB long.
        const std::size_t first = position > reach ? position - reach : 0;
        const std::size_t end = position + (std::min)(length, reach);
        facts_->position = position;
        facts_->length = (std::min)(length, text.size() - position);
        facts_->column = count_characters(detail::slice(text, 0, position)) + 1;

        std::size_t indent = draw(first > 0 ? "  ..." : "  ");
        indent += draw(detail::slice(text, first, position));
        const std::size_t width = draw(detail::slice(text, position, end));
        draw(detail::slice(text, end, end + reach));
        facts_->picture.append(end + reach < text.size() ? "...\n" : "\n");
        facts_->picture.append(indent, ' ').append("^").append(width > 1 ? width - 1 : 0, '~');
    }

    facts* facts_ = nullptr;
};

/// What `result::value()`, and any call that has no `result` to return, throws.
class exception : public std::exception {
public:
    explicit exception(nextfire::error cause) : error_{std::move(cause)}, what_{error_.to_string()} {}

    /// The error's `to_string()`.
    [[nodiscard]] const char* what() const noexcept override { return what_.c_str(); }

    /// The cause, with its message and position apart.
    [[nodiscard]] const nextfire::error& error() const noexcept { return error_; }

private:
    nextfire::error error_;
    std::string what_;
};

namespace detail {

/// Throws `cause`. In a program built without exceptions, prints it and aborts.
[[noreturn]] NEXTFIRE_GNU(cold, noinline) inline void raise(const error& cause) {
#if defined(__cpp_exceptions)
    throw exception{cause};
#else
    std::fprintf(stderr, "nextfire: %s\n", cause.to_string().c_str());
    std::abort();
#endif
}

/// An error with no place, whose message is `compose(pattern, values)`.
inline error make_error(const char* pattern, pieces values = {}) {
    return error{compose(pattern, values)};
}

/// Raises `make_error(pattern, values)`.
[[noreturn]] NEXTFIRE_GNU(cold, noinline) inline void raise(const char* pattern, pieces values = {}) {
    raise(make_error(pattern, values));
}

}  // namespace detail
}  // namespace nextfire
