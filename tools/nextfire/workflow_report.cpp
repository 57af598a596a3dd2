#include "workflow_report.hpp"

#include <algorithm>
#include <utility>

namespace cli {

bool is_switched_off(std::span<const nf::trigger> triggers) {
    return !triggers.empty() && std::ranges::none_of(triggers, &nf::trigger::enabled);
}

std::string schedules_text(std::span<const nf::trigger> triggers, std::string_view otherwise) {
    const bool shows_all = is_switched_off(triggers);
    std::string text;
    for (const nf::trigger& each : triggers) {
        if (each.enabled || shows_all) {
            text += (text.empty() ? "" : "; ") + each.when.describe();
        }
    }
    return text.empty() ? std::string{otherwise} : text;
}

std::string outlook_text(const nf::job_status& status, std::span<const nf::trigger> triggers) {
    if (status.next_fire) {
        return "next run " + nf::to_iso(*status.next_fire);
    }
    return is_switched_off(triggers) ? "no run is scheduled, since its triggers are switched off in the file"
                                     : "no run is scheduled";
}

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
