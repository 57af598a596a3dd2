#pragma once

#include <string_view>
#include <vector>

#include <nextfire/store/client_types.hpp>

#include "common.hpp"
#include "subcommands/retries.hpp"

// A workflow as `status` and the subcommands that control it show it.
namespace cli {

/// A stored workflow at one moment.
class workflow_report {
public:
    /// `health` and `retries` are those of the job's store.
    workflow_report(nf::job_info job, const nf::store_health& health, const pending_retries& retries);

    [[nodiscard]] const nf::job_info& job() const { return job_; }

    /// Its runs that wait for another attempt. They do not count as running.
    [[nodiscard]] const std::vector<nf::run_info>& retries() const { return retries_; }

    /// Whether daemons are alive, and none has it in its file.
    [[nodiscard]] bool is_absent() const { return has_daemon_ && !job_.has_member; }

    /// The first that applies of "absent", "paused", "running", "off", "stopped" (no daemon), "retrying", "waiting"
    /// and "idle".
    [[nodiscard]] std::string_view state() const;

    /// The job's status with that state, and `last_outcome`, `schedule` and `retries`.
    [[nodiscard]] json as_json() const;

private:
    nf::job_info job_;
    std::vector<nf::run_info> retries_;
    bool has_daemon_;
};

}  // namespace cli
