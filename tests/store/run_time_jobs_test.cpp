// Jobs that are all data: a schedule, a handler's name and a payload.

#include "support/host.hpp"

namespace {

std::vector<nf::job_definition> hourly_emails(int count) {
    const nf::schedule hourly = "@hourly";
    std::vector<nf::job_definition> definitions;
    definitions.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) {
        definitions.push_back({{{.when = hourly}}, {"email"}, {.name = "job" + std::to_string(index)}});
    }
    return definitions;
}

void store_emails(const scratch_database& database, int count) {
    host first{database};
    first->handle("email", [] {});
    first->add_all(hourly_emails(count)).value();
}

}  // namespace

TEST_CASE("a job made at run time comes back with its handler, with its last payload, schedule and options") {
    FOR_EACH_STORE(database);
    const std::string name = awkward_text();
    {
        host first{database};
        first->handle("email", first.work());
        const auto id = first->add("@daily", nf::handler_call{"email", "old"}, {.name = name, .max_runs = 1});
        first->set_payload(id, awkward_text());
        first->reschedule(id, "CRON_TZ=Asia/Tokyo 0 18 * * *");
    }
    host second{database};
    CHECK_FALSE(second->find(name));
    second->handle("email", second.work());

    CHECK(second.run_to(48h) == lines{name + " 09:00:00 " + awkward_text()});
}

TEST_CASE("one stored job among twenty that cannot be loaded is reported and kept, and the rest run") {
    FOR_EACH_STORE(database);
    const auto [damage, cause] = GENERATE(table<std::string, std::string>({
        {"UPDATE nextfire_jobs SET triggers = 'nonsense' WHERE name = 'job7'", "damaged"},
        {"UPDATE nextfire_jobs SET progress = '99 nonsense' WHERE name = 'job7'", "damaged"},
        {"UPDATE nextfire_jobs SET options = 'nonsense' WHERE name = 'job7'", "damaged"},
        {"UPDATE nextfire_jobs SET handler = 'fax' WHERE name = 'job7'", "no handler is named 'fax'"},
    }));
    store_emails(database, 20);
    database.sql(damage);

    host second{database, 1h};
    second->handle("email", second.work());
    CHECK(second.poll_at(1h).size() == 19);
    CHECK(second.run_to(2h).size() == 19);

    const lines reports = second.events(nf::event_kind::load_failed);
    REQUIRE(reports.size() == 1);
    CHECK_THAT(reports[0], says("job7") && says(cause));
    CHECK(database.sql("SELECT count(*) FROM nextfire_jobs") == "20");
}

TEST_CASE("a batch of jobs is added whole or not at all") {
    FOR_EACH_STORE(database);
    host program{database};
    program->handle("email", program.work());
    program->add(nf::manual, program.work(), {.name = "job2"});

    CHECK_THAT(program->add_all(hourly_emails(5)).error().message(), says("job2"));
    CHECK(program->statuses().size() == 1);
    CHECK(database.sql("SELECT count(*) FROM nextfire_jobs") == "1");
}

TEST_CASE("more jobs than fit one page all load") {
    FOR_EACH_STORE(database);
    store_emails(database, 5001);

    host second{database};
    second->handle("email", second.work());
    CHECK(second->statuses().size() == 5001);
}

TEST_CASE("a stored job whose zone is not installed here is reported and kept") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->handle("email", [] {});
        first->add("CRON_TZ=Asia/Tokyo @daily", nf::handler_call{"email"}, {.name = "job"});
    }
    database.sql(
        database.is_sqlite()
            ? "UPDATE nextfire_jobs SET triggers = replace(triggers, 'Tokyo', 'Xxxxx')"
            : "UPDATE nextfire_jobs SET triggers = replace(encode(triggers, 'escape'), 'Tokyo', 'Xxxxx')::bytea");
    host second{database};
    second->handle("email", second.work());

    CHECK(second.run_to(48h).empty());
    CHECK_THAT(second.events(nf::event_kind::load_failed).at(0), says("Asia/Xxxxx"));
    CHECK(database.sql("SELECT count(*) FROM nextfire_jobs") == "1");
}

TEST_CASE("a job may edit and remove itself from its own body") {
    FOR_EACH_STORE(database);
    host program{database};
    program->handle("email", [&](const nf::run& run) {
        program.work()(run);
        static_cast<void>(run.iteration == 1 ? program->set_payload(run.job, "last") : program->remove(run.job));
    });
    program->add("@hourly", nf::handler_call{"email", "first"}, {.name = "job"});

    CHECK(program.run_to(5h) == lines{"job 01:00:00 first", "job 02:00:00 last"});
    CHECK(database.sql("SELECT count(*) FROM nextfire_runs") == "0");
}

TEST_CASE("the jobs and their history can be inspected beside a running scheduler") {
    FOR_EACH_STORE(database);
    host program{database};
    program->add("@hourly", []() -> nf::result<void> { return nf::error{"no route"}; }, {.name = "job"});
    program.run_to(1h);

    const nf::store reader = database.is_sqlite() ? nf::store{nf::sqlite_store::inspect(database.address()).value()}
                                                  : nf::store{nf::postgres_store::inspect(database.address()).value()};
    CHECK(reader.job_names().value() == lines{"job"});
    CHECK(reader.history("job").value().at(0).error == "no route");
    CHECK_THAT(reader.history("other").error().message(), says("no job named 'other'"));
}

TEST_CASE("a schedule whose text is too long to type comes back from the store") {
    FOR_EACH_STORE(database);
    std::string holidays = "@daily except 2030-01-01";
    for (int day = 1; day < 3500; ++day) {
        const auto date = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1} + std::chrono::days{2 * day};
        holidays += "," + nf::to_iso(date).substr(0, 10);
    }
    const nf::schedule when = nf::any_of({nf::schedule{holidays}, nf::schedule{holidays}.during(0h, 1h)});
    REQUIRE(when.to_string().size() > nf::max_text_size);
    {
        host first{database};
        first->handle("note", first.work());
        first->add(when, nf::handler_call{"note"}, {.name = "job"});
    }
    host second{database};
    second->handle("note", second.work());

    CHECK(second->triggers(second->find("job").value()).at(0).when == when);
}
