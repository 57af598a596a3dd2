#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/runtime/job_options.hpp>
#include <nextfire/runtime/job_status.hpp>
#include <nextfire/runtime/run_id.hpp>

// What a `client` takes and gives.
namespace nextfire {

/// How a one-off runs. Name only the options you want, in this order.
struct enqueue_options {
    std::optional<any_instant> at{};       ///< It does not start before this. By default at once.
    std::string key{};                     ///< While a one-off with this key waits or runs, no other is made.
    std::string group{};                   ///< It counts towards this group's limit; see `client::set_limit`.
    int priority = 0;                      ///< Of the runs that are ready, the higher start first.
    retry_policy retry{};                  ///< Off by default.
    std::optional<timespan> timeout{};     ///< An attempt that lasts this long is asked to stop.
    std::optional<timespan> deadline{};    ///< If it cannot start within this of its time, it is missed.
    timespan keep = std::chrono::days{7};  ///< How long its record stays once it has ended.
};

/// A run that belongs to no job, for `client::enqueue_all`.
struct one_off {
    handler_call call{};        ///< What it does.
    enqueue_options options{};  ///< How.
};

/// Which jobs `client::jobs` gives, in order of name.
struct job_query {
    std::string prefix{};  ///< Only those whose names start with these bytes.
    std::string after{};   ///< Only those whose names come after this: the last of the page before.
    int limit = 100;       ///< At most this many, from 1 to 10,000.
};

/// A stored job.
struct job_info {
    std::string name{};           ///< Unique in the store.
    job_definition definition{};  ///< What `put` would take to store it as it is. A job in code has no handler.
    job_status status{};          ///< Across the fleet.
    std::optional<outcome> last_outcome{};  ///< That of the latest record in its history, if there is one.
    bool has_member = false;                ///< Whether a live member has its handler, or has it in code.
};

/// How far a run has got.
enum class run_state : std::uint8_t {
    waiting,  ///< For its time, a slot, its group, a member or a retry.
    running,  ///< A member has claimed it.
    ended,    ///< It is a record of the history.
};

/// The enumerator's name: "waiting".
constexpr std::string_view to_string(run_state value) {
    switch (value) {
        case run_state::waiting:
            return "waiting";
        case run_state::running:
            return "running";
        case run_state::ended:
            break;
    }
    return "ended";
}

/// Which runs `client::runs` gives, newest first. Each condition that is named must hold.
struct run_query {
    std::string job{};                           ///< The name of their job.
    std::string group{};                         ///< Their group.
    std::optional<run_state> state{};            ///< How far they have got.
    std::optional<nextfire::outcome> outcome{};  ///< How they ended.
    std::optional<any_instant> from{};           ///< `scheduled_at` is no earlier than this.
    std::optional<any_instant> to{};             ///< Nor later than this.
    std::optional<run_id> before{};              ///< Only those older than this one: the last of the page before.
    int limit = 100;                             ///< At most this many, from 1 to 10,000.
};

/// A tick, a manual run or a one-off, wherever it has got to; or a stretch of ticks that were missed or skipped.
struct run_info {
    run_id id{};                                 ///< As `run::id`.
    run_state state = run_state::waiting;        ///< How far it has got.
    std::optional<nextfire::outcome> outcome{};  ///< Once it has ended.
    std::string job{};                           ///< Its job's name; empty for a one-off.
    std::string trigger{};                       ///< The trigger's name, if it has one.
    std::string handler{};                       ///< Empty for a job in code.
    std::string payload{};                       ///< Of a one-off.
    std::string key{};                           ///< Of a one-off.
    std::string group{};                         ///< Empty if it has none.
    int priority = 0;                            ///< As it was when it became ready.
    bool manual = false;                         ///< Whether `run_now` asked for it.
    bool backfill = false;                       ///< Whether `backfill` did.
    instant scheduled_at{};                      ///< Its time; of a stretch, the first.
    instant last_scheduled_at{};                 ///< The last of a stretch; otherwise `scheduled_at`.
    std::uint64_t ticks = 1;                     ///< How many ticks it stands for.
    std::optional<instant> ready_at{};           ///< While it waits: from when it may start.
    int attempt = 0;                             ///< The number of its latest attempt; 0 if none has started.
    std::optional<instant> started_at{};         ///< When that started.
    std::chrono::milliseconds duration{};        ///< How long that took, once the run has ended.
    std::optional<std::int64_t> member{};        ///< While it runs: the `member_info::id` of the member that has it.
    std::string error{};                         ///< Why it failed, once it has ended.
    std::string output{};                        ///< See `run::set_output`.
    std::vector<std::string> earlier_errors{};   ///< Why its earlier attempts failed.
};

/// A scheduler that holds a lease on the store.
struct member_info {
    std::int64_t id = 0;                  ///< Random, and new at each start.
    std::string host{};                   ///< The name of its machine.
    std::int64_t process = 0;             ///< The id of its process there.
    bool leaving = false;                 ///< Whether it is draining or has stopped.
    std::uint64_t running = 0;            ///< The runs that it has claimed.
    std::vector<std::string> handlers{};  ///< Those that it has registered.
};

/// How a store as a whole is doing.
struct store_health {
    std::vector<member_info> members{};  ///< Those whose lease is live.
    std::uint64_t waiting = 0;           ///< Runs whose time has come, and that have not started.
    std::uint64_t running = 0;           ///< Runs that a member has claimed.
    /// Jobs and runs whose time passed over five seconds ago, and that no member has seen to.
    std::uint64_t overdue = 0;
    std::chrono::milliseconds oldest_wait{};  ///< For how long the oldest of all those has been due.
    std::vector<std::string> unhandled{};     ///< Those that jobs, or runs that are due, call and no member has.
};

}  // namespace nextfire
