#include "files/crontab.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <utility>

#include "files/crontab_line.hpp"
#include "files/crontab_names.hpp"
#include "files/machine.hpp"
#include "files/shell_line.hpp"
#include "files/step_warnings.hpp"
#include "files/triggers.hpp"

namespace cli {
namespace {

/// Whether cron itself would look for a user column in the file at `path`.
bool is_system_crontab(const std::string& path) {
    const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
    return path != "-" && (whole == "/etc/crontab" || whole.parent_path().filename() == "cron.d");
}

bool could_name_user(std::string_view word) {
    return word.find_first_not_of(std::string{name_characters} + ".-") == std::string_view::npos &&
           !is_built_into_shell(word);
}

/// Whether the variable `name` is TZ, or could be a slip for CRON_TZ.
bool sounds_like_zone(const std::string& name) {
    const json word = name;
    return field{word}.find_choice({"tz", "cron_tz", "timezone", "cron_timezone", "cron_zone"}).has_value();
}

/// Whether the clocks of `a` and `b` agree in the coming year, as those of UTC and Etc/UTC do.
bool keep_same_time(const nf::zone& a, const nf::zone& b) {
    return std::ranges::all_of(std::array{0, 91, 182, 273}, [&](int days) {
        const nf::instant time = nf::now() + std::chrono::days{days};
        return a.offset_at(time) == b.offset_at(time);
    });
}

/// The first line of `text` that is no comment.
std::string_view first_statement(std::string_view text) {
    std::string_view line;
    while (!text.empty() && (line.empty() || line.starts_with('#'))) {
        line = take_line(text);
    }
    return line;
}

bool is_yaml(std::string_view text) {
    std::string_view line = first_statement(text);
    const std::string_view first = take_word(line);
    const std::string_view key = first == "-" ? take_word(line) : first;
    return !first.starts_with('#') &&
           (first == "---" || (key.ends_with(':') && key.find('=') == std::string_view::npos));
}

/// Reads a crontab from top to bottom, since a variable holds for the jobs below it.
class crontab_reader {
public:
    crontab_reader(const workflow_context& context, findings& found)
        : context_{context}, found_{found}, is_system_{is_system_crontab(context.path)} {
        const std::string home = variable_for(shell_, "HOME").value_or(user_ ? user_->home : "/");
        shell_.directory = is_folder(home) ? std::filesystem::absolute(home).string() : "/";
        shell_.environment = {{"SHELL", "/bin/sh"}, {"HOME", home}};
        shell_.waits_for_all = true;
        if (user_) {
            shell_.environment["LOGNAME"] = user_->name;
        }
    }

    std::vector<workflow> read(std::string_view text) {
        for (std::size_t number = 1; !text.empty() && !found_.is_full(); ++number) {
            const std::string_view line = take_line(text);
            if (!line.empty() && !line.starts_with('#')) {
                place_ = compose("line {}", {number});
                found_.attempt([&] { read_line(line); }, place_);
                hold_to_limits();
            }
            drop_unused_name();
            if (std::optional<std::string> name = pinned_name(line)) {
                next_name_ = {compose("line {}", {number}), std::move(*name)};
            }
        }
        drop_unused_name();
        if (!unused_setting_.empty()) {
            warn(unused_setting_, "a variable holds only for the jobs below it, and there is none; move it up");
        }
        hand_over_warnings();
        tell_twins_apart(jobs_);
        return std::move(jobs_);
    }

private:
    void read_line(std::string_view line) {
        if (line.size() > nf::max_text_size) {
            fail("the line is longer than the limit of {} KiB; put the command in a script",
                 {nf::max_text_size >> 10U});
        }
        if (const auto setting = read_setting(line)) {
            set(setting->first, setting->second);
        } else {
            add_job(line);
        }
    }

    /// A name reaches no further than the next line, or it would pass to another job when its own is commented out.
    void drop_unused_name() {
        if (const auto unused = std::exchange(next_name_, {})) {
            warn(unused->first, "this comment names no job; to name one, put it on the line just above the job");
        }
    }

    /// The name of the job on this line: `pinned`, or else one that is made from it.
    std::string choose_name(const std::optional<std::string>& pinned, std::string_view schedule,
                            std::string_view command) {
        std::string name = pinned ? *pinned : name_of_cron_job(schedule, command);
        if (name.size() > longest_name) {
            fail("the name above the job is longer than the limit of {} bytes; shorten it", {longest_name});
        }
        const auto [earlier, is_new] = is_pinned_.try_emplace(name, pinned.has_value());
        if (!is_new && (pinned || earlier->second)) {
            fail("two jobs are named {}; give each its own '# name:'", {quote{name}});
        }
        return name;
    }

