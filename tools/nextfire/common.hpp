#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <nextfire/ext/json.hpp>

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

/// `{"ok": false, "error": ...}`: the reply to a call of a tool that failed.
json tool_failure(const nf::error& cause);

/// `text` without the ASCII white space around it.
std::string_view trim(std::string_view text);

/// `number` with zeros before it, up to `width` digits.
std::string padded(std::int64_t number, std::size_t width = 2);

/// "2027-03-14T06:00:00.000Z": `time` in UTC, always with milliseconds, so that lines of a log align.
std::string precise_text(nf::instant time);

/// "Sun 2027-03-14 03:00:00": `time` on the clocks of `where`.
std::string local_text(nf::instant time, const nf::zone& where);

/// "250 ms", "4.2 s", "3m 05s", "2h 10m", "3d 4h".
std::string span_text(std::chrono::milliseconds span);

/// What started a run: "manual", the trigger's name, or "backfill of" that.
std::string cause_text(const nf::run_record& record);

/// "succeeded", or for a stretch "missed 12".
std::string outcome_text(const nf::run_record& record);

/// How long the run took; "-" if it never started.
std::string duration_text(const nf::run_record& record);

}  // namespace cli
