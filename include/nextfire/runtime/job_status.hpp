#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/runtime/history.hpp>
#include <nextfire/runtime/job_id.hpp>
#include <nextfire/schedule.hpp>

namespace nextfire {

/// What a job is doing. Where two apply, the earlier here is given.
enum class job_state : std::uint8_t {
    paused,    ///< It has no ticks until it is resumed.
    running,   ///< A run holds one of its slots.
    finished,  ///< Its triggers have no fire left, or it has reached `max_runs`.
    waiting,   ///< For its next tick, or for `run_now`.
    idle,      ///< It would be waiting, but the scheduler has not been driven yet, or has stopped.
};

/// The enumerator's name: "waiting".
constexpr std::string_view to_string(job_state value) {
    switch (value) {
        case job_state::paused:
            return "paused";
        case job_state::running:
            return "running";
        case job_state::finished:
            return "finished";
        case job_state::waiting:
            return "waiting";
        case job_state::idle:
            break;
    }
    return "idle";
}

/// One job at one moment.
struct job_status {
    job_id id{};                         ///< The job.
    std::string name{};                  ///< Empty if it has none.
    job_state state = job_state::idle;   ///< What it is doing.
    std::optional<instant> next_fire{};  ///< The earliest tick to come, before jitter; empty if none is armed.
    nextfire::counts counts{};           ///< How its ticks have ended so far.
    std::size_t running = 0;             ///< Runs that hold a slot; with a store, on any member.
    std::size_t waiting = 0;             ///< Ticks in line for one, or for their group.
};

/// One of a job's triggers at one moment.
struct trigger_status {
    std::string name{};                  ///< Empty if it has none.
    schedule when{};                     ///< As it was given.
    bool enabled = true;                 ///< Its own switch, whether or not the job is paused.
    std::optional<instant> next_fire{};  ///< Its next tick; empty if it is not armed.
};

/// A tick that is still to come.
struct upcoming_fire {
    instant at{};                ///< The tick, before jitter.
    job_id job{};                ///< Whose it is.
    std::string job_name{};      ///< Empty if the job has none.
    std::string trigger_name{};  ///< Empty if the trigger has none.
};

}  // namespace nextfire
