#pragma once

#include <cstddef>

// The measures. Each prints its figures, and throws unless the work that it timed was really done.
namespace bench {

/// What the command line asks of a measure.
struct settings {
    std::size_t size = 0;   ///< In the measure's own unit.
    int repeats = 1;        ///< How often each figure is taken.
    bool with_peer = true;  ///< Whether to time graphile-worker too.
};

/// One-offs run a second, beside graphile-worker.
void measure_run(const settings& given);

/// One-offs enqueued a second, beside graphile-worker.
void measure_enqueue(const settings& given);

/// From `enqueue` to the start, beside graphile-worker.
void measure_latency(const settings& given);

/// The same in one group, with and without a backlog in another that is full.
void measure_group(const settings& given);

/// Recurring jobs that are all due, on PostgreSQL, with 1 member and with 4.
void measure_ticks(const settings& given);

/// The same on SQLite, beside a transaction for each start and each end.
void measure_ticks_on_sqlite(const settings& given);

/// The rate and the size of the tables, early and late in a long stretch of ticks.
void measure_level(const settings& given);

/// A PostgreSQL store that holds a great deal, beside one that holds little.
void measure_big(const settings& given);

/// The same on SQLite.
void measure_big_on_sqlite(const settings& given);

}  // namespace bench
