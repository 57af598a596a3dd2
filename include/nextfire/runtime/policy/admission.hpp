#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include <nextfire/runtime/job_options.hpp>
#include <nextfire/runtime/policy/overlap.hpp>
#include <nextfire/runtime/policy/tick.hpp>

// Which of a job's ticks get a slot. A tick holds its slot through all its attempts. Those that wait for one are in
// one of two lines: that of backfill, which gets only the slots that nothing else wants, and the live line.
namespace nextfire::detail {

enum class line_kind : std::uint8_t { live, backfill };

constexpr line_kind line_of(const tick& waiting) {
    return waiting.kind == tick_kind::backfill ? line_kind::backfill : line_kind::live;
}

/// How many ticks a job has in each place.
struct job_load {
    std::uint64_t running = 0;           ///< Hold a slot.
    std::uint64_t backfill_running = 0;  ///< Those of them that are backfill.
    std::uint64_t waiting = 0;           ///< In the live line.
    std::uint64_t insisting = 0;         ///< Those of them that may not be skipped.
    std::uint64_t backlog = 0;           ///< Those of them that were overdue under `catch_up::all`.
    std::uint64_t backfill_waiting = 0;  ///< In the line of backfill.
    std::uint64_t iterations = 0;        ///< Have ever had a slot.
    std::uint64_t admitted = 0;          ///< Scheduled ticks that have had, or wait for, a first attempt.

    /// The tick was not skipped. `max_runs` is counted from here, so that a line cannot overshoot it.
    void admit(const tick& arrival) { admitted += arrival.kind == tick_kind::scheduled ? 1U : 0U; }

    /// An admitted tick ends, other than by the end of an attempt. If it has had none, it counts for nothing.
    void call_off(const tick& dropped) {
        if (dropped.attempts == 0) {
            admitted -= dropped.kind == tick_kind::scheduled ? 1U : 0U;
            iterations -= dropped.iteration != 0 && dropped.iteration == iterations ? 1U : 0U;
        }
    }

    void join_line(const tick& joining) {
        ++(line_of(joining) == line_kind::live ? waiting : backfill_waiting);
        insisting += joining.insists ? 1U : 0U;
        backlog += joining.backlog ? 1U : 0U;
    }

    void leave_line(const tick& leaving) {
        --(line_of(leaving) == line_kind::live ? waiting : backfill_waiting);
        insisting -= leaving.insists ? 1U : 0U;
        backlog -= leaving.backlog ? 1U : 0U;
    }

    /// Also gives the tick its number, the first time.
    void take_slot(tick& holder) {
        ++running;
        backfill_running += holder.kind == tick_kind::backfill ? 1U : 0U;
        holder.iteration = holder.iteration == 0 ? ++iterations : holder.iteration;
    }

    void free_slot(const tick& holder) {
        --running;
        backfill_running -= holder.kind == tick_kind::backfill ? 1U : 0U;
    }
};

inline bool has_free_slot(const job_options& options, const job_load& load) {
    return std::cmp_less(load.running, options.max_concurrent);
}

inline bool has_reached_max_runs(const job_options& options, const job_load& load) {
    return options.max_runs != unlimited && std::cmp_greater_equal(load.admitted, options.max_runs);
}

/// The line whose first tick should be given a slot now, if any.
inline std::optional<line_kind> next_line(const job_options& options, const job_load& load) {
    if (!has_free_slot(options, load) || load.waiting + load.backfill_waiting == 0) {
        return std::nullopt;
    }
    return load.waiting > 0 ? line_kind::live : line_kind::backfill;
}

/// Whether `holder`, whose last attempt began at `started_at`, had yet to begin its first at `time`.
inline bool began_after(const tick& holder, instant started_at, instant time) {
    return holder.attempts == 0 || (holder.attempts == 1 && started_at > time);
}

/// Whether admitting a tick may need the runs that hold slots, and not just their number. A store then reads them.
inline bool admission_needs_holders(const job_options& options) {
    return options.max_concurrent != unlimited &&
           (options.catch_up == catch_up::all || options.when_busy == when_busy::replace);
}

/// `blocker_began_late` is `began_after` for the run that last took a slot, and the time of `arrival`.
inline admission_plan plan_admission(const job_options& options, const job_load& load, const tick& arrival,
                                     bool blocker_began_late, std::size_t trigger_count) {
    if (has_free_slot(options, load)) {
        return {admission::start};
    }
    // Under `catch_up::all` a tick is also overdue if it is the scheduler's lateness that keeps it from a slot.
    const bool is_overdue = options.catch_up == catch_up::all && arrival.kind == tick_kind::scheduled &&
                            (arrival.backlog || load.backlog > 0 || blocker_began_late);
    if (is_overdue) {
        const std::int64_t longest =
            options.max_catch_up * static_cast<std::int64_t>(trigger_count) + options.max_waiting;
        return {
            .admission = admission::wait, .insists = true, .overflows = std::cmp_greater_equal(load.waiting, longest)};
    }
    // Only backfill keeps it from a slot, so it gets the next.
    if (std::cmp_less(load.running - load.backfill_running + load.waiting, options.max_concurrent)) {
        return {.admission = admission::wait, .insists = true};
    }
    const concurrency_policy policy{options.max_concurrent, options.when_busy, options.max_waiting};
    return plan_overlap(policy, load.running, load.waiting - load.insisting);
}

/// The priority that a job's run starts with. Backfill has one less than its job, so that it holds no live tick back
/// from a worker or from room in a group, though its own ticks are older.
inline int start_priority(const job_options& options, const tick& run) {
    const bool yields = run.kind == tick_kind::backfill && options.priority > (std::numeric_limits<int>::min)();
    return yields ? options.priority - 1 : options.priority;
}

/// Where a run stands among those that want a worker, or room in their group. The least starts first.
struct start_order {
    int priority = 0;
    instant ready_at{};
    std::int64_t arrival = 0;  ///< Rises from each run to the next.

    friend bool operator<(const start_order& a, const start_order& b) {
        if (a.priority != b.priority) {
            return a.priority > b.priority;
        }
        return a.ready_at != b.ready_at ? a.ready_at < b.ready_at : a.arrival < b.arrival;
    }
};

/// How many more runs a group or a job may start under its `limit`, with `in_progress` of them under way.
constexpr std::uint64_t room_left(int limit, std::uint64_t in_progress) {
    const auto most = static_cast<std::uint64_t>(limit);
    return most > in_progress ? most - in_progress : 0;
}

}  // namespace nextfire::detail