    void hold_to_limits() const {
        constexpr std::size_t most_copied = 500'000;
        constexpr std::size_t most_copied_mib = 64;
        if (jobs_.size() > most_workflows) {
            fail("{}: there are more jobs than the limit of {}; split the file", {place_, most_workflows});
        }
        if (copied_variables_ > most_copied || copied_bytes_ > most_copied_mib << 20U) {
            fail(
                "{}: counted once for each job, the variables are over the limit of {}, or of {} MiB; set them in "
                "nextfire's own environment",
                {place_, most_copied, most_copied_mib});
        }
    }

    void warn(std::string_view place, std::string_view text) { warnings_.push_back(compose("{}: {}", {place, text})); }

    /// A deployment logs a workflow's warnings, so each goes with the job on its line or the next, or else the last.
    void hand_over_warnings() {
        if (!jobs_.empty()) {
            std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(jobs_.back().saved.warnings));
        }
    }

    void set(const std::string& name, const std::string& value) {
        unused_setting_ = unused_setting_.empty() ? place_ : unused_setting_;
        const bool names_other_user = (name == "LOGNAME" || name == "USER") && (!user_ || user_->name != value);
        if (names_other_user) {
            warn(place_, compose("{} is not honoured: every job runs as nextfire's own user", {name}));
        }
        if (name == "LOGNAME") {
            return;
        }
        warn_of_value(name, value);
        obey(name, value);
        shell_.environment[name] = value;
    }

    /// Acts on the variables that mean something to cron.
    void obey(const std::string& name, const std::string& value) {
        if (name == "CRON_TZ") {
            zone_ = value.empty() ? std::nullopt : std::optional{nf::zone::locate(value).value()};
        } else if (name == "RANDOM_DELAY") {
            const json minutes{{name, value.empty() ? "0" : value}};
            jitter_ = std::chrono::minutes{field{minutes}[name].integer(0, 1440)};
        } else if (name == "HOME") {
            if (!value.starts_with('/')) {
                fail("HOME is not a whole path, and a crontab expands nothing in it; write one that starts with /");
            }
            shell_.directory = value;
        } else if (name == "SHELL" && value.empty()) {
            fail("SHELL is empty; write a shell such as /bin/bash, or remove the line");
        } else if (name == "MAILTO" && !value.empty()) {
            warn(place_, "MAILTO is not honoured: nextfire sends no mail, and a failed job's output goes to the log");
        } else if (name == "MLS_LEVEL") {
            warn(place_, "MLS_LEVEL is not honoured: every job runs in nextfire's own security context");
        }
    }

    /// Warns of a value that is not what its writer thinks. It may be a password, so it is not quoted.
    void warn_of_value(const std::string& name, const std::string& value) {
        if (seems_to_expand(value, shell_)) {
            warn(place_, compose("as in cron, $NAME and ~ are not expanded in {}; write the value out", {quote{name}}));
        }
        if (value.find(" #") != std::string::npos || value.find("\t#") != std::string::npos) {
            warn(place_,
                 compose("as in cron, # and what follows are part of {}; give a comment its own line", {quote{name}}));
        }
        if (name != "CRON_TZ" && sounds_like_zone(name)) {
            other_zone_ = {place_, value};
        }
    }

    void add_job(std::string_view line) {
        const auto pin = std::exchange(next_name_, {});
        const std::string schedule = take_schedule(line);
        const std::string_view command = without_user(line);
        workflow job{.name = choose_name(pin ? std::optional{pin->second} : std::nullopt, schedule, command),
                     .place = place_,
                     .zone = zone_of_next_job()};
        job.at_start = schedule == start_up_schedule;
        job.saved.options = {.jitter = jitter_, .history = default_history};
        std::vector<std::string> remarks;
        if (!job.at_start) {
            job.saved.triggers = {
                {.name = schedule, .when = read_cron_schedule(schedule, job.name, remarks).in(job.zone)}};
            job.saved.sources = {{.zone = job.zone}};
        }
        job.steps = {step_for(read_cron_command(command, remarks), remarks)};
        job.source = compose("{} {}\n{}", {schedule, command, copy_variables()});
        found_.keep({place_, job.steps.front()});
        jobs_.push_back(std::move(job));
        for (const std::string& remark : remarks) {
            warn(place_, remark);
        }
        hand_over_warnings();
        unused_setting_.clear();
    }

