#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/log.hpp"
#include "daemon/shutdown.hpp"
#include "files/workflow.hpp"

namespace cli {

/// What every run of a workflow needs. What it refers to outlives the runs.
struct run_context {
    nf::basic_scheduler& jobs;
    event_log& log;
    shutdown_state& shutdown;
    std::optional<std::string> lock_file{};  ///< See `step_lock`.
    /// Gets the output of the last step, as JSON.
    std::function<void(const workflow&, const std::string&)> on_output = [](const workflow&, const std::string&) {};
};

/// The options of the job that runs `flow`.
nf::job_options job_options_of(const workflow& flow);

/// Takes the run `fired` through the steps of `flow`, handing each the output of the one before. It leaves a checkpoint
/// after each, and goes on from that of an earlier attempt.
///
/// It returns at the first Timer, and the rest follows on another thread. The run lasts until the last step has ended.
void execute(std::shared_ptr<const workflow> flow, const nf::run& fired, const run_context& context);

}  // namespace cli
