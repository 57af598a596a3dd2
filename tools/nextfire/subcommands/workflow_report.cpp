#include "subcommands/workflow_report.hpp"

#include <algorithm>
#include <utility>

#include "display/wording.hpp"
#include "files/triggers.hpp"

namespace cli {

workflow_report::workflow_report(nf::job_info job, const nf::store_health& health, const pending_retries& retries)
    : job_{std::move(job)}, has_daemon_{!health.members.empty()} {
    for (auto [each, end] = retries.equal_range(job_.name); each != end; ++each) {
        retries_.push_back(each->second);
    }
    job_.status.running -= std::min(job_.status.running, retries_.size());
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
    if (!retries_.empty()) {
        return "retrying";
    }
    return job_.status.next_fire ? "waiting" : "idle";
}

json workflow_report::as_json() const {
    json report = job_.status;
    report["state"] = state();
    report["last_outcome"] = job_.last_outcome ? json(to_string(*job_.last_outcome)) : json();
    report["schedule"] = schedules_text(job_.definition.triggers, "");
    json& retries = report["retries"] = json::array();
    for (const nf::run_info& run : retries_) {
        retries.push_back({{"run", run.id},
                           {"attempt", run.attempt + 1},
                           {"at", nf::to_iso(run.ready_at.value())},
                           {"error", json_string(run.earlier_errors.back())}});
    }
    return report;
}

}  // namespace cli
