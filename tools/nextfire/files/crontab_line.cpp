#include "files/crontab_line.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "files/shell_line.hpp"

namespace cli {
namespace {

constexpr std::string_view no_break_space = "\u00a0";

/// Besides ASCII's, those that come with text from a web page, and the byte order mark.
constexpr std::array<std::string_view, 8> blanks{" ", "\t", "\f", "\v", no_break_space, "\u202f", "\u200b", "\ufeff"};

/// The length of the blank that `text` starts with, or 0.
std::size_t leading_blank(std::string_view text) {
    const auto* found = std::ranges::find_if(blanks, [&](std::string_view blank) { return text.starts_with(blank); });
    return found == blanks.end() ? 0 : found->size();
}

std::size_t trailing_blank(std::string_view text) {
    const auto* found = std::ranges::find_if(blanks, [&](std::string_view blank) { return text.ends_with(blank); });
    return found == blanks.end() ? 0 : found->size();
}

std::string_view without_blanks(std::string_view text) {
    while (const std::size_t length = leading_blank(text)) {
        text.remove_prefix(length);
    }
    while (const std::size_t length = trailing_blank(text)) {
        text.remove_suffix(length);
    }
    return text;
}

std::string_view first_word(std::string_view text) {
    return take_word(text);
}

bool is_quote_mark(std::string_view text) {
    return text.starts_with('"') || text.starts_with('\'');
}

/// `text` without the quotes around it, if it has any.
std::string_view unquoted(std::string_view text) {
    if (!is_quote_mark(text)) {
        return text;
    }
    if (text.size() < 2 || text.back() != text.front()) {
        fail(
            "the line does not end with the quote that its value starts with; close it, and give a comment its own "
            "line");
    }
    return text.substr(1, text.size() - 2);
}

/// Whether `word` could be a field of a schedule, and no program's name.
bool is_cron_field(std::string_view word) {
    const bool is_numeric = word.find_first_not_of("0123456789*?,-/") == std::string_view::npos;
    return !word.empty() &&
           (is_numeric ? word.front() != '/'
                       : nf::cron::parse(compose("* * * * {}", {word}), {.dialect = nf::dialect::posix}).has_value());
}

/// Whether `word`, in the place of a field, is more like a part of the command.
bool is_command_word(std::string_view word) {
    const bool is_hashed = word.find_first_of("Hh") == 0 && (word.size() == 1 || word.find_first_of("(/") == 1);
    const bool starts_like_field = is_hashed || (word.find_first_of("0123456789*?~") == 0 && !word.starts_with("~/"));
    return !word.empty() && !starts_like_field && !is_cron_field(word) &&
           !nf::cron::parse(compose("* * * {} *", {word}));
}

/// What to add to the error in `schedule`, if it has run on into the command.
std::string hint_of_missing_field(std::string_view schedule) {
    while (!schedule.empty() && !schedule.starts_with('@')) {
        const std::string_view word = take_word(schedule);
        if (is_command_word(word) && !schedule.starts_with('*')) {
            return compose("; or, if {} starts the command, a field is missing: write minute hour day month weekday",
                           {quote{word}});
        }
    }
    return "";
}

void refuse_space_in_field(std::string_view schedule) {
    for (const std::string_view gap : {", ", " ,", "- ", " - ", " / "}) {
        if (compose("{} ", {schedule}).find(gap) != std::string::npos) {
            fail("{} has a space inside a field; remove it, as in 1,15 or 1-5", {quote{schedule}});
        }
    }
}

/// Refuses `@every 5 minutes` and `@every 1h 30m`, where `next` would be taken for the program.
void refuse_split_interval(std::string_view schedule, std::string_view next) {
    const std::size_t digits = std::min(next.find_first_not_of("0123456789"), next.size());
    const bool wants_unit = digits > 0 || std::isdigit(static_cast<unsigned char>(schedule.back())) != 0;
    const json unit = next.substr(digits);
    if (wants_unit && field{unit}.find_choice({"ms",  "s",    "sec",    "secs",    "second", "seconds", "m",
                                               "min", "mins", "minute", "minutes", "h",      "hour",    "hours",
                                               "d",   "day",  "days",   "w",       "week",   "weeks"})) {
        fail("{}: write the interval as one word, such as '@every 5m' or '@every 1h30m'",
             {quote{compose("{} {}", {schedule, next})}});
    }
}

/// Takes `count` words, or as many as there are, and puts them after `schedule`.
void take_fields(std::string_view& line, int count, std::string& schedule) {
    for (int i = 0; i < count && !line.empty(); ++i) {
        schedule.append(schedule.empty() ? "" : " ").append(take_word(line));
    }
}

/// Whether `text` starts with a schedule.
bool starts_job(std::string_view text) {
    std::string schedule;
    take_fields(text, text.starts_with('@') ? 1 : 5, schedule);
    return !text.empty() && (schedule == "@reboot" || nf::cron::parse(schedule));
}

struct field_range {
    const char* name;
    int low;
    int high;
};

constexpr std::array<field_range, 5> five_fields{
    {{"minute", 0, 59}, {"hour", 0, 23}, {"day", 1, 31}, {"month", 1, 12}, {"weekday", 0, 6}}};

/// `word` in the library's spelling, where cron has one of its own.
std::string respell(std::string_view word, const field_range& range, std::vector<std::string>& warnings) {
    if (const std::size_t tilde = word.find('~');
        tilde != std::string_view::npos && word.find_first_not_of("0123456789~") == std::string_view::npos) {
        const std::string_view low = word.substr(0, tilde);
        const std::string_view high = word.substr(tilde + 1);
        return word == "~" ? "H"
                           : compose("H({}-{})", {low.empty() ? std::to_string(range.low) : std::string{low},
                                                  high.empty() ? std::to_string(range.high) : std::string{high}});
    }
    const int size = range.high - range.low + 1;
    int step = 0;
    if (word.starts_with("*/") && std::from_chars(word.begin() + 2, word.end(), step).ptr == word.end() &&
        step > size) {
        warnings.push_back(
            compose("{} is a step larger than the {} field, so as in cron it matches only {}; for even spacing, write "
                    "a schedule such as '@every 90m'",
                    {quote{word}, range.name, range.low}));
        return compose("*/{}", {size});
    }
    return std::string{word};
}

/// Takes all up to the next `%` that has no backslash, and that `%`. `\%` stands for `%`.
std::string take_to_percent(std::string_view& text) {
    std::string part;
    while (!text.empty() && text.front() != '%') {
        const std::string_view next = text.substr(0, text.front() == '\\' ? 2 : 1);
        part += next == "\\%" ? "%" : next;
        text.remove_prefix(next.size());
    }
    text.remove_prefix(text.empty() ? 0 : 1);
    return part;
}

void warn_of_characters(std::string_view line, std::vector<std::string>& warnings) {
    const auto has = [line](std::string_view part) { return line.find(part) != std::string_view::npos; };
    if (has(no_break_space) || has("\u2018") || has("\u201c") || has(" \u2013")) {
        warnings.emplace_back(
            "the command has a no-break space, or a typographic quote or dash, which the shell takes for a letter");
    }
    if (trim(shell_line{line}.unquoted()).ends_with('&')) {
        warnings.emplace_back(
            "the & at its end loses the command's exit status; remove it, since the run waits anyway");
    }
    if (has(R"(\\)")) {
        warnings.emplace_back(R"(the shell gets both backslashes of \\, as with cronie; some other crons give it one)");
    }
}

}  // namespace

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    return without_blanks(line);
}

