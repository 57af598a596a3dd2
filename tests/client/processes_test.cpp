// Members in processes of their own. The test tagged [.long] runs only when asked for: `client_test [long]`.

#include <atomic>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <thread>

#include "store_faults/support/member_process.hpp"
#include "support/service.hpp"

namespace {

constexpr int group_count = 50;

/// The name is the number, so that SQL can work the limit out too.
int limit_of(const std::string& group) {
    return 1 + std::stoi(group) % 8;
}

/// Keeps counting each group's runs in progress, in the database, on a thread of its own.
class limit_watch {
public:
    explicit limit_watch(const scratch_database& database) : thread_{[this, &database] { watch(database); }} {}
    limit_watch(const limit_watch&) = delete;
    limit_watch& operator=(const limit_watch&) = delete;

    ~limit_watch() {
        is_done_ = true;
        thread_.join();
    }

    [[nodiscard]] int counts() const { return counts_; }

    /// The most that any group has had over its limit: 0 if one has been at it, and none beyond.
    [[nodiscard]] int worst_excess() const { return worst_excess_; }

private:
    void watch(const scratch_database& database) {
        const postgres_client session{database.address()};
        for (; !is_done_; ++counts_) {
            const int excess = std::stoi(session(R"sql(
                SELECT coalesce(max(excess), -1) FROM (
                    SELECT count(*) - (1 + group_name::int % 8) AS excess FROM nextfire_running GROUP BY group_name
                ) AS groups)sql"));
            worst_excess_ = std::max(worst_excess_.load(), excess);
            std::this_thread::sleep_for(10ms);
        }
    }

    std::atomic<bool> is_done_ = false;
    std::atomic<int> counts_ = 0;
    std::atomic<int> worst_excess_ = -1;
    std::thread thread_;
};

/// The same excess, by the members' own account of every start and end. A run that never ended is left out.
int worst_excess_in(journal& log) {
    std::set<std::pair<std::int64_t, int>> ended;
    for (const journal::entry& each : log.entries()) {
        if (each.what == "end") {
            ended.emplace(each.tick, each.attempt);
        }
    }
    std::map<std::string, int> running;
    int worst = -1;
    for (const journal::entry& each : log.entries()) {
        if (ended.contains({each.tick, each.attempt})) {
            running[each.job] += each.what == "start" ? 1 : -1;
            worst = std::max(worst, running[each.job] - limit_of(each.job));
        }
    }
    return worst;
}

/// An application that sends one-offs to random groups, and thinks better of some.
class sender {
public:
    std::set<std::int64_t> owed;
    std::set<std::int64_t> rolled_back;
    std::set<std::int64_t> cancelled;  ///< Before any attempt.

    explicit sender(const scratch_database& database) : ops_{connect_to(database)}, session_{database.address()} {}

    /// Afterwards `count` more are owed.
    void send(std::size_t count) {
        constexpr std::size_t spare = 5;
        std::vector<nf::one_off> batch(count - 1 + spare);
        std::ranges::generate(batch, [this] { return any_one_off(); });
        const run_ids ids = ops_.enqueue_all(batch).value();
        owed.insert(ids.begin(), ids.end() - spare);
        std::for_each(ids.end() - spare, ids.end(), [this](nf::run_id id) { cancel(id); });
        owed.insert(send_in_transaction("COMMIT"));
        rolled_back.insert(send_in_transaction("ROLLBACK"));
    }

private:
    nf::one_off any_one_off() {
        const std::string group = std::to_string(random_() % group_count);
        return {{"by id", group}, {.group = group}};
    }

    nf::run_id send_in_transaction(const std::string& ending) {
        const nf::one_off next = any_one_off();
        session_("BEGIN");
        const nf::run_id id = nf::postgres_store::enqueue(session_.handle(), next.call, next.options).value();
        session_(ending);
        return id;
    }

    /// It races with the members, and may lose.
    void cancel(nf::run_id id) {
        if (ops_.cancel(id).value_or(nf::run_state::running) == nf::run_state::ended &&
            ops_.run(id).value().attempt == 0) {
            cancelled.insert(id);
        }
    }

