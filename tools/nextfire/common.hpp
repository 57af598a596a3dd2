#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nextfire/ext/json.hpp>

namespace cli {

// The command ships with the library, so it shares the library's own helpers for messages and for reading JSON.
namespace nf = nextfire;
using nf::detail::compose;
using nf::detail::field;
using nf::detail::printable;
using nf::detail::quote;
using nlohmann::json;

/// Exit statuses, besides 0.
inline constexpr int exit_failed = 1;     ///< The work was started, and failed.
inline constexpr int exit_bad_input = 2;  ///< Nothing was done.

/// The value of `outcome`; or throws its error, with `subject` (a file, an option) before the message.
template <class T>
T about(std::string_view subject, nf::result<T> outcome) {
    if (!outcome) {
        nf::detail::raise("{}: {}",
                          {subject == "-" ? "standard input" : printable(subject), outcome.error().to_string()});
    }
    return *std::move(outcome);
}

/// `message`, with a fix that the command's user can follow in place of one that is meant for C++.
std::string in_command_terms(std::string_view message);

/// Which of `names` the command line's `word` is, as `field::choice` finds it.
template <class Choice>
Choice choose(std::string_view subject, const std::string& word, const nf::detail::word_list& names) {
    return about(subject,
                 nf::detail::read_document(word, [&](const field& value) { return value.choice<Choice>(names); }));
}

/// The text of the file at `path`, or of standard input for "-". It stops reading just past `max_json_size`.
std::string read_json_text(const std::string& path);

/// The JSON in that file. Throws if there is none.
json read_json_file(const std::string& path);

/// `value` on one line, in ASCII if it holds a character that a terminal would obey.
std::string dump(const json& value);

/// "Sun 2027-03-14 03:00:00": `time` on the clocks of `where`.
std::string local_text(nf::instant time, const nf::zone& where);

/// "250 ms", "4.2 s", "3m 05s", "2h 10m", "3d 4h".
std::string span_text(std::chrono::milliseconds span);

/// What started a run: "manual", or the trigger's name.
std::string cause_text(const nf::run_record& record);

/// "succeeded", or for a stretch "missed 12".
std::string outcome_text(const nf::run_record& record);

/// How long the run took; "-" if it never started.
std::string duration_text(const nf::run_record& record);

}  // namespace cli
