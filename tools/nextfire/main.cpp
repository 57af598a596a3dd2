#include <csignal>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <stdexcept>
#include <vector>

#include <CLI/CLI.hpp>

#include "common.hpp"
#include "process/keeper.hpp"
#include "subcommands/subcommands.hpp"

namespace cli {
namespace {

/// An option or an argument whose absence can be told from an empty text.
CLI::Option* add_text(CLI::App& command, const char* name, std::optional<std::string>& target, const char* help) {
    return command.add_option_function<std::string>(name, [&target](const std::string& text) { target = text; }, help);
}

void add_variables(CLI::App& command, std::map<std::string, std::string>& variables) {
    const auto set = [&variables](const std::vector<std::string>& pairs) {
        for (const std::string& pair : pairs) {
            const std::size_t equals = pair.find('=');
            if (equals == std::string::npos) {
                fail("--var: {} has no value; write NAME=VALUE", {quote{pair}});
            }
            variables[pair.substr(0, equals)] = pair.substr(equals + 1);
        }
    };
    command.add_option_function<std::vector<std::string>>("--var", set, "A variable for {{name}} and $vars.name")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
}

void add_number(CLI::App& command, const char* name, int& target, int low, const char* help) {
    const auto set = [name, &target, low](const std::string& text) {
        const auto read = [low](const field& value) { return value.integer(low, 1'000'000); };
        target = about(name, nf::read_document(text, read));
    };
    command.add_option_function<std::string>(name, set, compose("{} (default {})", {help, target}))->type_name("N");
}

void add_source(CLI::App& command, schedule_source& source) {
    const auto set_text = [&source](const std::vector<std::string>& words) {
        if (words.size() > 1) {
            fail(R"(put the schedule in quotes, so that the shell passes it whole: "0 9 * * mon-fri")");
        }
        source.text = words.front();
    };
    command.add_option_function<std::vector<std::string>>("schedule", set_text, "Cron or schedule text, in quotes");
    add_text(command, "--config", source.config, "A saved trigger, a workflow file or a crontab; - for standard input")
        ->type_name("FILE");
    add_text(command, "--from", source.from, "The time to look from, in ISO 8601 (default now)")->type_name("TIME");
    add_text(command, "--zone", source.zone,
             "The zone, where none is named (default UTC; for a crontab, the machine's)")
        ->type_name("ZONE");
    command.add_option("--dialect", source.dialect, "standard (default), posix, spring, quartz or aws")
        ->type_name("NAME");
    add_text(command, "--key", source.key, "Picks the value of H and of n8n's Math.random()");
    add_text(command, "--activation", source.activation, "When the saved trigger was deployed (default --from)")
        ->type_name("TIME");
    add_text(command, "--format", source.format, "opencompany, flowdrop, n8n, lenserfight or factorythread")
        ->type_name("NAME");
    add_variables(command, source.variables);
}

CLI::Option* add_store(CLI::App& command, std::optional<std::string>& target) {
    return add_text(command, "--store", target, "A SQLite file, or a postgresql:// URL")->type_name("STORE");
}

/// Gives the argument that names the workflow.
CLI::Option* add_target(CLI::App& command, control_arguments& target) {
    add_store(command, target.store)->required();
    command.add_flag("--json", target.as_json, "Print a JSON object");
    return add_text(command, "name", target.name, "The workflow");
}

void add_range(CLI::App& command, range_arguments& range, const char* zone_help) {
    add_text(command, "--from", range.from, "The earliest scheduled time, in ISO 8601")->type_name("TIME");
    add_text(command, "--to", range.to, "The latest; a date alone takes in that whole day")->type_name("TIME");
    add_text(command, "--zone", range.zone, zone_help)->type_name("ZONE");
}

/// What was typed, and the subcommand that it calls for.
class command_line {
public:
    command_line() {
        app_.require_subcommand(1);
        app_.set_version_flag("--version", "nextfire " NEXTFIRE_VERSION, "Print the version and exit");
        define_next();
        define_explain();
        define_check();
        define_run();
        define_status();
        define_history();
        define_control();
        define_backfill();
        define_tool();
    }

    int execute(int count, char** words) {
        try {
            app_.parse(count, words);
        } catch (const CLI::Success& help) {
            return app_.exit(help);
        } catch (const CLI::ExtrasError&) {
            // Only the name of an option is quoted: any other stray word could be a URL with a password.
            const std::string word = app_.remaining(true).at(0);
            if (!word.starts_with('-') && (app_.got_subcommand("run") || app_.got_subcommand("check"))) {
                fail("too many arguments; {}", {one_file_advice});
            }
            fail(word.starts_with('-') ? "unknown option {}; see --help" : "too many arguments; see --help",
                 {quote{word.substr(0, word.find('='))}});
        } catch (const CLI::ParseError& mistake) {
            if (app_.get_subcommands().empty()) {
                fail("start with {}; see --help", {list_words(names_)});
            }
            fail("{}; see --help", {printable(mistake.what())});
        }
        return actions_.at(app_.get_subcommands().front())();
    }

private:
    /// Adds a subcommand, which calls `action` with `arguments` once they have been read.
    template <class Arguments>
    CLI::App& add_command(const char* name, const char* help, int (*action)(const Arguments&),
                          const Arguments& arguments) {
        CLI::App* command = app_.add_subcommand(name, help);
        names_.emplace_back(name);
        actions_[command] = [action, &arguments] { return action(arguments); };
        return *command;
    }

