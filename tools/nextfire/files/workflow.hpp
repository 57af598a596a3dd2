#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common.hpp"
#include "steps/command_step.hpp"
#include "steps/python_step.hpp"

namespace cli {

class findings;

/// How many workflows, or jobs of a crontab, one file may have.
inline constexpr std::size_t most_workflows = 10'000;

/// How many bytes a workflow's name may have.
inline constexpr std::size_t longest_name = 200;

/// How many runs of a workflow are kept, unless it says otherwise.
inline constexpr int default_history = 100;

/// One link of a workflow's chain.
using any_step = std::variant<nf::timer_step, python_step, command_step>;

/// The step's `type` in a workflow file.
std::string_view type_of(const any_step& link);

/// Triggers, and the steps that each fire goes through.
struct workflow {
    std::string name{};
    std::string place{};  ///< For a job of a crontab, its line: "line 7".
    bool draft = false;   ///< If so, its triggers are switched off.
    nf::zone zone{};      ///< The file's, which its triggers have unless they name their own.
    /// With no trigger if the workflow has only Start. It has the warnings, and in its options `retry`, `timeout`,
    /// `jitter`, `history` and `grace`.
    nf::saved_trigger saved{};
    bool at_start = false;  ///< A crontab's `@reboot`: it runs each time that nextfire starts, but not at a reload.
    std::vector<any_step> steps{};
    std::vector<any_step> on_failure{};  ///< Run once a run has failed or timed out, with no attempt left.
    std::string source{};                ///< What it was read from, to tell whether it has been edited.
};

/// What a workflow file leaves to the command line and to the deployment.
struct workflow_context {
    std::string path{};                              ///< Of the file.
    std::map<std::string, std::string> variables{};  ///< They win over the file's own.
    std::optional<nf::zone> zone{};  ///< For a file that names none: by default UTC, or for a crontab the machine's.
    /// When the trigger that `identity` stands for was first deployed. The identity changes with its schedule.
    std::function<nf::instant(const std::string& identity)> activation = [](const std::string&) { return nf::now(); };
    std::optional<nf::trigger_format> format{};  ///< Of every saved trigger, if the keys should not decide.
    bool is_preview = false;  ///< If so nothing will run, and a crontab may have jobs of other users.
};

/// The workflows in `text`, a workflow file or a crontab. Throws `nextfire::exception`, naming the place of a mistake.
std::vector<workflow> read_workflows(std::string_view text, const workflow_context& context);

/// The same, but every mistake goes to `found`. The workflows can be run only if there is none.
std::vector<workflow> read_workflows(std::string_view text, const workflow_context& context, findings& found);

}  // namespace cli
