#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/pasted_text.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/text.hpp>

namespace nextfire {

/// The longest JSON text that is read, in bytes.
inline constexpr std::size_t max_json_size = std::size_t{16} << 20U;

/// How deep the lists and objects of a JSON text may nest.
inline constexpr std::size_t max_json_depth = 128;

/// JSON that is still text: a literal, a `std::string` or a `std::string_view`.
template <class T>
concept json_text = !requires { typename T::json_pointer; } && std::is_convertible_v<const T&, std::string_view>;

/// Whether a JSON text may have comments, as `// ...` and `/* ... */`. People write them, and programs do not.
enum class json_comments { allow, refuse };

namespace detail {

/// Whether `character` is a space outside ASCII, such as a no-break or a zero-width one.
inline bool is_odd_space(utf8_character character) {
    return character.length > 1 && trim(plain_form_of(character.code).value_or("?")).empty();
}

/// The path of the member `key` of the object at `parent`: "rule.interval".
inline std::string member_path(const std::string& parent, std::string_view key) {
    const bool plain = !key.empty() && key.size() <= 60 &&
                       std::ranges::all_of(key, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
    if (!plain) {
        return compose("{}[{}]", {parent, quote{key}});
    }
    return compose(parent.empty() ? "{}{}" : "{}.{}", {parent, key});
}

/// Builds a document from the parser's events. nlohmann's own builder has no limit on depth, and of two equal keys
/// keeps the last without a word.
class json_builder final : public nlohmann::json::json_sax_t {
public:
    /// The parser would skip a byte order mark too, but count it as a column.
    json_builder(std::string_view text, json_comments comments)
        : text_{slice(text, text.starts_with("\xEF\xBB\xBF") ? 3 : 0)}, comments_{comments} {}

    result<nlohmann::json> build() {
        constexpr bool to_the_end = true;
        if (!nlohmann::json::sax_parse(text_, this, nlohmann::json::input_format_t::json, to_the_end,
                                       comments_ == json_comments::allow)) {
            return error{std::move(mistake_)};
        }
        // The parser takes a NUL for the end, and would drop what follows.
        if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos) {
            return error{broken_at(nul, "remove the NUL character")};
        }
        return std::move(root_);
    }

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(value); }
    bool binary(binary_t& value) override { return add(value); }
    bool start_object(std::size_t /*size*/) override { return open(nlohmann::json::object()); }
    bool start_array(std::size_t /*size*/) override { return open(nlohmann::json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        open_.back().key = name;
        if (open_.back().container->contains(name)) {
            mistake_ = compose("{}: this key appears twice; keep one", {path(open_.size())});
        }
        return mistake_.empty();
    }

    bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                     const nlohmann::json::exception& cause) override {
        mistake_ = broken_at(bytes_read - 1, reason(cause.what(), slice(text_, 0, bytes_read - 1)));
        return false;
    }

private:
    struct level {
        nlohmann::json* container;
        std::string key{};  ///< In an object, the member being read.
    };

    nlohmann::json& next_place() {
        if (open_.empty()) {
            return root_;
        }
        nlohmann::json& container = *open_.back().container;
        return container.is_array() ? container.emplace_back() : container[open_.back().key];
    }

    bool add(nlohmann::json value) {
        next_place() = std::move(value);
        return true;
    }

    bool open(nlohmann::json container) {
        if (open_.size() == max_json_depth) {
            mistake_ = compose("{}...: nested deeper than the limit of {} levels", {path(4), max_json_depth});
            return false;
        }
        open_.push_back({&(next_place() = std::move(container))});
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    /// The first `depth` steps of the way to the value being read.
    [[nodiscard]] std::string path(std::size_t depth) const {
        std::string way;
        for (std::size_t i = 0; i < depth; ++i) {
            const nlohmann::json& container = *open_[i].container;
            way =
                container.is_array() ? compose("{}[{}]", {way, container.size() - 1}) : member_path(way, open_[i].key);
        }
        return way;
    }

    [[nodiscard]] std::string broken_at(std::size_t offset, std::string_view why) const {
        const std::string_view before = slice(text_, 0, offset);
        const std::string_view on_its_line = slice(before, before.rfind('\n') + 1);
        const auto line = std::ranges::count(before, '\n') + 1;
        const auto column = std::ranges::count_if(on_its_line, std::not_fn(is_continuation)) + 1;
        return compose("line {}, column {}: not valid JSON: {}", {line, column, why});
    }

    /// The word that holds the byte at `offset`, or that ends there.
    [[nodiscard]] std::string_view word_at(std::size_t offset) const {
        constexpr std::string_view ends = " \t\r\n,:[]{}";
        return slice(text_, slice(text_, 0, offset).find_last_of(ends) + 1, text_.find_first_of(ends, offset));
    }

    /// What to change, for the slips that people make by hand. Otherwise the parser's own words, less the token that
    /// it quotes, which may be megabytes long.
    [[nodiscard]] std::string reason(std::string_view words, std::string_view before) const {
        words = slice(words, 0, words.find("; last read"));
        const auto says = [words](std::string_view part) { return words.find(part) != std::string_view::npos; };
        if (trim(text_).empty()) {
            return "the text is empty";
        }
        if (says("UTF-8") || slice(text_, 0, 4).find('\0') != std::string_view::npos) {
            return "the text is not UTF-8; save it as UTF-8";
        }
        if (says("number overflow")) {
            return "the number is too large";
        }
        const bool in_list = !open_.empty() && open_.back().container->is_array();
        if (says("unexpected '}'; expected string literal") || (in_list && says("unexpected ']'"))) {
            return "remove the comma before this bracket";
        }
        if (std::string fix = fix_for_character(slice(text_, before.size())); !fix.empty() && !says("invalid string")) {
            return fix;
        }
        if (says("invalid literal")) {
            return compose("{} is no JSON value; write a number, true, false, null, or text in double quotes",
                           {quote{word_at(before.size())}});
        }
        return printable(slice(words, words.find(" - ") + 3));
    }

    /// What to do about the character that `rest` starts with, which is outside any string; nothing if it is ordinary.
    [[nodiscard]] std::string fix_for_character(std::string_view rest) const {
        if (rest.starts_with('/') || rest.starts_with('#')) {
            return comments_ == json_comments::allow ? "start a comment with //" : "remove the comment";
        }
        if (rest.starts_with('\'') || rest.starts_with("\xE2\x80\x9C")) {
            return "write text in straight double quotes (\")";
        }
        const utf8_character stray = rest.empty() ? utf8_character{} : first_character(rest);
        if (stray.length < 2) {
            return {};
        }
        return compose(is_odd_space(stray) ? "{} is a no-break or other special space; replace each with a plain space"
                                           : "the character {} can only stand inside double quotes",
                       {code_point_name(stray.code)});
    }

    std::string_view text_;
    json_comments comments_;
    nlohmann::json root_;
    std::vector<level> open_;
    std::string mistake_;
};

}  // namespace detail

/// Parses JSON from outside: UTF-8, with or without a byte order mark, within `max_json_size` and `max_json_depth`.
///
/// An error gives the line and column or, for a key that appears twice in one object, its path.
inline result<nlohmann::json> parse_json(std::string_view text, json_comments comments = json_comments::allow) {
    if (text.size() > max_json_size) {
        return detail::make_error("the JSON is longer than the limit of {} MiB", {max_json_size >> 20U});
    }
    return detail::json_builder{text, comments}.build();
}

}  // namespace nextfire