    void define_next() {
        CLI::App& command = add_command("next", "Print a schedule's next fires", next_command, next_);
        add_source(command, next_.source);
        add_number(command, "--count", next_.count, 0, "How many fires");
        command.add_flag("--previous", next_.previous, "Look backwards");
        command.add_flag("--json", next_.as_json, "Print a JSON list");
    }

    void define_explain() {
        CLI::App& command =
            add_command("explain", "Describe a schedule in English, with a calendar", explain_command, explain_);
        add_source(command, explain_.source);
        add_text(command, "--month", explain_.month, "The month to show (default that of the next fire)")
            ->type_name("YYYY-MM");
    }

    void define_check() {
        CLI::App& command =
            add_command("check", "List every mistake in a file, and run nothing", check_command, check_);
        command.add_option("file", check_.file, "A workflow file or a crontab; - for standard input")
            ->required()
            ->type_name("FILE");
        add_variables(command, check_.variables);
    }

    void define_run() {
        CLI::App& command =
            add_command("run", "Deploy workflows. SIGHUP reads the file again; SIGTERM drains", run_command, run_);
        command.add_option("file", run_.file, "A workflow file or a crontab")->required()->type_name("FILE");
        add_variables(command, run_.variables);
        add_number(command, "--drain", run_.drain_seconds, 0, "How many seconds runs get to finish on the way out");
        command.add_option("--log", run_.log, "text (default), or json for an object on each line")
            ->type_name("FORMAT");
        command.add_flag("--log-output", run_.logs_output, "Log the first 500 bytes of each run's output");
        CLI::Option* store = add_store(command, run_.store);
        CLI::Option* view = command.add_flag("--dashboard", run_.dashboard, "Show a live view in the terminal");
        add_text(command, "--now", run_.now, "Run this workflow once, print its output, and exit")
            ->type_name("NAME")
            ->excludes(store)
            ->excludes(view);
    }

    void define_status() {
        add_target(add_command("status", "Print the daemons and the workflows; exit 1 unless they run on time",
                               status_command, control_),
                   control_);
    }

    void define_history() {
        CLI::App& command = add_command("history", "Print the runs that a store has kept", history_command, history_);
        add_text(command, "name", history_.name, "Only this workflow");
        add_store(command, history_.store)->required();
        add_number(command, "--count", history_.count, 1, "How many of the latest runs");
        command
            .add_option("--outcome", history_.outcomes,
                        "Only succeeded, failed, timed_out, cancelled, skipped or missed")
            ->type_name("WORD,...")
            ->delimiter(',')
            ->allow_extra_args(false);
        add_range(command, history_.range, "The zone of the times (default UTC)");
        command.add_flag("--output", history_.with_output, "Print each run's whole error and output under it");
        command.add_flag("--json", history_.as_json, "Print a JSON list");
    }

    void define_control() {
        const auto define = [this](const char* name, const char* help, int (*action)(const control_arguments&)) {
            add_target(add_command(name, help, action, control_), control_)->required();
        };
        define("pause", "Give a workflow no ticks until it is resumed", pause_command);
        define("resume", "End a workflow's pause", resume_command);
        define("trigger", "Have a daemon run a workflow now", trigger_command);
        define("cancel", "Stop a workflow's runs, and call off those that wait", cancel_command);
    }

    void define_backfill() {
        CLI::App& command = add_command("backfill", "Have a daemon run a workflow's ticks of a past range",
                                        backfill_command, backfill_);
        add_target(command, backfill_.target)->required();
        add_range(command, backfill_.range, "The zone of the times (default the workflow's)");
        command.get_option("--from")->required();
        command.get_option("--to")->required();
    }

    void define_tool() {
        CLI::App& command = add_command("tool", "List the tools for AI agents, or call one with JSON on standard input",
                                        tool_command, tool_);
        add_text(command, "name", tool_, "cron_scheduler, timer or python_executor");
    }

    CLI::App app_{"Works out when schedules fire, and runs workflows on them.", "nextfire"};
    word_list names_;
    std::map<const CLI::App*, std::function<int()>> actions_;
    next_arguments next_;
    explain_arguments explain_;
    check_arguments check_;
    run_arguments run_;
    history_arguments history_;
    control_arguments control_;
    backfill_arguments backfill_;
    std::optional<std::string> tool_;
};

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
    if (argc == 1 && argv[0] == cli::keeper_name) {
        return cli::keeper_main();
    }
    std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, no child could be waited for.
    try {
        const int status = cli::command_line{}.execute(argc, argv);
        if (!std::cout.flush()) {
            throw std::runtime_error{"cannot write to standard output"};
        }
        return status;
    } catch (const std::exception& failure) {
        std::cerr << "nextfire: " << cli::failure_text(failure) << '\n';
        return cli::exit_status_of(failure);
    }
}
