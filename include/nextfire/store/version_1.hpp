#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <nextfire/store/documents.hpp>

// The two documents that version 1 of the schema kept for each job, as far as reading them goes. They never change.
namespace nextfire::detail::version_1 {

struct stored_switch {
    bool on = true;
    bool listed_on = true;

    static void fields(auto& self, auto& visit) { visit(self.on, self.listed_on); }
};

struct trigger_definition {
    std::string name{};
    std::string text{};
    stored_switch enabled{};
    instant origin{};
    instant aimed_from{};  ///< When it was last added, edited or switched on: no earlier tick is owed.

    static void fields(auto& self, auto& visit) {
        visit(self.name, self.text, self.enabled, self.origin, self.aimed_from);
    }
};

struct definition {
    std::vector<trigger_definition> triggers{};
    stored_switch enabled{};
    std::uint64_t manual_runs = 0;  ///< How often `run_now` had been called.
    instant last_manual_run{};
    std::string payload{};
    job_options options{};  ///< The defaults for a job in code. They lack the next two.
    timespan deadline{};    ///< The longest span there is, for none.
    timespan timeout{};

    static void fields(auto& self, auto& visit) {
        auto& own = self.options;
        visit(self.triggers, self.enabled, self.manual_runs, self.last_manual_run, self.payload);
        visit(own.max_concurrent, own.when_busy, own.max_waiting, own.catch_up, own.max_catch_up, self.deadline,
              self.timeout);
        visit(own.jitter, own.max_runs, own.retry.max_attempts, own.retry.delay, own.retry.factor, own.history);
    }
};

struct trigger_progress {
    std::string name{};
    instant aimed_from{};  ///< The definition's, when this was written. `cursor` holds only if they agree.
    instant cursor{};      ///< Every tick after this is owed.
    instant last{};        ///< The earliest instant there is, for none.
    std::int32_t last_offset = 0;

    static void fields(auto& self, auto& visit) {
        visit(self.name, self.aimed_from, self.cursor, self.last, self.last_offset);
    }
};

/// A tick that had not ended, and any that waited behind it at even steps.
struct pending_ticks {
    instant at{};
    std::uint64_t iteration = 0;  ///< 0 unless it has had a slot.
    int attempts = 0;
    int failures = 0;
    int crashes = 0;
    bool backlog = false;
    std::string trigger_name{};
    bool manual = false;
    bool in_attempt = false;  ///< So its process died.
    std::int32_t followers = 0;
    std::chrono::milliseconds step{};

    static void fields(auto& self, auto& visit) {
        visit(self.at, self.iteration, self.attempts, self.failures, self.crashes, self.backlog, self.trigger_name);
        visit(self.manual, self.in_attempt, self.followers, self.step);
    }
};

struct progress {
    std::vector<trigger_progress> triggers{};
    std::vector<pending_ticks> pending{};
    nextfire::counts counts{};
    std::uint64_t iterations = 0;
    std::uint64_t admitted = 0;
    std::uint64_t manual_runs = 0;  ///< How many of the definition's had been admitted.
    std::int64_t records = 0;
    int history_slots = 0;

    static void fields(auto& self, auto& visit) {
        visit(self.triggers, self.pending, self.counts, self.iterations, self.admitted, self.manual_runs, self.records);
        visit(self.history_slots);
    }
};

}  // namespace nextfire::detail::version_1
