#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// The subcommands. Each returns an exit status, and throws `nextfire::exception` for bad input.
namespace cli {

/// Where `next` and `explain` get their schedule, as typed on the command line.
struct schedule_source {
    std::optional<std::string> text{};
    std::optional<std::string> config{};
    std::optional<std::string> from{};
    std::optional<std::string> activation{};
    std::optional<std::string> format{};
    std::optional<std::string> zone{};
    std::string dialect = "standard";
    std::optional<std::string> key{};
    std::map<std::string, std::string> variables{};
};

struct next_arguments {
    schedule_source source{};
    int count = 5;
    bool previous = false;
    bool as_json = false;
};

/// `nextfire next`: prints fires.
int next_command(const next_arguments& arguments);

struct explain_arguments {
    schedule_source source{};
    std::optional<std::string> month{};
};

/// `nextfire explain`: prints a schedule in English, and a month of it.
int explain_command(const explain_arguments& arguments);

struct check_arguments {
    std::string file{};
    std::map<std::string, std::string> variables{};
};

/// `nextfire check`: tells of every mistake in a workflow file or a crontab, and runs nothing of it.
int check_command(const check_arguments& arguments);

struct run_arguments {
    std::string file{};
    std::map<std::string, std::string> variables{};
    std::optional<std::string> now{};
    std::optional<std::string> store{};
    int drain_seconds = 30;
    bool dashboard = false;
    std::string log = "text";
    bool logs_output = false;
};

/// `nextfire run`: deploys a workflow file, or runs one workflow by hand.
int run_command(const run_arguments& arguments);

/// A range of time, as typed on the command line.
struct range_arguments {
    std::optional<std::string> from{};
    std::optional<std::string> to{};
    std::optional<std::string> zone{};
};

struct history_arguments {
    std::optional<std::string> store{};
    std::optional<std::string> name{};
    std::vector<std::string> outcomes{};
    range_arguments range{};
    bool with_output = false;
    int count = 20;
    bool as_json = false;
};

/// `nextfire history`: prints the runs that a store has kept.
int history_command(const history_arguments& arguments);

struct control_arguments {
    std::optional<std::string> store{};
    std::optional<std::string> name{};
    bool as_json = false;
};

/// `nextfire status`: prints a store's daemons and workflows. It fails unless those run on time.
int status_command(const control_arguments& arguments);

/// `nextfire pause`: gives a workflow no more ticks.
int pause_command(const control_arguments& arguments);

/// `nextfire resume`: ends a pause.
int resume_command(const control_arguments& arguments);

/// `nextfire trigger`: asks for a run now. It fails if the workflow is busy, and skips it.
int trigger_command(const control_arguments& arguments);

/// `nextfire cancel`: stops a workflow's runs, and calls off those that wait.
int cancel_command(const control_arguments& arguments);

struct backfill_arguments {
    control_arguments target{};
    range_arguments range{};
};

/// `nextfire backfill`: runs a workflow's ticks of a range in the past.
int backfill_command(const backfill_arguments& arguments);

/// `nextfire tool`: prints the agent tools' definitions or, given a name, calls one with the JSON on standard input.
int tool_command(const std::optional<std::string>& name);

}  // namespace cli
