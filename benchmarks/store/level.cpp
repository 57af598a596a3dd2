// Whether a long stretch of 1,000 ticks a second slows the store down, or makes its tables grow.

#include <algorithm>
#include <iostream>
#include <span>

#include "harness.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t job_count = 1000;
constexpr std::size_t ticks_in_minute = 60 * job_count;
constexpr const char* own_tables = "pg_stat_user_tables WHERE schemaname = current_schema()";

/// One minute of the manual clock.
struct minute {
    seconds time{};    ///< How long it really took.
    double bytes = 0;  ///< The tables and their indexes, at its end.
};

double table_bytes(const database& place) {
    return std::stod(place.sql(std::string{"SELECT sum(pg_total_relation_size(relid)) FROM "} + own_tables));
}

/// A job keeps only its last few records, so the earlier ticks are checked by its counts.
void verify(const database& place, std::size_t minutes) {
    place.require_succeeded(job_count * static_cast<std::size_t>(nf::job_options{}.history));
    const std::vector<nf::job_info> jobs = place.connect().jobs({.limit = job_count}).value();
    require(jobs.size() == job_count, "a job is missing");
    for (const nf::job_info& job : jobs) {
        require(job.status.counts.succeeded == 60 * minutes, job.name + " did not run once a second");
    }
}

std::vector<minute> run_minutes(std::size_t count) {
    const database place;
    // In the past, since no tick runs before the database's own clock has reached it.
    const nf::instant start = std::chrono::floor<std::chrono::minutes>(nf::now()) - std::chrono::minutes(count);
    add_jobs(place, job_count, {.when = "* * * * * *", .since = start + 1s});

    call_counter calls{count * ticks_in_minute};
    const nf::manual_clock clock{start};
    nf::scheduler<nf::manual_clock> member{clock, {}, {.store = place.open()}};
    member.handle(handler, [&calls] { calls.note(); });
    std::vector<minute> minutes;
    while (minutes.size() < count) {
        const seconds time = time_of([&] { member.run_until(clock.now() + 1min); });
        minutes.push_back({time, table_bytes(place)});
        // Autovacuum comes once a real minute, which here would be once in very many.
        place.vacuum(place.sql(std::string{"SELECT string_agg(relname, ', ') FROM "} + own_tables));
        std::cerr << "minute " << minutes.size() << ": " << time.count() << " s, "
                  << grouped(static_cast<std::size_t>(minutes.back().bytes)) << " bytes\n";
    }
    require(member.drain(patience), "the member did not drain");
    calls.require_exact();
    verify(place, count);
    return minutes;
}

void print_stretch(const std::string& name, std::span<const minute> stretch) {
    std::vector<seconds> times;
    for (const minute& each : stretch) {
        times.push_back(each.time);
    }
    print_time("tick, " + name, median(times), ticks_in_minute);
    print_bytes("tables, " + name, std::ranges::max(stretch, {}, &minute::bytes).bytes);
}

}  // namespace

void measure_level(const settings& given) {
    require(given.size >= 3, "it takes at least 3 minutes: one to settle, and two to compare");
    const std::size_t sixth = std::max<std::size_t>(1, given.size / 6);
    for (int repeat = 0; repeat < given.repeats; ++repeat) {
        const std::vector<minute> minutes = run_minutes(given.size);
        print_stretch("early", std::span{minutes}.subspan(sixth, sixth));
        print_stretch("late", std::span{minutes}.last(sixth));
    }
}

}  // namespace bench
