// Which ticks a killed process counts against.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "support/member_process.hpp"

namespace crashes {
namespace {

/// A store of one-shots that are all overdue, for processes to run and die in.
class crash_site {
public:
    journal log;

    explicit crash_site(const scratch_database& database)
        : log{database.folder() / "journal"}, database_{&database}, gates_{database.folder() / "gates"} {
        std::filesystem::create_directory(gates_);
    }

    /// A job whose runs last until `open_gate`.
    [[nodiscard]] nf::job_definition gated(const std::string& name, const std::string& handler = "gated") const {
        return one_shot(name, {handler, gates_});
    }

    static nf::job_definition one_shot(const std::string& name, const nf::handler_call& call, int max_attempts = 1) {
        return {{{.when = nf::once(midnight + 1h)}}, call, {.name = name, .retry = {.max_attempts = max_attempts}}};
    }

    void add(const std::vector<nf::job_definition>& definitions) const {
        host program{*database_};
        for (const char* handler : {"work", "gated", "stop", "advance", "crash"}) {
            program->handle(handler, [] {});
        }
        program->add_all(definitions).value();
    }

    /// Adds gated jobs, and returns their names.
    [[nodiscard]] lines add_backlog(int size) const {
        lines names;
        std::vector<nf::job_definition> definitions;
        for (int number = 0; number < size; ++number) {
            names.push_back(std::to_string(number));
            definitions.push_back(gated(names.back()));
        }
        add(definitions);
        return names;
    }

    void open_gate(const std::string& name) const { std::ofstream{gates_ + "/" + name}.close(); }

    /// Starts a process, and kills it `linger` after `calls` more runs have started.
    void kill_after(std::size_t calls, std::chrono::milliseconds linger = {}) {
        const std::size_t before = log.count("start");
        const member_process doomed{database_->address(), log};
        REQUIRE(eventually([&] { return log.count("start") >= before + calls; }));
        std::this_thread::sleep_for(linger);
    }

    /// Runs a process until each of the jobs has its one record, and returns those.
    std::vector<nf::run_record> run_to_the_end(const lines& names) const {
        member_process survivor{database_->address(), log, 10min};
        const std::string records = std::to_string(names.size());
        REQUIRE(eventually([&] { return database_->sql("SELECT count(*) FROM nextfire_history") == records; }));
        CHECK(survivor.finish());

        const nf::store store = open_store(database_->address());
        std::vector<nf::run_record> last;
        for (const std::string& name : names) {
            last.push_back(store.history(name).value().at(0));
        }
        return last;
    }

private:
    const scratch_database* database_;
    std::string gates_;
};

/// Half of the default pool.
constexpr std::size_t many = 32;

void check_that_the_backlog_keeps_its_rate(const scratch_database& database, int size) {
    crash_site site{database};
    const lines names = site.add_backlog(size);
    site.kill_after(many);
    site.kill_after(1, 200ms);

    // The ticks that were called now end at once. The others hold a thread each, so they show how many run together.
    std::set<std::string> called;
    for (const journal::entry& each : site.log.entries()) {
        called.insert(each.job);
        site.open_gate(each.job);
    }
    const auto others_started = [&] {
        const auto is_other = [&](const journal::entry& each) {
            return each.what == "start" && !called.contains(each.job);
        };
        const std::vector<journal::entry>& entries = site.log.entries();
        return static_cast<std::size_t>(std::count_if(entries.begin(), entries.end(), is_other));
    };
    {
        member_process third{database.address(), site.log, 10min};
        // At one a second they would take longer than this.
        REQUIRE(eventually([&] { return others_started() >= many; }, 25s));
        for (const std::string& name : names) {
            site.open_gate(name);
        }
        CHECK(eventually([&] { return site.log.count("end") >= names.size(); }));
        CHECK(third.finish());
    }
    for (const nf::run_record& record : site.run_to_the_end(names)) {
        REQUIRE(record.outcome == nf::outcome::succeeded);
    }
}

void check_that_kills_fail_no_bystander(const scratch_database& database, int size) {
    crash_site site{database};
    const lines names = site.add_backlog(size);
    site.kill_after(many);
    site.kill_after(1, 200ms);
    site.kill_after(1, 2500ms);
    for (const std::string& name : names) {
        site.open_gate(name);
    }

    const std::vector<nf::run_record> records = site.run_to_the_end(names);

    // A tick that was on trial at the third kill cannot be told from a guilty one.
    int failed = 0;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (records[index].outcome != nf::outcome::succeeded) {
            ++failed;
            CHECK(site.log.all("start", names[index]).size() == 3);
        }
    }
    CHECK(failed <= 1);
}

}  // namespace

TEST_CASE("after two kills the ticks that were never called still start many at a time") {
    check_that_the_backlog_keeps_its_rate(scratch_database{engine::sqlite}, 200);
}

TEST_CASE("after two kills a backlog of 872 ticks still starts many at a time", "[.long]") {
    FOR_EACH_STORE(database);
    check_that_the_backlog_keeps_its_rate(database, 872);
}

TEST_CASE("three kills during slow jobs fail no tick that was not called, or that only ran beside others") {
    check_that_kills_fail_no_bystander(scratch_database{engine::sqlite}, 100);
}

TEST_CASE("three kills during 872 slow jobs fail no tick that was not called, or that only ran beside others",
          "[.long]") {
    FOR_EACH_STORE(database);
    check_that_kills_fail_no_bystander(database, 872);
}

TEST_CASE("a tick that kills its process is failed after max_attempts crashes if that is above three") {
    FOR_EACH_STORE(database);
    crash_site site{database};
    site.add({crash_site::one_shot("bystander", {"work", "100"}), crash_site::one_shot("guilty", {"crash"}, 4)});

    for (std::size_t crash = 1; crash <= 4; ++crash) {
        CAPTURE(crash);
        const member_process doomed{database.address(), site.log};
        REQUIRE(eventually([&] { return site.log.all("start", "guilty").size() == crash; }));
        CHECK(doomed.dies());
    }
    const std::vector<nf::run_record> records = site.run_to_the_end({"bystander", "guilty"});

    CHECK(records[0].outcome == nf::outcome::succeeded);
    CHECK(records[1].outcome == nf::outcome::failed);
    CHECK(site.log.all("start", "guilty").size() == 4);
}

TEST_CASE("a run's crashes are counted from its last new checkpoint") {
    FOR_EACH_STORE(database);
    crash_site site{database};
    site.add({crash_site::one_shot("job", {"advance", "3"})});

    for (std::size_t crash = 1; crash <= 5; ++crash) {
        CAPTURE(crash);
        const member_process doomed{database.address(), site.log};
        REQUIRE(eventually([&] { return site.log.count("start") == crash; }));
        CHECK(doomed.dies());
    }

    CHECK(site.run_to_the_end({"job"}).at(0).error == "its process died in 3 attempts, so it is given up");
}

TEST_CASE("a death after stop is no crash, however many deploys kill a job that is slow to end") {
    FOR_EACH_STORE(database);
    crash_site site{database};
    site.add({site.gated("job", "stop")});

    for (std::size_t deploy = 1; deploy <= 4; ++deploy) {
        CAPTURE(deploy);
        const member_process doomed{database.address(), site.log};
        REQUIRE(eventually([&] { return site.log.count("stopped") == deploy; }));
        // The time that a supervisor leaves between its two signals. If load uses it up twice, the tick still lives.
        std::this_thread::sleep_for(300ms);
    }
    site.open_gate("job");

    CHECK(site.run_to_the_end({"job"}).at(0).outcome == nf::outcome::succeeded);
}

}  // namespace crashes
