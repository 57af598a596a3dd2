#include "subcommands/workflow_report.hpp"

#include <utility>

#include "display/wording.hpp"
#include "files/triggers.hpp"

namespace cli {

workflow_report::workflow_report(nf::job_info job, const nf::store_health& health)
    : job_{std::move(job)}, has_daemon_{!health.members.empty()} {
    if (!has_daemon_) {
        // They were cut short, and wait for the next daemon.
        job_.status.waiting += std::exchange(job_.status.running, 0);
    }
    if (is_absent()) {
        job_.status.next_fire.reset();
    }
}

std::string_view workflow_report::state() const {
    if (is_absent()) {
        return "absent";
    }
    if (job_.status.state == nf::job_state::paused) {
        return "paused";
    }
    if (job_.status.running > 0) {
        return "running";
    }
    if (is_switched_off(job_.definition.triggers)) {
        return "off";
    }
    if (!has_daemon_) {
        return "stopped";
    }
    return job_.status.next_fire ? "waiting" : "idle";
}

json workflow_report::as_json() const {
    json report = job_.status;
    report["state"] = state();
    report["last_outcome"] = job_.last_outcome ? json(to_string(*job_.last_outcome)) : json();
    report["schedule"] = schedules_text(job_.definition.triggers, "");
    return report;
}

}  // namespace cli
