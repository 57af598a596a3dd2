#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/pasted_text.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/ext/json/message.hpp>
#include <nextfire/ext/json/parse.hpp>
#include <nextfire/schedule/elapsed_parser.hpp>

namespace nextfire {
namespace detail {

inline bool contains(const word_list& words, std::string_view word) {
    return std::ranges::find(words, word) != words.end();
}

/// `name` in lower case, with no `_`, `-` or space: what "Every 15 minutes" and "every_15_minutes" have in common.
inline std::string bare_name(std::string_view name) {
    const bool is_ascii = std::ranges::none_of(name, is_continuation);
    std::string letters{is_ascii ? name : tidy_text{name, {}}.text()};
    std::erase_if(letters, [](char c) { return c == '_' || c == '-' || is_space(c); });
    std::ranges::transform(letters, letters.begin(), to_lower);
    return letters;
}

/// `text` without the spaces around it, of whatever kind.
inline std::string_view trim_all_spaces(std::string_view text) {
    std::size_t first = text.size();
    std::size_t end = 0;
    for (std::size_t at = 0; at < text.size();) {
        const utf8_character next = first_character(slice(text, at));
        const std::size_t after = at + (next.length == 0 ? 1 : next.length);
        if (!is_space(text[at]) && !is_odd_space(next)) {
            first = (std::min)(first, at);
            end = after;
        }
        at = after;
    }
    return slice(text, first, end);
}

/// The one of `known` that `key` looks like a slip for; empty if there is none, or if `key` is known.
///
/// A match is an error, so this is stricter than `nearest_name`, which takes "timestamp" for "timeframe".
inline std::string_view intended_key(std::string_view key, const word_list& known) {
    if (contains(known, key)) {
        return {};
    }
    const std::string word = bare_name(key);
    name_guesser guesser{word, 2};
    std::string_view nearest;
    for (const std::string_view name : known) {
        const std::string letters = bare_name(name);
        const bool is_near_in_length = letters.size() + 2 >= word.size() && word.size() + 2 >= letters.size();
        nearest = is_near_in_length && guesser.improves(letters) ? name : nearest;
    }
    return nearest;
}

}  // namespace detail

/// A value in a document, or the place of a missing one, with the path that leads to it.
///
/// With it a host reads its own keys, around the triggers, as these are read. A reader that meets a value it cannot
/// take throws `nextfire::exception`, naming the path, the value and what is allowed. `null` counts as missing. A
/// reader with no `fallback` requires a value.
class json_field {
public:
    /// The whole of `document`, which must outlive this and every field found through it.
    explicit json_field(const nlohmann::json& document) : value_{&document} {}

    /// The value; `null` if it is missing.
    [[nodiscard]] const nlohmann::json& value() const { return *value_; }

    /// The way from the root: "rule.interval[0]".
    [[nodiscard]] const std::string& path() const { return path_; }

    /// Whether there is no value, or `null`.
    [[nodiscard]] bool missing() const { return value_->is_null(); }

    /// Whether this is an object with the member `key`.
    [[nodiscard]] bool has(std::string_view key) const { return value_->is_object() && value_->contains(key); }

    /// Whether the value is missing, or is text that a form left empty.
    [[nodiscard]] bool blank() const { return missing() || (value_->is_string() && word().empty()); }

    /// The member `key` of an object. A missing object has only missing members.
    json_field operator[](std::string_view key) const {
        static const nlohmann::json nothing;
        require_object();
        return {has(key) ? *value_->find(key) : nothing, detail::member_path(path_, key)};
    }

    /// Calls `visit` with each item of a list. A lone value counts as a list of one.
    template <class Visit>
    void for_each(Visit visit) const {
        if (value_->is_array()) {
            for (std::size_t i = 0; i < value_->size(); ++i) {
                visit(json_field{(*value_)[i], compose("{}[{}]", {path_, i})});
            }
        } else if (!missing()) {
            visit(*this);
        }
    }

