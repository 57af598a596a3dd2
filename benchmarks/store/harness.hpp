#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <future>
#include <string>
#include <vector>

#include <nextfire/nextfire.hpp>
#include <nextfire/store/client.hpp>

#include "measure.hpp"
#include "measures.hpp"
#include "support/scratch.hpp"

// What the measures share.
namespace bench {

namespace nf = nextfire;
using seconds = std::chrono::duration<double>;
using std::chrono::steady_clock;
using store_support::engine;

/// The handler that every job and one-off calls.
inline const std::string handler = "work";

/// Only keeps a broken measure from hanging.
inline constexpr std::chrono::minutes patience{5};

/// Prints a figure as a line of JSON: the time for each of `items`, and their rate if there are several.
void print_time(const std::string& name, seconds time, std::size_t items = 1);

/// Prints a size as a line of JSON.
void print_bytes(const std::string& name, double bytes);

/// The value of `future`, once it has one.
template <class Value>
Value wait_for(std::future<Value> future) {
    require(future.wait_for(patience) == std::future_status::ready, "gave up waiting for a run");
    return future.get();
}

/// A new store that leaves nothing behind for the server to do during the next measure.
class database : public store_support::scratch_database {
public:
    explicit database(engine kind = engine::postgres);
    database(const database&) = delete;
    database& operator=(const database&) = delete;
    ~database();

    /// For a scheduler, with the default settings.
    [[nodiscard]] nf::store open() const;

    /// A client with connections of its own.
    [[nodiscard]] nf::client connect() const;

    /// The number of rows in `source`, which is a table and any condition on it.
    [[nodiscard]] std::size_t count(const std::string& source) const;

    /// Throws unless `source` has that many rows.
    void require_rows(const std::string& source, std::size_t expected) const;

    /// Throws unless the history holds that many runs that succeeded at their first attempt.
    void require_succeeded(std::size_t expected) const;

    /// Does now what autovacuum would do to `tables` at some moment during the measure.
    void vacuum(const std::string& tables) const;
};

/// Counts the calls of a handler, which may be on any thread.
class call_counter {
public:
    explicit call_counter(std::size_t expected) : expected_{expected} {}

    /// The handler's whole work.
    void note();

    /// Waits for the last call that is expected, and gives the time of the first.
    steady_clock::time_point wait();

    /// Throws if there have been more calls or fewer.
    void require_exact() const;

private:
    std::size_t expected_;
    std::atomic<std::size_t> calls_{0};
    std::promise<steady_clock::time_point> first_;
    std::promise<void> last_;
};

/// Enqueues `count` empty one-offs, and gives the id of the middle one.
nf::run_id enqueue_many(const nf::client& ops, std::size_t count, const nf::enqueue_options& options = {});

/// The name that `add_jobs` gives a job. Names sort as their numbers do.
std::string job_name(std::size_t number);

/// Stores `count` jobs that have this trigger.
void add_jobs(const database& place, std::size_t count, const nf::trigger& when);

/// Enqueues `count` one-offs and runs them on one member, with `pool`. Gives the time from the start of the first until
/// the member has drained, by when the end of the last is committed.
seconds run_one_offs(const database& place, std::size_t count, const nf::thread_pool& pool);

}  // namespace bench
