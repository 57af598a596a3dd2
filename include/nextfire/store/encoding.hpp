#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <nextfire/core/error.hpp>
#include <nextfire/core/instant.hpp>
#include <nextfire/runtime/timespan.hpp>

// The encoding of what stores keep: a number is its digits and a space, a string is its length, a space and its
// bytes, a list is its length and its items, and an optional is a list of at most one.
// A type lists its fields once, in `fields`, for both directions.
namespace nextfire::detail {

/// Lists the fields of a type of the store's own. Others have an overload.
template <class Value, class Visitor>
    requires requires(Value& value, Visitor& visit) { Value::fields(value, visit); }
void fields_of(Value& value, Visitor& visit) {
    Value::fields(value, visit);
}

/// `Type`, const or not.
template <class Value, class Type>
concept either_const = std::is_same_v<std::remove_const_t<Value>, Type>;

class document_writer {
public:
    template <class... Fields>
    void operator()(const Fields&... fields) {
        (write(fields), ...);
    }

    /// See `document_reader::at_end`.
    template <class... Fields>
    void at_end(const Fields&... fields) {
        (write(fields), ...);
    }

    std::string take() { return std::move(text_); }

private:
    void write(const std::string& bytes) {
        write(bytes.size());
        text_ += bytes;
    }
    void write(instant time) { write(time.time_since_epoch()); }
    void write(std::chrono::milliseconds span) { write(span.count()); }
    void write(timespan span) { write(span.count()); }
    void write(double real) { write(std::bit_cast<std::int64_t>(real)); }

    template <class Item>
    void write(const std::vector<Item>& items) {
        write(items.size());
        for (const Item& item : items) {
            write(item);
        }
    }

    template <class Item>
    void write(const std::optional<Item>& item) {
        write(item.has_value());
        if (item) {
            write(*item);
        }
    }

    template <class Value>
    void write(const Value& value) {
        if constexpr (std::is_class_v<Value>) {
            fields_of(value, *this);
        } else {
            std::array<char, 24> digits{};
            char* end =
                std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<std::int64_t>(value)).ptr;
            *end++ = ' ';
            text_.append(digits.data(), end);
        }
    }

    std::string text_;
};

/// Throws `nextfire::exception` at anything that `document_writer` would not have written.
class document_reader {
public:
    explicit document_reader(std::string_view text) : rest_{text} {}

    template <class... Fields>
    void operator()(Fields&... fields) {
        (read(fields), ...);
    }

    /// Fields that keep their defaults if the text ends before them. Whatever follows them is passed over. So a
    /// field can be added to the end of such a document with no migration, and older releases still read it.
    template <class... Fields>
    void at_end(Fields&... fields) {
        ((rest_.empty() ? void() : read(fields)), ...);
        is_open_ended_ = true;
    }

    void expect_end() const { require(rest_.empty() || is_open_ended_); }

    static void require(bool holds) {
        if (!holds) {
            raise("what is stored for it is damaged; restore the database from a backup, or remove the job");
        }
    }

private:
    std::int64_t number() {
        std::int64_t value = 0;
        const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        require(failure == std::errc{} && rest_.starts_with(' '));
        rest_.remove_prefix(1);
        return value;
    }

    /// Every byte or item takes at least a byte, so a damaged length cannot ask for much memory.
    std::size_t length() {
        const std::int64_t count = number();
        require(count >= 0 && std::cmp_less_equal(count, rest_.size()));
        return static_cast<std::size_t>(count);
    }

    void read(std::string& bytes) {
        const std::size_t count = length();
        bytes = rest_.substr(0, count);
        rest_.remove_prefix(count);
    }
    void read(instant& time) { time = instant{std::chrono::milliseconds{number()}}; }
    void read(std::chrono::milliseconds& span) { span = std::chrono::milliseconds{number()}; }
    void read(timespan& span) { span = std::chrono::milliseconds{number()}; }
    void read(double& real) { real = std::bit_cast<double>(number()); }

    template <class Item>
    void read(std::vector<Item>& items) {
        for (std::size_t count = length(); count > 0; --count) {
            read(items.emplace_back());
        }
    }

    template <class Item>
    void read(std::optional<Item>& item) {
        item.reset();
        if (number() != 0) {
            read(item.emplace());
        }
    }

    template <class Value>
    void read(Value& value) {
        if constexpr (std::is_class_v<Value>) {
            fields_of(value, *this);
        } else {
            const std::int64_t stored = number();
            value = static_cast<Value>(stored);
            require(static_cast<std::int64_t>(value) == stored);
        }
    }

    std::string_view rest_;
    bool is_open_ended_ = false;
};

template <class Document>
std::string encode(const Document& document) {
    document_writer writer;
    writer(document);
    return writer.take();
}

/// As `encode`, but nothing at all for a document that has its defaults. All its fields are `at_end`.
template <class Document>
std::string encode_unless_default(const Document& document) {
    static const std::string defaults = encode(Document{});
    std::string text = encode(document);
    return text == defaults ? std::string{} : text;
}

template <class Document>
Document decode(std::string_view text) {
    Document document;
    document_reader reader{text};
    reader(document);
    reader.expect_end();
    return document;
}

}  // namespace nextfire::detail
