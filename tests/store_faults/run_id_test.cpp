// `run.id` is the key that makes a job idempotent.

#include <set>

#include "store/support/host.hpp"

namespace run_ids {
namespace {

std::size_t distinct(const std::vector<nf::run_id>& ids) {
    std::set<std::int64_t> values;
    for (const nf::run_id id : ids) {
        values.insert(id.value);
    }
    return values.size();
}

}  // namespace

TEST_CASE("manual runs that are asked for at one instant, and wait for another member's run, each have their own id") {
    const scratch_database database{engine::postgres};
    std::vector<nf::run_id> ids;
    nf::completion first_run;
    const auto work = [&](const nf::run& run) {
        ids.push_back(run.id);
        if (!run.manual) {
            first_run = run.defer();
        }
    };
    const nf::job_options options{.name = "job", .when_busy = nf::when_busy::wait};
    host a{database};
    host b{database, 1h};
    a->add("0 1 * * *", work, options);
    a.run_to(1h);
    const nf::job_id id = b->add("0 1 * * *", work, options);

    b->run_now(id);
    b->run_now(id);
    first_run.succeed();
    a.poll_at(1h);
    b.poll_at(1h);

    CHECK(ids.size() == 3);
    CHECK(distinct(ids) == 3);
}

TEST_CASE("a run's id is the same in every attempt, across a retry and a restart") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .retry = {.max_attempts = 5}};
    std::vector<nf::run_id> ids;
    nf::completion cut_short;
    const auto work = [&](const nf::run& run) -> nf::result<void> {
        ids.push_back(run.id);
        if (ids.size() == 2) {
            cut_short = run.defer();
        }
        return ids.size() == 1 ? nf::error{"no route"} : nf::result<void>{};
    };
    for (const std::chrono::hours start : {0h, 2h}) {
        host program{database, start};
        program->add("0 1 * * *", work, options);
        program.run_to(start + 2h);
    }

    REQUIRE(ids.size() == 3);
    CHECK((ids[0] == ids[1] && ids[1] == ids[2]));
}

TEST_CASE("no id is used twice in a store: not by two triggers, two jobs, or a job that was removed and added again") {
    FOR_EACH_STORE(database);
    std::vector<nf::run_id> ids;
    const auto work = [&](const nf::run& run) { ids.push_back(run.id); };
    const std::vector<nf::trigger> twins{{.name = "one", .when = "@hourly"}, {.name = "two", .when = "@hourly"}};

    for (int life = 0; life < 2; ++life) {
        host program{database};
        const nf::job_id first = program->add(twins, work, {.name = "first", .max_concurrent = 2, .history = 0});
        const nf::job_id second = program->add("@hourly", work, {.name = "second"});
        program.run_to(2h);
        program->remove(first);
        program->remove(second);
    }

    CHECK(ids.size() == 12);
    CHECK(distinct(ids) == 12);
}

}  // namespace run_ids
