// How many one-offs a second are run, and are enqueued.

#include "graphile.hpp"
#include "harness.hpp"

namespace bench {
namespace {

seconds time_enqueue(std::size_t count) {
    const database place;
    const nf::client ops = place.connect();
    const std::vector<nf::one_off> one_offs(count, {{handler}});
    const seconds time = time_of([&] { ops.enqueue_all(one_offs).value(); });
    place.require_rows("nextfire_runs", count);
    return time;
}

}  // namespace

void measure_run(const settings& given) {
    for (int repeat = 0; repeat < given.repeats; ++repeat) {
        const seconds time = run_one_offs(database{}, given.size, nf::thread_pool{peer_concurrency});
        print_time("run", time, given.size);
        if (given.with_peer) {
            print_time("run, graphile-worker", time_graphile("run", given.size), given.size);
        }
    }
}

void measure_enqueue(const settings& given) {
    for (int repeat = 0; repeat < given.repeats; ++repeat) {
        print_time("enqueue", time_enqueue(given.size), given.size);
        if (given.with_peer) {
            print_time("enqueue, graphile-worker's addJobs", time_graphile("enqueue", given.size), given.size);
            print_time("enqueue, graphile-worker's SQL", time_graphile("enqueue-sql", given.size), given.size);
        }
    }
}

}  // namespace bench
