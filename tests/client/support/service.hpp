#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "store/support/host.hpp"

using run_ids = std::vector<nf::run_id>;

/// Comparing with this, unlike `empty()`, shows the lines when a check fails.
inline const lines nothing;

/// A client with connections of its own, on the real clock.
inline nf::client connect_to(const scratch_database& database) {
    if (database.is_sqlite()) {
        return nf::client{nf::sqlite_store::connect(database.address()).value()};
    }
    return nf::client{nf::postgres_store::connect(database.address()).value()};
}

/// Why a call failed.
template <class Value>
std::string refusal(const nf::result<Value>& answer) {
    return answer ? "(it succeeded)" : std::string{answer.error().message()};
}

inline run_ids ids_of(const std::vector<nf::run_info>& runs) {
    run_ids ids;
    for (const nf::run_info& run : runs) {
        ids.push_back(run.id);
    }
    return ids;
}

/// A job that calls `handler` on the hour, with its name as the payload.
inline nf::job_definition hourly(const std::string& handler, const nf::job_options& options) {
    return {{{.when = "0 * * * *"}}, {handler, options.name}, options};
}

/// One life of a program on a manual clock, and a client on the same store, which so goes by that clock.
///
/// Its handlers are "quick", "failing", and "slow", whose runs last until `finish`.
class service {
public:
    std::vector<nf::run> runs;           ///< Every attempt that has started.
    std::vector<nf::completion> tokens;  ///< Those of "slow" since the last `finish`.
    nf::client ops;
    host program;

    /// It starts `later` than `midnight`.
    explicit service(const scratch_database& database, std::chrono::milliseconds later = {})
        : service{open_store(database.address()), later} {}

    service(const nf::store& store, std::chrono::milliseconds later) : ops{store}, program{store, later} {
        program->handle("quick", [this](const nf::run& run) { runs.push_back(run); });
        program->handle("failing", [this](const nf::run& run) -> nf::result<void> {
            runs.push_back(run);
            return nf::error{"failure " + std::to_string(run.attempt)};
        });
        program->handle("slow", [this](const nf::run& run) {
            runs.push_back(run);
            tokens.push_back(run.defer());
        });
        program->poll();
    }

    /// Runs what is ready. Like the next two, it returns the payloads of the attempts that have started since the last.
    lines poll() {
        program->poll();
        lines payloads;
        for (; reported_ < runs.size(); ++reported_) {
            payloads.push_back(runs[reported_].payload);
        }
        return payloads;
    }

    /// Drives the scheduler until `time` after `midnight`.
    lines run_to(std::chrono::milliseconds time) {
        program.run_to(time);
        return poll();
    }

    /// Ends the runs of "slow" that have started, as succeeded.
    lines finish() {
        for (nf::completion& token : std::exchange(tokens, {})) {
            token.succeed();
        }
        return poll();
    }

    nf::run_id enqueue(nf::handler_call call, nf::enqueue_options options = {}) const {
        return ops.enqueue(std::move(call), std::move(options)).value();
    }

    [[nodiscard]] nf::run_info info(nf::run_id id) const { return ops.run(id).value(); }
    [[nodiscard]] run_ids find(const nf::run_query& query) const { return ids_of(ops.runs(query).value()); }

private:
    std::size_t reported_ = 0;
};