std::string_view take_word(std::string_view& text) {
    std::size_t end = 0;
    while (end < text.size() && leading_blank(text.substr(end)) == 0) {
        ++end;
    }
    const std::string_view word = text.substr(0, end);
    text = without_blanks(text.substr(end));
    return word;
}

std::optional<std::pair<std::string, std::string>> read_setting(std::string_view line) {
    const std::size_t equals = line.find('=');
    const std::string_view name = without_blanks(line.substr(0, equals));
    if (equals == std::string_view::npos || name.empty() || first_word(name) != name) {
        return std::nullopt;
    }
    const std::string_view value = without_blanks(line.substr(equals + 1));
    if (std::string_view rest = value; !is_quote_mark(value) && !take_word(rest).empty() && starts_job(rest)) {
        fail("this is a variable and a job in one line, which cron takes for a variable; give each its own line");
    }
    return std::pair{std::string{unquoted(name)}, std::string{unquoted(value)}};
}

std::string take_schedule(std::string_view& line) {
    const std::string_view written = first_word(line);
    line.remove_prefix(line.starts_with('-') ? 1 : 0);  // It only keeps cron from logging the job.
    const std::string_view first = first_word(line);
    if (first == "export") {
        fail("a crontab is no shell script; remove 'export', since every variable is exported");
    }
    if (first.find_first_of("0123456789*~@") != 0 && !first.starts_with('H')) {
        fail(
            "{} starts neither a job nor a variable; write '0 9 * * * COMMAND' or 'NAME=VALUE', start a comment with "
            "#, or start a workflow file with {",
            {quote{written}});
    }
    std::string schedule;
    take_fields(line, first.starts_with('@') ? 1 : 5, schedule);
    refuse_space_in_field(schedule);
    if (!first.starts_with('@') && is_cron_field(first_word(line)) && hint_of_missing_field(schedule).empty()) {
        take_fields(line, 1, schedule);
        if (!is_cron_field(first_word(line))) {
            fail(
                "{} has 6 fields, which could start with seconds or end with a year; write 5, or all 7 with seconds "
                "first and the year last, as in '*/10 * * * * * *'",
                {quote{schedule}});
        }
        take_fields(line, 1, schedule);
    }
    std::ranges::transform(schedule, schedule.begin(), [](unsigned char c) { return std::tolower(c); });
    if (schedule == "@every") {
        take_fields(line, 1, schedule);
        refuse_split_interval(schedule, first_word(line));
    }
    return schedule;
}

