#pragma once

#include <functional>
#include <memory>

#include "log.hpp"
#include "workflow.hpp"

namespace cli {

/// What every run of a workflow needs. The scheduler and the log outlive the runs.
struct run_context {
    nf::basic_scheduler& jobs;
    event_log& log;
    std::function<void(const workflow&, const json&)> on_output;  ///< Gets the output of the last step.
};

/// Takes the run `fired` through the steps of `flow`, handing each the output of the one before.
///
/// It returns at the first Timer, and the rest follows on another thread. The run lasts until the last step has ended.
void execute(std::shared_ptr<const workflow> flow, const nf::run& fired, const run_context& context);

}  // namespace cli
