// What each call of a scheduler costs, with few jobs and with many.

#include <atomic>
#include <thread>

#include <nextfire/nextfire.hpp>

#include "measure.hpp"

namespace bench {
namespace {

namespace nf = nextfire;
using namespace std::chrono_literals;

using texts = std::vector<std::string>;

/// No two alike, so that jobs cannot share them.
texts distinct_texts(std::size_t count) {
    texts all;
    for (std::size_t n = 0; n < count; ++n) {
        all.push_back(std::to_string(n % 60) + " " + std::to_string(n / 60 % 60) + " " + std::to_string(n / 3600 % 24) +
                      " " + std::to_string(1 + n / 86'400) + " * *");
    }
    return all;
}

std::vector<nf::job_id> add_jobs(nf::basic_scheduler& jobs, std::size_t count, const texts& schedules) {
    std::vector<nf::job_id> ids;
    ids.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        ids.push_back(jobs.add(schedules[index % schedules.size()], [] {}));
    }
    return ids;
}

figure add(std::size_t count, const texts& schedules, bool named) {
    nf::scheduler<> jobs;
    const double before = bytes_in_use();
    const auto time = time_of([&] {
        for (std::size_t index = 0; index < count; ++index) {
            jobs.add(schedules[index % schedules.size()], [] {}, {.name = named ? "job " + std::to_string(index) : ""});
        }
    });
    return {time, count, (bytes_in_use() - before) / static_cast<double>(count)};
}

/// Times `call(jobs, id)` once for each job: in the order they were added or, if `shuffled`, at random.
template <class Call>
figure each_job(std::size_t count, const texts& schedules, bool shuffled, Call call) {
    nf::scheduler<> jobs;
    std::vector<nf::job_id> ids = add_jobs(jobs, count, schedules);
    if (shuffled) {
        shuffle(ids);
    }
    const auto time = time_of([&] {
        for (const nf::job_id id : ids) {
            benchmark::DoNotOptimize(call(jobs, id));
        }
    });
    return {time, count};
}

struct simulator : nf::scheduler<nf::manual_clock, nf::inline_executor> {
    simulator() : scheduler{nf::manual_clock{nf::now()}, {}} {}
};

/// Every job fires once a second: all at one instant or, unless `tied`, spread over its milliseconds.
figure fire(std::size_t count, bool tied) {
    const std::size_t rounds = std::max<std::size_t>(2, 200'000 / count);
    simulator jobs;
    std::mt19937 random{7};
    for (std::size_t index = 0; index < count; ++index) {
        jobs.add(tied ? nf::schedule{"* * * * * *"} : nf::interval(1s, nf::instant{random() % 1000 * 1ms}), [] {});
    }
    return {time_of([&] { jobs.run_until(jobs.now() + rounds * 1s); }), count * rounds};
}

/// One second of every-second jobs, in which the wall clock is also stepped forward by `step`.
figure second_with_step(std::size_t count, std::chrono::hours step) {
    const nf::manual_clock clock{std::chrono::floor<std::chrono::seconds>(nf::now())};
    nf::scheduler<nf::manual_clock, nf::inline_executor> jobs{clock, {}};
    jobs.on_event([](const nf::event&) {});  // Or each job's missed ticks are printed.
    std::size_t runs = 0;
    for (std::size_t index = 0; index < count; ++index) {
        jobs.add("* * * * * *", [&runs] { ++runs; });
    }
    jobs.run_until(clock.now() + 20s);  // By when the histories have stopped growing.

    runs = 0;
    clock.jump(step);
    clock.advance(1s);
    const auto time = time_of([&] { jobs.run_until(clock.now()); });

    require(runs == count, "not every job ran once");
    // The count of a missed stretch stops at 10,000.
    const auto least_missed = std::min<std::uint64_t>(static_cast<std::uint64_t>(step / 1s), 10'000);
    for (const nf::job_status& job : jobs.statuses()) {
        require(job.counts.missed >= least_missed, "the ticks stepped over were not counted");
    }
    return {time};
}

/// The poll that finds a union of 1,000 rules a day late.
figure late_union() {
    std::string when = "0 0 * * * *";
    for (int second = 1; second < 1000; ++second) {
        when += "; " + std::to_string(second % 60) + " " + std::to_string(second / 60) + " * * * *";
    }
    const nf::manual_clock clock{nf::now()};
    nf::scheduler<nf::manual_clock, nf::inline_executor> jobs{clock, {}};
    jobs.on_event([](const nf::event&) {});
    const nf::job_id id = jobs.add(when, [] {});
    clock.advance(24h);
    const auto time = time_of([&] { jobs.poll(); });
    require(jobs.status(id).value().counts.missed == 10'000, "the late ticks were not counted");
    return {time};
}

figure read_history() {
    constexpr std::size_t count = 10'000;
    simulator jobs;
    const std::vector<nf::job_id> ids = add_jobs(jobs, count, {"* * * * * *"});
    jobs.run_until(jobs.now() + 20s);
    const auto time = time_of([&] {
        for (const nf::job_id id : ids) {
            benchmark::DoNotOptimize(jobs.history(id));
        }
    });
    return {time, count};
}

figure list_upcoming(std::size_t count, const texts& schedules) {
    nf::scheduler<> jobs;
    add_jobs(jobs, count, schedules);
    return {time_of([&] { require(jobs.upcoming(100).size() == 100, "too few ticks were listed"); })};
}

void set_and_cancel_timers(nf::basic_scheduler& jobs, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        jobs.remove(jobs.after(1h + index * 1ms, [] {}));
    }
}

figure after_and_cancel(const texts& schedules) {
    constexpr std::size_t count = 200'000;
    nf::scheduler<> jobs;
    add_jobs(jobs, 100'000, schedules);
    return {time_of([&] { set_and_cancel_timers(jobs, count); }), count};
}

figure after_and_cancel_contended() {
    constexpr std::size_t count = 50'000;
    std::vector<std::thread> threads(4);
    nf::scheduler<> jobs;
    jobs.on_event([](const nf::event&) {});
    add_jobs(jobs, 1000, {"@every 10ms"});
    jobs.start();
    const auto time = time_of([&] {
        for (std::thread& thread : threads) {
            thread = std::thread{[&] { set_and_cancel_timers(jobs, count); }};
        }
        for (std::thread& thread : threads) {
            thread.join();
        }
    });
    return {time, count * threads.size()};
}

figure pool_tasks() {
    constexpr std::size_t count = 500'000;
    std::atomic<std::size_t> done{0};
    const auto time = time_of([&] {
        const nf::thread_pool pool;
        for (std::size_t index = 0; index < count; ++index) {
            pool.execute([&done] { ++done; });
        }
    });
    return {time, done};
}

void define_for_size(std::size_t count, const texts& mix) {
    const std::string size = ", " + grouped(count) + " jobs";
    const auto status = [](nf::basic_scheduler& jobs, nf::job_id id) { return jobs.status(id); };
    const auto remove = [](nf::basic_scheduler& jobs, nf::job_id id) { return jobs.remove(id); };
    const auto reschedule = [](nf::basic_scheduler& jobs, nf::job_id id) {
        return jobs.reschedule(id, "0 30 4 * * *");
    };
    define("add" + size, [=] { return add(count, mix, false); });
    define("fire, all due at once" + size, [=] { return fire(count, true); });
    define("fire, spread over the second" + size, [=] { return fire(count, false); });
    define("status" + size, [=] { return each_job(count, mix, false, status); });
    define("status in random order" + size, [=] { return each_job(count, mix, true, status); });
    define("remove" + size, [=] { return each_job(count, mix, false, remove); });
    define("remove in random order" + size, [=] { return each_job(count, mix, true, remove); });
    define("reschedule from text" + size, [=] { return each_job(count, mix, false, reschedule); });
    define("upcoming(100)" + size, [=] { return list_upcoming(count, mix); });
}

}  // namespace

void define_job_benchmarks(const texts& mix) {
    for (const std::size_t count : {10U, 100'000U, 1'000'000U}) {
        define_for_size(count, mix);
    }
    for (const std::size_t count : {1000U, 100'000U}) {
        define("an ordinary second, " + grouped(count) + " jobs", [count] { return second_with_step(count, 0h); });
        define("a 3 hour step, " + grouped(count) + " jobs", [count] { return second_with_step(count, 3h); });
    }
    define("add, no two alike", [] { return add(100'000, distinct_texts(100'000), false); });
    define("add, named", [mix] { return add(100'000, mix, true); });
    define("a day's lateness of a union of 1,000 rules", late_union);
    define("history, 16 records", read_history);
    define("after and its cancellation, beside 100,000 jobs", [mix] { return after_and_cancel(mix); });
    define("after and its cancellation, on 4 threads while 100,000 ticks a second fire", after_and_cancel_contended);
    define("thread_pool, an empty task", pool_tasks);
}

}  // namespace bench