    /// `command` without the user column of a system crontab. Such files get copied to other places, and others to
    /// theirs, so the word itself decides where it can.
    std::string_view without_user(std::string_view command) {
        std::string_view rest = command;
        const std::string word{take_word(rest)};
        if (rest.empty() || !could_name_user(word)) {
            return command;
        }
        const bool names_user = word == "root" || word == "www-data" || is_user(word);
        const bool names_program = word != "root" && can_start(shell_, word);
        if (is_system_ ? names_user || !names_program : names_user && !names_program) {
            if (!context_.is_preview && (!user_ || user_->name != word)) {
                fail(
                    "the job is for the user {}, and nextfire runs every job as its own; run nextfire as that user, or "
                    "remove the user column",
                    {quote{word}});
            }
            return rest;
        }
        const std::string next{take_word(rest)};
        const bool could_be_column = names_user || !names_program;
        if (could_be_column && (can_start(shell_, next) || is_built_into_shell(next) ||
                                (!names_program && next.find('/') != std::string::npos))) {
            warn(place_, compose("{} is taken for a program, {}; if it is a user column, remove it",
                                 {quote{word}, names_program ? "though a user has that name"
                                                             : "though there is none of that name"}));
        }
        return command;
    }

    nf::zone zone_of_next_job() {
        if (zone_) {
            other_zone_.reset();
            return *zone_;
        }
        if (!default_zone_) {
            default_zone_ = context_.zone
                                ? *context_.zone
                                : about("with no CRON_TZ the job is in the machine's zone", nf::zone::current());
        }
        if (const auto other = std::exchange(other_zone_, {}); other && !has_doubted_zone_) {
            const nf::result<nf::zone> meant = nf::zone::locate(other->second);
            has_doubted_zone_ = !meant || !keep_same_time(*meant, *default_zone_);
            if (has_doubted_zone_) {
                warn(other->first,
                     compose(
                         "this zone is only for the commands, and the jobs fire in {}; to fire in it, add CRON_TZ={}",
                         {default_zone_->name(), meant ? meant->name() : "ZONE"}));
            }
        }
        return *default_zone_;
    }

    command_step step_for(cron_command command, std::vector<std::string>& remarks) const {
        const std::string& shell = shell_.environment.at("SHELL");
        std::ranges::move(warnings_of_bash_syntax(command.line, shell, "add SHELL=/bin/bash above the job"),
                          std::back_inserter(remarks));
        command_step step = shell_;
        step.arguments = {shell, "-c", std::move(command.line)};
        step.input = std::move(command.input);
        return step;
    }

    /// The variables as text, counted towards the limit on their copies.
    std::string copy_variables() {
        std::string text;
        for (const auto& [name, value] : shell_.environment) {
            text.append(name).append("=").append(value).append("\n");
        }
        copied_variables_ += shell_.environment.size();
        copied_bytes_ += text.size();
        return text;
    }

    const workflow_context& context_;
    findings& found_;
    bool is_system_;
    std::optional<account> user_ = own_account();
    std::optional<nf::zone> default_zone_;  ///< Looked up when a job first needs it.

    // What the lines so far have set.
    command_step shell_;  ///< The folder and the variables.
    std::optional<nf::zone> zone_;
    std::chrono::minutes jitter_{};
    std::optional<std::pair<std::string, std::string>> other_zone_;  ///< The place and value of a TZ, or the like.
    std::string unused_setting_;                                     ///< The place of the first since the last job.
    std::optional<std::pair<std::string, std::string>> next_name_;   ///< The place and value of a `# name:`.

    std::string place_;
    std::map<std::string, bool> is_pinned_;  ///< For each name so far.
    bool has_doubted_zone_ = false;
    std::vector<workflow> jobs_;
    std::vector<std::string> warnings_;
    std::size_t copied_variables_ = 0;
    std::size_t copied_bytes_ = 0;
};

}  // namespace

bool is_crontab(std::string_view text, std::string_view path) {
    const json extension = std::filesystem::path{path}.extension().string();
    if (field{extension}.is(".json")) {
        return false;
    }
    const std::string_view line = first_statement(text);
    return line.find_first_of("{[") != 0 && !line.starts_with("//") && !line.starts_with("/*");
}

std::vector<workflow> read_crontab(std::string_view text, const workflow_context& context, findings& found) {
    if (text.size() > nf::max_json_size) {
        fail("the file is longer than the limit of {} MiB", {nf::max_json_size >> 20U});
    }
    if (trim(text).empty()) {
        // An editor that is half way through saving is likelier than a wish to remove every job.
        fail("the file is empty; for a crontab with no jobs, leave a comment in it");
    }
    if (text.find('\0') != std::string_view::npos) {
        fail("the text is not UTF-8, or has a NUL character; save it as UTF-8");
    }
    if (is_yaml(text)) {
        fail("this seems to be YAML; write a workflow file in JSON, or a crontab");
    }
    if (!context.variables.empty()) {
        fail("--var does not apply to a crontab; write NAME=VALUE in it, or set the variable for nextfire itself");
    }
    return crontab_reader{context, found}.read(text);
}

}  // namespace cli