    /// This place holding `replacement`, a scalar: what a template there came to.
    [[nodiscard]] json_field holding(nlohmann::json replacement) const {
        json_field resolved = *this;
        resolved.owned_ = std::make_shared<const nlohmann::json>(std::move(replacement));
        resolved.value_ = resolved.owned_.get();
        return resolved;
    }

    /// A message about this place, with its path before it.
    [[nodiscard]] std::string remark(const char* pattern, pieces values = {}) const {
        return compose(path_.empty() ? "{}{}" : "{}: {}", {path_, compose(pattern, values)});
    }

    /// Throws an error about this place.
    [[noreturn]] void fail(const char* pattern, pieces values = {}) const {
        detail::raise(error{remark(pattern, values)});
    }

    /// Throws an error that asks for `allowed` in place of this value.
    [[noreturn]] void refuse(std::string_view allowed) const {
        if (missing()) {
            fail("a value is required; write {}", {allowed});
        }
        fail("{} is not allowed; write {}", {shown(), allowed});
    }

    /// The value of `parsed`, which was made from this field's text. `fixes` replace those that would not work here.
    template <class T>
    T accept(result<T> parsed, std::initializer_list<advice> fixes = {}) const {
        if (parsed) {
            return *std::move(parsed);
        }
        const std::string message = with_advice(parsed.error().message(), fixes);
        if (parsed.error().has_position()) {
            fail("{}, column {}: {}", {shown(), parsed.error().column(), message});
        }
        fail("{}", {message});
    }

    /// Refuses a value that is there and is no object.
    void require_object() const {
        if (!value_->is_object() && !missing()) {
            refuse("an object, in { }");
        }
    }

    /// Refuses the member `key` if that looks like a misspelling of one of `known`.
    void refuse_misspelt_key(std::string_view key, const word_list& known) const {
        if (const std::string_view intended = detail::intended_key(key, known); !intended.empty()) {
            (*this)[key].fail("unknown key; did you mean {}?", {quote{intended}});
        }
    }

    /// Refuses each key that does, and lets other keys be.
    void refuse_misspelt_keys(const word_list& known) const {
        require_object();
        for (const auto& member : value_->items()) {
            refuse_misspelt_key(member.key(), known);
        }
    }

    /// Refuses the member `key` if that is not one of `known`.
    void refuse_other_key(std::string_view key, const word_list& known) const {
        refuse_misspelt_key(key, known);
        if (!detail::contains(known, key)) {
            (*this)[key].fail("unknown key; write {}", {list_words(known)});
        }
    }

    /// Refuses every key that is not one of `known`.
    void refuse_other_keys(const word_list& known) const {
        refuse_misspelt_keys(known);
        for (const auto& member : value_->items()) {
            refuse_other_key(member.key(), known);
        }
    }

    /// The text without the white space around it; empty if the value is not text.
    [[nodiscard]] std::string_view word() const {
        return value_->is_string() ? detail::trim_all_spaces(value_->get_ref<const std::string&>())
                                   : std::string_view{};
    }

    /// Whether the value is the text `name`, in any letter case.
    [[nodiscard]] bool is(std::string_view name) const { return detail::equal_ignoring_case(word(), name); }

    /// Text as it was written, or a number or a boolean as text.
    [[nodiscard]] std::string text(std::optional<std::string_view> fallback = {}) const {
        if (missing() && fallback) {
            return std::string{*fallback};
        }
        if (!value_->is_string() && !value_->is_number() && !value_->is_boolean()) {
            refuse("text in double quotes");
        }
        return value_->is_string() ? value_->get<std::string>() : value_->dump();
    }

    /// The value if it is a whole number from `low` to `high`, however written: 5, 5.0, "5", " 05".
    [[nodiscard]] std::optional<int> integer_within(int low, int high) const {
        const std::optional<double> number = value_->is_number() ? value_->get<double>() : number_in(word());
        if (number && *number >= low && *number <= high && *number == std::floor(*number)) {
            return static_cast<int>(*number);
        }
        return std::nullopt;
    }

    /// The same, for a value that must be one.
    [[nodiscard]] int integer(int low, int high, std::optional<int> fallback = {}) const {
        const std::optional<int> number = missing() ? fallback : integer_within(low, high);
        if (!number) {
            refuse(
                compose(low < 0 ? "a whole number from {} to {}" : "a whole number in the range {}-{}", {low, high}));
        }
        return *number;
    }