nf::schedule read_cron_schedule(std::string_view written, const std::string& key, std::vector<std::string>& warnings) {
    std::string text{written};
    const bool has_seconds = std::ranges::count(written, ' ') == 6;
    if (!has_seconds && !written.starts_with('@')) {
        text.clear();
        std::string_view rest = written;
        for (const field_range& range : five_fields) {
            text.append(text.empty() ? "" : " ").append(respell(take_word(rest), range, warnings));
        }
    }
    const nf::parse_options options{.dialect = has_seconds ? nf::dialect::standard : nf::dialect::posix, .key = key};
    const auto accept = [&](const auto& parsed) -> nf::schedule {
        if (!parsed) {
            constexpr std::string_view fix =
                "write 5 fields (minute hour day month weekday), or a macro such as @daily or '@every 90m', and then "
                "the command";
            fail("{}: {}{}",
                 {quote{written},
                  nf::with_advice(parsed.error().message(),
                                  {{"schedule::parse", fix}, {"dialect", fix}, {"'every ", fix}, {"'@once", fix}}),
                  hint_of_missing_field(written)});
        }
        return *parsed;
    };
    return written.starts_with("@every ") ? accept(nf::schedule::parse(text)) : accept(nf::cron::parse(text, options));
}

cron_command read_cron_command(std::string_view text, std::vector<std::string>& warnings) {
    while (first_word(text) == "-n" || first_word(text) == "-q" || first_word(text) == "-s") {
        take_word(text);  // Cron's own switches: no mail on success, no log line, no overlap.
    }
    if (text.empty()) {
        fail("the command is missing; write it after the schedule, on the same line");
    }
    if (is_cron_field(first_word(text))) {
        fail("{} is a field too many; remove it, so that the command comes next", {quote{first_word(text)}});
    }
    if ((text.size() - text.find_last_not_of('\\')) % 2 == 0) {
        fail("a crontab has no continued lines; remove the backslash, and write the command on one line");
    }
    const auto percents = std::ranges::count(text, '%');
    cron_command command{.line = take_to_percent(text), .input = {}};
    while (!text.empty()) {
        command.input += take_to_percent(text) + '\n';
    }
    if (std::ranges::count(command.line, '%') < percents) {
        if (shell_line{command.line}.is_open()) {
            fail(R"(% ends the command, here inside quotes or brackets; write \% for each percent sign)");
        }
        warnings.emplace_back(R"(% ends the command, and the rest is its input; write \% for a percent sign)");
    }
    warn_of_characters(command.line, warnings);
    return command;
}

}  // namespace cli
