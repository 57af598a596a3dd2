#include <algorithm>
#include <iostream>
#include <utility>
#include <vector>

#include "display/table.hpp"
#include "display/wording.hpp"
#include "subcommands/stores.hpp"
#include "subcommands/subcommands.hpp"
#include "subcommands/workflow_report.hpp"

namespace cli {
namespace {

/// Why the store's workflows do not run on time; nothing if they do.
std::vector<std::string> problems_in(const nf::store_health& health) {
    std::vector<std::string> problems;
    if (std::ranges::all_of(health.members, &nf::member_info::leaving)) {
        problems.emplace_back(health.members.empty() ? "no daemon is alive" : "every daemon is draining");
    }
    if (health.overdue > 0) {
        problems.push_back(
            compose(health.overdue == 1 ? "{} tick is overdue" : "{} ticks are overdue", {health.overdue}));
    }
    return problems;
}

std::vector<workflow_report> report_on_all(const nf::client& ops, const nf::store_health& health) {
    std::vector<workflow_report> reports;
    const pending_retries retries = find_retries(ops, {});
    nf::job_query query{.limit = 1000};
    for (auto page = ops.jobs(query).value(); !page.empty(); page = ops.jobs(query).value()) {
        query.after = page.back().name;
        for (nf::job_info& job : page) {
            reports.emplace_back(std::move(job), health, retries);
        }
    }
    return reports;
}

/// "1 running, 3 waiting"; empty if there are none.
std::string runs_text(const workflow_report& report) {
    const nf::job_status& status = report.job().status;
    std::string text;
    for (const auto& [count, word] :
         {std::pair{status.running, "running"}, {report.retries().size(), "retrying"}, {status.waiting, "waiting"}}) {
        text += count > 0 ? compose("{}{} {}", {text.empty() ? "" : ", ", count, word}) : "";
    }
    return text;
}

void print_health(const nf::store_health& health, const std::vector<std::string>& problems) {
    std::cout << (problems.empty() ? "healthy" : "not healthy");
    for (const std::string& problem : problems) {
        std::cout << (&problem == problems.data() ? ": " : "; ") << problem;
    }
    std::cout << '\n';
    for (const nf::member_info& daemon : health.members) {
        std::cout << compose("daemon {} on {}: {} running{}\n", {daemon.process, printable(daemon.host), daemon.running,
                                                                 daemon.leaving ? ", draining" : ""});
    }
}

void print_workflows(const std::vector<workflow_report>& reports) {
    std::vector<table_row> rows;
    for (const workflow_report& report : reports) {
        const nf::job_info& job = report.job();
        rows.push_back({{job.name},
                        {std::string{report.state()}},
                        {runs_text(report)},
                        {job.status.next_fire ? nf::to_iso(*job.status.next_fire) : "-"},
                        {std::string{job.last_outcome ? to_string(*job.last_outcome) : "-"}},
                        {schedules_text(job.definition.triggers, "-")}});
    }
    std::cout << '\n';
    print_table({{"WORKFLOW"}, {"STATE"}, {"RUNS"}, {"NEXT RUN"}, {"LAST RUN"}, {"SCHEDULE"}}, rows);
    const char* gap = "\n";
    for (const workflow_report& report : reports) {
        for (const nf::run_info& run : report.retries()) {
            std::cout << std::exchange(gap, "") << retry_text(run) << '\n';
        }
    }
}

json status_as_json(const nf::store_health& health, const std::vector<std::string>& problems,
                    const std::vector<workflow_report>& reports) {
    json status = health;
    status["healthy"] = problems.empty();
    status["problems"] = problems;
    json& workflows = status["workflows"] = json::array();
    for (const workflow_report& report : reports) {
        workflows.push_back(report.as_json());
    }
    return status;
}

}  // namespace

int status_command(const control_arguments& arguments) {
    const nf::store store = open_store(arguments.store.value(), store_use::inspect);
    const nf::client ops{store};
    const nf::store_health health = ops.health().value();
    const std::vector<workflow_report> reports =
        arguments.name ? std::vector{workflow_report{stored_workflow(store, *arguments.name), health,
                                                     find_retries(ops, *arguments.name)}}
                       : report_on_all(ops, health);
    const std::vector<std::string> problems = problems_in(health);
    if (arguments.as_json) {
        std::cout << dump(status_as_json(health, problems, reports)) << '\n';
    } else {
        print_health(health, problems);
        if (!reports.empty()) {
            print_workflows(reports);
        }
    }
    return problems.empty() ? 0 : exit_failed;
}

}  // namespace cli
