#include "harness.hpp"

#include <algorithm>
#include <exception>
#include <iomanip>
#include <iostream>

#include <nextfire/ext/postgres.hpp>
#include <nextfire/ext/sqlite.hpp>

namespace bench {
namespace {

void begin_line(const std::string& name, double value, const char* unit) {
    std::cout << std::fixed << std::setprecision(0) << R"({"name": )" << std::quoted(name) << R"(, "value": )" << value
              << R"(, "unit": )" << std::quoted(unit);
}

void end_line() {
    std::cout << "}\n" << std::flush;
}

}  // namespace

void print_time(const std::string& name, seconds time, std::size_t items) {
    const double each = time.count() / static_cast<double>(items);
    begin_line(name, each * 1e9, "ns");
    if (items > 1) {
        std::cout << R"(, "per_second": )" << 1 / each;
    }
    end_line();
}

void print_bytes(const std::string& name, double bytes) {
    begin_line(name, bytes, "bytes");
    end_line();
}

database::database(engine kind) : scratch_database{kind} {
    static_cast<void>(connect());  // It creates the tables.
}

database::~database() {
    if (is_sqlite()) {
        return;
    }
    try {
        sql("DROP SCHEMA " + sql("SELECT current_schema()") + " CASCADE");
        sql("CHECKPOINT");
    } catch (const std::exception& failure) {
        std::cerr << "cannot drop a scratch store: " << failure.what() << '\n';
    }
}

nf::store database::open() const {
    if (is_sqlite()) {
        return nf::sqlite_store::open(address()).value();
    }
    return nf::postgres_store::open(address()).value();
}

nf::client database::connect() const {
    if (is_sqlite()) {
        return nf::client{nf::sqlite_store::connect(address()).value()};
    }
    return nf::client{nf::postgres_store::connect(address()).value()};
}

std::size_t database::count(const std::string& source) const {
    return std::stoul(sql("SELECT count(*) FROM " + source));
}

void database::require_rows(const std::string& source, std::size_t expected) const {
    const std::size_t found = count(source);
    require(found == expected, source + " has " + grouped(found) + " rows, not " + grouped(expected));
}

void database::require_succeeded(std::size_t expected) const {
    require_rows("nextfire_history WHERE outcome = 'succeeded' AND attempt = 1", expected);
}

void database::vacuum(const std::string& tables) const {
    if (!is_sqlite()) {
        sql("VACUUM ANALYZE " + tables);
    }
}

void call_counter::note() {
    const std::size_t calls = ++calls_;
    if (calls == 1) {
        first_.set_value(steady_clock::now());
    }
    if (calls == expected_) {
        last_.set_value();
    }
}

steady_clock::time_point call_counter::wait() {
    wait_for(last_.get_future());
    return wait_for(first_.get_future());
}

void call_counter::require_exact() const {
    require(calls_ == expected_, "the handler had " + grouped(calls_) + " calls, not " + grouped(expected_));
}

nf::run_id enqueue_many(const nf::client& ops, std::size_t count, const nf::enqueue_options& options) {
    constexpr std::size_t batch_size = 100'000;
    nf::run_id middle;
    std::vector<nf::one_off> batch;
    for (std::size_t first = 0; first < count; first += batch_size) {
        batch.resize(std::min(batch_size, count - first), {{handler}, options});
        const std::vector<nf::run_id> ids = ops.enqueue_all(batch).value();
        if (first <= count / 2 && count / 2 < first + ids.size()) {
            middle = ids[count / 2 - first];
        }
    }
    return middle;
}

std::string job_name(std::size_t number) {
    return "job " + std::to_string(1'000'000'000 + number);
}

void add_jobs(const database& place, std::size_t count, const nf::trigger& when) {
    constexpr std::size_t batch_size = 10'000;
    nf::scheduler<> never_started{{.store = place.open()}};
    never_started.handle(handler, [] {});
    for (std::size_t first = 0; first < count; first += batch_size) {
        std::vector<nf::job_definition> batch;
        for (std::size_t number = first; number < std::min(first + batch_size, count); ++number) {
            batch.push_back({{when}, {handler}, {.name = job_name(number)}});
        }
        never_started.add_all(batch).value();
    }
}

seconds run_one_offs(const database& place, std::size_t count, const nf::thread_pool& pool) {
    const std::size_t recorded = place.count("nextfire_history");
    enqueue_many(place.connect(), count);
    place.vacuum("nextfire_runs");

    call_counter calls{count};
    nf::scheduler<> member{{}, pool, {.store = place.open()}};
    member.handle(handler, [&calls] { calls.note(); });
    member.start();
    const steady_clock::time_point first = calls.wait();
    require(member.drain(patience), "the member did not drain");
    const seconds time = steady_clock::now() - first;

    calls.require_exact();
    place.require_succeeded(recorded + count);
    return time;
}

}  // namespace bench