    /// A length of time of at most `longest`: a whole number of seconds, or text such as "90s", "1h30m" or "250ms".
    [[nodiscard]] std::chrono::milliseconds duration(std::chrono::days longest) const {
        std::chrono::milliseconds span{};
        detail::diagnosis mistakes{word(), detail::diagnosis::mode::probe};
        if (const std::optional<int> seconds = integer_within(0, (std::numeric_limits<int>::max)())) {
            span = std::chrono::seconds{*seconds};
        } else {
            span = std::chrono::milliseconds{detail::read_duration(word(), "", mistakes)};
        }
        if (mistakes.failed() || span > longest) {
            refuse(
                compose(R"(whole seconds, or a time such as "90s" or "1h30m", of at most {} days)", {longest.count()}));
        }
        return span;
    }

    /// `true` or `false`, also as text in any letter case, or as 1 or 0.
    [[nodiscard]] bool boolean(bool fallback) const {
        if (missing() || value_->is_boolean()) {
            return missing() ? fallback : value_->get<bool>();
        }
        const std::optional<int> bit = integer_within(0, 1);
        if (!bit && !is("true") && !is("false")) {
            refuse("true or false");
        }
        return bit == 1 || is("true");
    }

    /// Which of `names` the value is, if any, as the enumerator or the index at that place.
    /// Letter case, spaces, `_` and `-` do not count.
    template <class Choice = std::size_t>
    [[nodiscard]] std::optional<Choice> find_choice(const word_list& names) const {
        auto found = std::ranges::find(names, word());  // The usual case, which takes no copies.
        found = found != names.end() ? found : std::ranges::find(names, detail::bare_name(word()), detail::bare_name);
        return found == names.end() ? std::nullopt : std::optional{static_cast<Choice>(found - names.begin())};
    }

    /// The same, for a value that must be one of them.
    template <class Choice = std::size_t>
    [[nodiscard]] Choice choice(const word_list& names, std::optional<Choice> fallback = {}) const {
        if (missing() && fallback) {
            return *fallback;
        }
        const std::optional<Choice> found = find_choice<Choice>(names);
        if (!found) {
            const std::string_view nearest = detail::nearest_name(word(), names);
            refuse(list_words(names) + (nearest.empty() ? "" : compose(" (did you mean {}?)", {quote{nearest}})));
        }
        return *found;
    }

private:
    json_field(const nlohmann::json& value, std::string path) : value_{&value}, path_{std::move(path)} {}

    /// The whole number that `text` spells, if any. "1.000" is refused, since it is a thousand in much of the world.
    static std::optional<double> number_in(std::string_view text) {
        detail::scanner in{text};
        const std::optional<std::int64_t> number = in.signed_number();
        const bool is_whole = in.done() || in.rest() == ".0" || in.rest() == ".00";
        return number && is_whole ? std::optional{static_cast<double>(*number)} : std::nullopt;
    }

    [[nodiscard]] std::string shown() const {
        if (value_->is_structured()) {
            return compose(value_->empty() ? "an empty {}" : "this {}", {value_->is_array() ? "list" : "object"});
        }
        return value_->is_string() ? compose("{}", {quote{value_->get_ref<const std::string&>()}}) : value_->dump();
    }

    const nlohmann::json* value_;
    std::string path_;
    std::shared_ptr<const nlohmann::json> owned_;
};

namespace detail {

/// What `read` returns for `place`, or the error that it throws.
template <class Read>
auto read_at(const json_field& place, Read read) -> result<decltype(read(place))> {
    try {
        return read(place);
    } catch (const exception& refusal) {
        return refusal.error();
    }
}

}  // namespace detail

/// What `read` returns for the root of `document`, a `json_field`, or the error that it throws.
template <class Read>
auto read_document(const nlohmann::json& document, Read read) -> result<decltype(read(json_field{document}))> {
    return detail::read_at(json_field{document}, read);
}

}  // namespace nextfire
