#pragma once

#include <string_view>

#include <nextfire/store/client_types.hpp>

#include "common.hpp"

// A workflow as `status` and the subcommands that control it show it.
namespace cli {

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
