// A workflow service for several tenants. It sets them up, does some work, reports on it and ends.
//
//     example_workflow_service service.db
//     example_workflow_service postgresql://localhost/app
//
// The client is what a web server would hold, and the scheduler what a worker would. They share only the store, so
// they could as well be two programs.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <thread>

#include <nextfire/ext/postgres.hpp>
#include <nextfire/ext/sqlite.hpp>

namespace nf = nextfire;
using namespace std::chrono_literals;

namespace {

nf::store open_store(const std::string& place) {
    if (place.starts_with("postgresql://") || place.starts_with("postgres://")) {
        return nf::postgres_store::open(place).value();
    }
    return nf::sqlite_store::open(place).value();
}

/// A tenant is a prefix to its jobs' names, and a group that keeps it to its share of the workers.
void add_tenant(const nf::client& ops, const std::string& tenant, int limit, const nf::schedule& report_time) {
    ops.set_limit(tenant, limit).value();
    ops.put({{{.when = "@hourly"}}, {"sync", tenant}, {.name = tenant + "/sync", .group = tenant}}).value();
    ops.put({{{.when = report_time}}, {"report", tenant}, {.name = tenant + "/report", .group = tenant}}).value();
}

/// Imports four pages. Its first attempt fails at the third, and the second goes on from there.
nf::result<void> import_pages(const nf::run& run) {
    const int first = run.resume_from.empty() ? 1 : std::stoi(run.resume_from);
    for (int page = first; page <= 4 && !run.stop_requested(); ++page) {
        if (page == 3 && run.attempt == 1) {
            return nf::error{"page 3 is not there yet"};
        }
        if (nf::result<void> kept = run.checkpoint(std::to_string(page + 1)); !kept) {
            return kept;
        }
    }
    run.set_output("imported " + run.payload + " from page " + std::to_string(first));
    return {};
}

/// Waits for up to ten seconds.
void wait_until_idle(const nf::client& ops) {
    // One page shows a single moment. Two queries could miss a run that fails between them and waits again.
    const auto has_ended = [](const nf::run_info& run) { return run.state == nf::run_state::ended; };
    for (int tries = 0; tries < 200 && !std::ranges::all_of(ops.runs().value(), has_ended); ++tries) {
        std::this_thread::sleep_for(50ms);
    }
}

void print_tenant(const nf::client& ops, const std::string& tenant) {
    std::cout << tenant << '\n';
    for (const nf::job_info& job : ops.jobs({.prefix = tenant + "/"}).value()) {
        std::cout << "  job " << job.name << ": " << job.definition.triggers.front().when.describe() << '\n';
    }
    for (const nf::run_info& run : ops.runs({.group = tenant, .state = nf::run_state::ended, .limit = 10}).value()) {
        std::cout << "  run " << run.id << " of " << run.handler << ' ' << to_string(*run.outcome) << " in attempt "
                  << run.attempt << ": " << run.output << '\n';
    }
}

void serve(const nf::store& store) {
    const nf::client ops{store};
    add_tenant(ops, "acme", 1, "CRON_TZ=Europe/Berlin 0 9 * * mon-fri");
    add_tenant(ops, "globex", 4, "CRON_TZ=America/New_York 0 17 * * fri");
    ops.run_now("acme/sync").value();
    ops.run_now("globex/report").value();

    // A request that is sent twice makes one run, since both have the same key.
    for (int request = 0; request < 2; ++request) {
        const nf::enqueue_options options{.key = "acme/orders", .group = "acme", .retry = {3, 100ms}};
        std::cout << "the import is run " << ops.enqueue({"import", "orders.csv"}, options).value() << '\n';
    }

    nf::scheduler<> worker{{.store = store}};
    worker.handle("sync", [](const nf::run& run) { run.set_output("synced " + run.payload); });
    worker.handle("report", [](const nf::run& run) { run.set_output("reported to " + run.payload); });
    worker.handle("import", import_pages);
    worker.start();
    wait_until_idle(ops);

    print_tenant(ops, "acme");
    print_tenant(ops, "globex");
    const nf::store_health health = ops.health().value();
    std::cout << "members: " << health.members.size() << ", waiting: " << health.waiting
              << ", overdue: " << health.overdue << '\n';
    worker.drain(30s);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "Give the path of a SQLite file, or a postgresql:// URL.\n";
        return 2;
    }
    try {
        serve(open_store(argv[1]));
    } catch (const nf::exception& problem) {
        std::cerr << problem.what() << '\n';
        return 1;
    }
}
