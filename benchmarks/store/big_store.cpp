// Whether what a member and a client do costs more when the store holds a great deal.

#include <algorithm>
#include <array>
#include <utility>

#include "harness.hpp"
#include "support/waiting.hpp"

namespace bench {
namespace {

constexpr std::size_t few = 1000;
constexpr std::size_t page_size = 100;

/// A store of jobs and one-offs that are not due for a month. They call the handler that the measures use.
class filled_store {
public:
    filled_store(engine kind, std::string name, std::size_t jobs, std::size_t one_offs)
        : place_{kind}, name_{std::move(name)}, middle_job_{job_name(jobs / 2)} {
        const nf::instant later = nf::now() + std::chrono::days{30};
        add_jobs(place_, jobs, {.when = "@daily", .since = later});
        middle_run_ = enqueue_many(place_.connect(), one_offs, {.at = later});
        place_.vacuum("nextfire_jobs, nextfire_runs");
        if (kind == engine::postgres) {
            place_.sql("CHECKPOINT");
        }
        place_.require_rows("nextfire_jobs", jobs);
        place_.require_rows("nextfire_runs", one_offs);
    }

    /// A page from the start of each list, and one from its middle.
    void print_pages() const {
        const nf::client ops = place_.connect();
        print_time("page of jobs, " + name_, time_page([&] { return ops.jobs(); }));
        print_time("middle page of jobs, " + name_, time_page([&] { return ops.jobs({.after = middle_job_}); }));
        print_time("page of runs, " + name_, time_page([&] { return ops.runs(); }));
        print_time("middle page of runs, " + name_, time_page([&] { return ops.runs({.before = middle_run_}); }));
    }

    /// From opening the store to the start of a one-off that was waiting; and the heap that the member then holds.
    void print_start_up() const {
        const std::size_t recorded = place_.count("nextfire_history");
        enqueue_many(place_.connect(), 1);
        call_counter calls{1};
        const double heap_before = bytes_in_use();
        const steady_clock::time_point before = steady_clock::now();
        nf::scheduler<> member{{.store = place_.open()}};
        member.handle(handler, [&calls] { calls.note(); });
        member.start();
        const seconds time = calls.wait() - before;
        require(store_support::eventually([&] { return place_.count("nextfire_history") > recorded; }),
                "the run was not recorded");
        const double heap = bytes_in_use() - heap_before;
        require(member.drain(patience), "the member did not drain");
        place_.require_succeeded(recorded + 1);
        print_time("start-up, " + name_, time);
        print_bytes("memory, " + name_, heap);
    }

    /// The time for each of `count` one-offs that are ready.
    void print_claim_rate(std::size_t count) const {
        print_time("run, " + name_, run_one_offs(place_, count, nf::thread_pool{}), count);
    }

    /// The slowest of an add, a pause and a removal, each from the call until another member shows it.
    void print_edit() const {
        nf::scheduler<> editor{{.store = place_.open()}};
        nf::scheduler<> other{{.store = place_.open()}};
        for (nf::scheduler<>* member : {&editor, &other}) {
            member->handle(handler, [] {});
            member->start();
        }
        nf::job_id id;
        const auto is_paused = [&] { return other.status(other.find("new").value())->state == nf::job_state::paused; };
        const std::array times{
            time_edit([&] { id = editor.add("@yearly", nf::handler_call{handler}, {.name = "new"}); },
                      [&] { return other.find("new").has_value(); }),
            time_edit([&] { editor.pause(id); }, is_paused),
            time_edit([&] { editor.remove(id); }, [&] { return !other.find("new"); })};
        print_time("edit, " + name_, std::ranges::max(times));
    }

private:
    template <class Read>
    static seconds time_page(Read read) {
        std::vector<seconds> samples(21);
        for (seconds& sample : samples) {
            sample = time_of([&] { require(read().value().size() == page_size, "a page is not full"); });
        }
        return median(samples);
    }

    template <class Change, class Check>
    static seconds time_edit(Change change, Check has_arrived) {
        return time_of([&] {
            change();
            require(store_support::eventually(has_arrived), "an edit never arrived");
        });
    }

    database place_;
    std::string name_;
    std::string middle_job_;
    nf::run_id middle_run_;
};

void compare_stores(engine kind, const settings& given) {
    require(given.size >= few, "the big store needs at least 1,000 jobs");
    const filled_store small{kind, "small", few, few};
    const filled_store big{kind, "big", given.size, 5 * given.size};
    const auto for_both = [&](auto print) {
        for (int repeat = 0; repeat < given.repeats; ++repeat) {
            print(small);
            print(big);
        }
    };
    // In this order, since running one-offs adds history to both stores.
    for_both([](const filled_store& each) { each.print_pages(); });
    for_both([](const filled_store& each) { each.print_start_up(); });
    for_both([&](const filled_store& each) { each.print_claim_rate(std::min<std::size_t>(given.size, 20'000)); });
    if (kind == engine::postgres) {
        big.print_edit();
    }
}

}  // namespace

void measure_big(const settings& given) {
    compare_stores(engine::postgres, given);
}

void measure_big_on_sqlite(const settings& given) {
    compare_stores(engine::sqlite, given);
}

}  // namespace bench
