#include <iostream>

#include "files/findings.hpp"
#include "files/step_checks.hpp"
#include "files/triggers.hpp"
#include "subcommands/subcommands.hpp"

namespace cli {
namespace {

/// "backup: At 03:00 every day (UTC)", after its line if it is a crontab's.
std::string summary_of(const workflow& flow) {
    std::string when = flow.at_start ? "Each time that nextfire starts" : "";
    for (const nf::trigger& each : triggers_in_effect(flow.saved)) {
        when +=
            compose(each.enabled ? "{}{}" : "{}{} (switched off)", {when.empty() ? "" : "; ", each.when.describe()});
    }
    return compose("{}{}{}: {}",
                   {flow.place, flow.place.empty() ? "" : ": ", printable(flow.name), when.empty() ? "By hand" : when});
}

}  // namespace

int check_command(const check_arguments& arguments) {
    findings found;
    const std::vector<workflow> flows = read_workflows(
        read_text_file(arguments.file), {.path = arguments.file, .variables = arguments.variables}, found);
    check_steps(found);

    const std::string file = file_name(arguments.file);
    for (const workflow& flow : flows) {
        for (const std::string& warning : flow.saved.warnings) {
            std::cerr << compose("nextfire: warning: {}: {}\n", {file, warning});
        }
    }
    for (const std::string& mistake : found.mistakes()) {
        std::cerr << compose("nextfire: {}: {}\n", {file, in_command_terms(mistake)});
    }
    if (found.is_full()) {
        std::cerr << compose("nextfire: {}: stopped after {} mistakes\n", {file, findings::most_mistakes});
    }
    if (!found.mistakes().empty()) {
        return exit_bad_input;
    }
    for (const workflow& flow : flows) {
        std::cout << summary_of(flow) << '\n';
    }
    std::cout << compose("{}: no mistake in {} workflow{}\n", {file, flows.size(), flows.size() == 1 ? "" : "s"});
    return 0;
}

}  // namespace cli
