#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common.hpp"

// The syntax of one line of a crontab. Each reader throws `nextfire::exception` at a mistake.
namespace cli {

/// Takes the next line off `text`, without its end (LF, CRLF or CR) and the blanks around it.
std::string_view take_line(std::string_view& text);

/// Takes the first word off `text`, and the blanks after it. A no-break space is a blank too.
std::string_view take_word(std::string_view& text);

/// The name and value that `line` sets, if it is of that kind.
std::optional<std::pair<std::string, std::string>> read_setting(std::string_view line);

/// Takes the schedule off a job's `line`: a macro, or the fields, in lower case with one space between them.
std::string take_schedule(std::string_view& line);

/// What `take_schedule` gave, as cron means it. `key` picks the values that cron would draw at random.
nf::schedule read_cron_schedule(std::string_view written, const std::string& key, std::vector<std::string>& warnings);

/// What follows a job's schedule, cut at the first `%`.
struct cron_command {
    std::string line;   ///< For the shell.
    std::string input;  ///< Its standard input.
};

/// Splits `text` as cron does. It refuses what no shell could run.
cron_command read_cron_command(std::string_view text, std::vector<std::string>& warnings);

}  // namespace cli
