#pragma once

#include <nextfire/runtime/job_options.hpp>
#include <nextfire/runtime/policy/admission.hpp>
#include <nextfire/runtime/policy/retry.hpp>
#include <nextfire/store/encoding.hpp>

// How the runtime's types are encoded. The order of the fields is part of the stored format.
namespace nextfire::detail {

void fields_of(either_const<retry_policy> auto& self, auto& visit) {
    visit(self.max_attempts, self.delay, self.factor, self.max_delay);
}

/// The name and the switch have columns of their own. A new option goes at the end.
void fields_of(either_const<job_options> auto& self, auto& visit) {
    visit.at_end(self.max_concurrent, self.when_busy, self.max_waiting, self.catch_up, self.max_catch_up,
                 self.deadline);
    visit.at_end(self.timeout, self.jitter, self.max_runs, self.retry, self.history, self.grace, self.group);
    visit.at_end(self.priority);
}

void fields_of(either_const<counts> auto& self, auto& visit) {
    visit(self.succeeded, self.failed, self.timed_out, self.cancelled, self.skipped, self.missed);
}

void fields_of(either_const<job_load> auto& self, auto& visit) {
    visit(self.running, self.backfill_running, self.waiting, self.insisting, self.backlog, self.backfill_waiting);
    visit(self.iterations, self.admitted);
}

void fields_of(either_const<attempt_result> auto& self, auto& visit) {
    visit(self.outcome, self.started_at, self.duration, self.error, self.output);
}

void fields_of(either_const<failure_log> auto& self, auto& visit) {
    visit(self.last, self.errors);
}

}  // namespace nextfire::detail
