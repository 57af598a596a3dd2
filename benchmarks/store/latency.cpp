// How soon a one-off starts: on an idle member, and beside a group that is full.

#include <mutex>
#include <thread>

#include "graphile.hpp"
#include "harness.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

/// A store with one member, and a client that times one-offs through it.
class latency_probe {
public:
    explicit latency_probe(const nf::thread_pool& pool) : member_{{}, pool, {.store = place_.open()}} {
        member_.handle(handler, [this](const nf::run& run) { on_call(run); });
        member_.start();
    }

    /// Gives `group` a limit of 1, a run that holds that place for good, and `waiting` runs behind it.
    void fill_group(const std::string& group, std::size_t waiting) {
        ops_.set_limit(group, 1).value();
        time_start("hold", {.group = group});
        enqueue_many(ops_, waiting, {.group = group});
        place_.vacuum("nextfire_runs");
        place_.sql("CHECKPOINT");
        left_ += 1 + waiting;
    }

    /// Gives `group` a limit that is never reached.
    void limit_loosely(const std::string& group) const { ops_.set_limit(group, 10).value(); }

    /// The median time from `enqueue` to the start, of `count` one-offs with a pause before each.
    seconds median_of(std::size_t count, const nf::enqueue_options& options = {}) {
        std::vector<seconds> samples;
        while (samples.size() < count) {
            std::this_thread::sleep_for(5ms);
            samples.push_back(time_start("sample", options));
        }
        sampled_ += count;
        return median(samples);
    }

    /// Throws unless each sample has been recorded, and no other run has ended.
    void verify() const {
        const auto give_up = steady_clock::now() + patience;
        while (place_.count("nextfire_history") < sampled_ && steady_clock::now() < give_up) {
            std::this_thread::sleep_for(5ms);
        }
        place_.require_succeeded(sampled_);
        place_.require_rows("nextfire_runs", left_);
    }

private:
    seconds time_start(const std::string& payload, const nf::enqueue_options& options) {
        std::unique_lock lock{mutex_};
        started_ = {};
        std::future<steady_clock::time_point> started = started_.get_future();
        lock.unlock();

        const steady_clock::time_point before = steady_clock::now();
        ops_.enqueue({handler, payload}, options).value();
        return wait_for(std::move(started)) - before;
    }

    void on_call(const nf::run& run) {
        const steady_clock::time_point now = steady_clock::now();
        const std::scoped_lock lock{mutex_};
        if (run.payload == "hold") {
            held_ = run.defer();
        }
        if (!run.payload.empty()) {
            started_.set_value(now);
        }
    }

    database place_;
    nf::client ops_ = place_.connect();
    std::size_t sampled_ = 0;
    std::size_t left_ = 0;  // Runs that are never to end.
    std::mutex mutex_;
    std::promise<steady_clock::time_point> started_;
    nf::completion held_;
    nf::scheduler<> member_;  // Last, so that it stops first.
};

seconds time_latency(std::size_t count) {
    latency_probe probe{nf::thread_pool{peer_concurrency}};
    probe.median_of(count / 5 + 1);  // The peer has a warm-up too.
    const seconds latency = probe.median_of(count);
    probe.verify();
    return latency;
}

void print_latency_beside(std::size_t waiting, const std::string& name, int repeats) {
    latency_probe probe{nf::thread_pool{}};
    probe.limit_loosely("other");
    if (waiting > 0) {
        probe.fill_group("full", waiting);
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const seconds latency = probe.median_of(200, {.group = "other"});
        probe.verify();
        print_time(name, latency);
    }
}

}  // namespace

void measure_latency(const settings& given) {
    for (int repeat = 0; repeat < given.repeats; ++repeat) {
        print_time("latency", time_latency(given.size));
        if (given.with_peer) {
            print_time("latency, graphile-worker", time_graphile("latency", given.size));
        }
    }
}

void measure_group(const settings& given) {
    print_latency_beside(0, "latency, idle", given.repeats);
    print_latency_beside(given.size, "latency, beside a full group", given.repeats);
}

}  // namespace bench
