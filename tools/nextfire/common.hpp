#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include <nextfire/ext/json.hpp>

// What every part of the command uses: the errors for bad input, and the reading and writing of text.
namespace cli {

namespace nf = nextfire;
using nf::compose;
using nf::list_words;
using nf::printable;
using nf::quote;
using nf::word_list;
using nlohmann::json;
using field = nf::json_field;

/// Exit statuses, besides 0.
inline constexpr int exit_failed = 1;     ///< The work was started, and failed.
inline constexpr int exit_bad_input = 2;  ///< Nothing was done.

/// What the name of a variable is made of.
inline constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// For one who names a folder, or several files.
inline constexpr std::string_view one_file_advice =
    "name one file at a time, and give each file its own 'nextfire run' and its own store";

/// Throws `nextfire::exception`, which stands for bad input, with the message `compose(pattern, values)`.
[[noreturn]] void fail(const char* pattern, nf::pieces values = {});

/// How a message names the file at `path`.
std::string file_name(std::string_view path);

/// The value of `outcome`; or throws its error, with `subject` (a file, an option) before the message.
template <class T>
T about(std::string_view subject, nf::result<T> outcome) {
    if (!outcome) {
        fail("{}: {}", {file_name(subject), outcome.error().to_string()});
    }
    return *std::move(outcome);
}

/// `message`, with a fix that the command's user can follow in place of one that is meant for C++.
std::string in_command_terms(std::string_view message);

/// What to tell the user of `failure`, which ends the command.
std::string failure_text(const std::exception& failure);

/// `exit_bad_input` for a `nextfire::exception`, and `exit_failed` for any other.
int exit_status_of(const std::exception& failure);

/// Which of `names` the command line's `word` is, as `field::choice` finds it.
template <class Choice>
Choice choose(std::string_view subject, const std::string& word, const word_list& names) {
    return about(subject, nf::read_document(word, [&](const field& value) { return value.choice<Choice>(names); }));
}

/// The text of the file at `path`, or of standard input for "-". It stops reading just past `max_json_size`.
std::string read_text_file(const std::string& path);

/// `value` on one line, in ASCII if it holds a character that a terminal would obey.
std::string dump(const json& value);

/// `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
json json_string(std::string_view text);

/// `text` without the ASCII white space around it.
std::string_view trim(std::string_view text);

}  // namespace cli
