#pragma once

#include <span>
#include <string>
#include <string_view>

#include <nextfire/store/client_types.hpp>

#include "common.hpp"

// A workflow as `status`, the subcommands that control it, and the dashboard show it.
namespace cli {

/// Whether there are triggers, and the file has every one of them switched off.
bool is_switched_off(std::span<const nf::trigger> triggers);

/// The schedules of the triggers in English, or `otherwise` if none. One that is off counts only if all are.
std::string schedules_text(std::span<const nf::trigger> triggers, std::string_view otherwise);

/// "no run is scheduled" with its cause, or "next run" with the time.
std::string outlook_text(const nf::job_status& status, std::span<const nf::trigger> triggers);

/// A stored workflow at one moment.
class workflow_report {
public:
    /// `health` is that of the job's store.
    workflow_report(nf::job_info job, const nf::store_health& health);

    [[nodiscard]] const nf::job_info& job() const { return job_; }

    /// Whether daemons are alive, and none has it in its file.
    [[nodiscard]] bool is_absent() const { return has_daemon_ && !job_.has_member; }

    /// The first that applies of "absent", "paused", "running", "off", "stopped" (no daemon), "waiting" and "idle".
    [[nodiscard]] std::string_view state() const;

    /// The job's status with that state, and `last_outcome` and `schedule`.
    [[nodiscard]] json as_json() const;

private:
    nf::job_info job_;
    bool has_daemon_;
};

}  // namespace cli