    nf::client ops_;
    postgres_client session_;
    std::mt19937 random_{13};
};

std::size_t count_among(journal& log, const std::string& what, std::set<std::int64_t> ids) {
    std::size_t found = 0;
    for (const journal::entry& each : log.entries()) {
        found += each.what == what ? ids.erase(each.tick) : 0;
    }
    return found;
}

void run_under_kills(std::size_t total, std::size_t kills) {
    const scratch_database database{engine::postgres};
    const nf::client ops = connect_to(database);
    for (int group = 0; group < group_count; ++group) {
        ops.set_limit(std::to_string(group), limit_of(std::to_string(group))).value();
    }
    journal log{database.folder() / "journal"};
    const auto start = [&] { return std::make_unique<member_process>(database.address(), log, 2s); };
    std::array members{start(), start(), start(), start()};
    const limit_watch watch{database};
    sender application{database};
    std::mt19937 random{9};

    const std::size_t batch = total / kills;
    for (std::size_t sent = 0; sent < total; sent += batch) {
        application.send(batch);
        const std::size_t moment = sent + random() % (batch / 2);
        REQUIRE(eventually([&] { return log.count("end") >= moment; }));
        std::unique_ptr<member_process>& victim = members[random() % members.size()];
        victim.reset();
        victim = start();
        REQUIRE(victim->greeting() == "ready");
    }
    CHECK(eventually([&] { return database.sql("SELECT count(*) FROM nextfire_runs") == "0"; }, 120s));

    CHECK(count_among(log, "end", application.owed) == total);
    CHECK(count_among(log, "start", application.rolled_back) == 0);
    CHECK(count_among(log, "start", application.cancelled) == 0);
    CHECK_FALSE(application.cancelled.empty());
    CHECK(ops.runs({.outcome = nf::outcome::failed}).value().empty());
    CHECK(log.repeats().second == 0);
    CHECK(watch.worst_excess() == 0);
    CHECK(worst_excess_in(log) <= 0);
    std::cout << total << " one-offs, " << kills << " kills, " << log.repeats().first << " repeats, "
              << application.rolled_back.size() << " rolled back, " << application.cancelled.size() << " cancelled, "
              << watch.counts() << " counts in the database\n";
}

}  // namespace

TEST_CASE("a client works beside a scheduler that runs in another process") {
    FOR_EACH_STORE(database);
    journal log{database.folder() / "journal"};
    member_process member{database.address(), log, 30s};
    const nf::client ops = connect_to(database);
    const auto has_ended = [&](nf::run_id id) { return ops.run(id).value().state == nf::run_state::ended; };

    const nf::run_id soon = ops.enqueue({"by id", "soon"}, {.at = nf::now() + 50ms}).value();
    REQUIRE(eventually([&] { return has_ended(soon); }));
    CHECK(log.all("end", "soon").at(0).tick == soon.value);
    CHECK(ops.health().value().members.at(0).process == log.entries().at(0).process);

    ops.create({{}, {"hang"}, {.name = "stuck"}}).value();
    ops.run_now("stuck").value();
    REQUIRE(eventually([&] { return !log.all("start", "stuck").empty(); }));
    const nf::run_id stuck = ops.runs({.job = "stuck"}).value().at(0).id;
    CHECK(ops.cancel(stuck).value() == nf::run_state::running);
    REQUIRE(eventually([&] { return has_ended(stuck); }));
    CHECK(ops.run(stuck).value().outcome == nf::outcome::cancelled);

    ops.create({{{.when = nf::interval(20ms)}}, {"work", "0"}, {.name = "often"}}).value();
    CHECK(eventually([&] { return log.all("end", "often").size() >= 3; }));
    CHECK(member.finish());
    CHECK(log.count("store_failed") == 0);
}

TEST_CASE("on SQLite a scheduler that was killed is no member, though its lease has not run out") {
    const scratch_database database{engine::sqlite};
    const journal log{database.folder() / "journal"};
    const nf::client ops = connect_to(database);
    ops.create(hourly("work", {.name = "sync"})).value();
    {
        const member_process member{database.address(), log, 30s};
        REQUIRE(eventually([&] { return ops.health().value().members.size() == 1; }));
    }

    CHECK(ops.health().value().members.empty());
    CHECK(ops.job("sync").value().status.state == nf::job_state::idle);
    CHECK(database.sql("SELECT count(*) FROM nextfire_members") == "1");
}

TEST_CASE("a look at health leaves a SQLite scheduler in the same process its lock") {
    const scratch_database database{engine::sqlite};
    const journal log{database.folder() / "journal"};
    service app{database};
    app.poll();

    CHECK(connect_to(database).health().value().members.size() == 1);

    CHECK_THAT(member_process(database.address(), log).greeting(), says("in use by another scheduler"));
}

TEST_CASE("under random kills every one-off runs within its group's limit, unless it was rolled back or cancelled") {
    run_under_kills(2000, 4);
}

TEST_CASE("so do 200,000 one-offs in 50 groups", "[.long]") {
    run_under_kills(200'000, 50);
}
