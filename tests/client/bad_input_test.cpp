// Each is refused with what is wrong, and changes nothing.

#include "support/service.hpp"

TEST_CASE("a name or an id that the store does not have is an error") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    ops.create(hourly("quick", {.name = "sync"})).value();

    for (const std::string& name : {"Sync"s, "syn_"s, "%"s, "sync\0"s, awkward_text(), std::string(5000, 'n')}) {
        for (const std::string& message :
             {refusal(ops.job(name)), refusal(ops.pause(name)), refusal(ops.resume(name)), refusal(ops.remove(name)),
              refusal(ops.run_now(name)), refusal(ops.cancel(name)), refusal(ops.runs({.job = name})),
              refusal(ops.backfill(name, midnight, midnight))}) {
            CHECK_THAT(message, says("no job named"));
        }
    }
    for (const nf::run_id id : {nf::run_id{}, nf::run_id{-1}, nf::run_id{INT64_MAX}}) {
        for (const std::string& message : {refusal(ops.run(id)), refusal(ops.cancel(id)), refusal(ops.retry(id))}) {
            CHECK_THAT(message, says("no run " + std::to_string(id.value)));
        }
    }
    CHECK(ops.job("sync").value().definition.options.enabled);
    CHECK(ops.runs().value().empty());
}

TEST_CASE("a one-off that makes no sense is refused, and so is the whole of its batch") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    const std::string too_long(1025, 'x');
    const std::vector<std::pair<nf::one_off, std::string>> cases{
        {{{""}}, "handler's name is empty"},
        {{{too_long}}, "over 1024 bytes"},
        {{{"quick", std::string((16U << 20U) + 1, 'x')}}, "over 16 MiB"},
        {{{"quick"}, {.at = midnight + std::chrono::years{9000}}}, "1970 to 9999"},
        {{{"quick"}, {.at = nf::instant::min()}}, "1970 to 9999"},
        {{{"quick"}, {.key = too_long}}, "the key"},
        {{{"quick"}, {.group = too_long}}, "the group"},
        {{{"quick"}, {.retry = {.max_attempts = 0}}}, "retry.max_attempts is 0"},
        {{{"quick"}, {.retry = {.factor = 0.5}}}, "retry.factor"},
        {{{"quick"}, {.timeout = 0s}}, "timeout"},
        {{{"quick"}, {.deadline = -1s}}, "deadline"},
        {{{"quick"}, {.keep = -1s}}, "keep"},
    };

    for (const auto& [bad, reason] : cases) {
        CHECK_THAT(refusal(ops.enqueue(bad.call, bad.options)), says(reason));
        CHECK_THAT(refusal(ops.enqueue_all({{{"quick"}}, bad})), says("one-off 2 of the batch") && says(reason));
    }
    CHECK(ops.runs().value().empty());
}

TEST_CASE("a one-off at every limit runs") {
    FOR_EACH_STORE(database);
    service app{database};
    const std::string payload(16U << 20U, 'x');
    constexpr auto forever = std::chrono::milliseconds::max();
    const nf::run_id id = app.enqueue({"quick", payload}, {.group = std::string(1024, 'g'),
                                                           .priority = INT32_MIN,
                                                           .timeout = forever,
                                                           .deadline = forever,
                                                           .keep = forever});

    CHECK((app.poll() == lines{payload}));
    CHECK(app.info(id).outcome == nf::outcome::succeeded);
}

TEST_CASE("a job that makes no sense is refused") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    const nf::trigger twin{.name = "twin", .when = "@daily"};
    const std::vector<std::pair<nf::job_definition, std::string>> cases{
        {hourly("quick", {}), "no name"},
        {hourly("quick", {.name = std::string(1025, 'x')}), "over 1024 bytes"},
        {hourly("", {.name = "sync"}), "handler's name is empty"},
        {hourly("quick", {.name = "sync", .max_concurrent = 0}), "max_concurrent is 0"},
        {{{twin, twin}, {"quick"}, {.name = "sync"}}, "two triggers"},
        {{{}, {"quick", std::string((16U << 20U) + 1, 'x')}, {.name = "sync"}}, "over 16 MiB"},
    };

    for (const auto& [bad, reason] : cases) {
        CHECK_THAT(refusal(ops.create(bad)), says(reason));
        CHECK_THAT(refusal(ops.put(bad)), says(reason));
    }
    CHECK(ops.jobs().value().empty());
}

TEST_CASE("a range, a page or a limit that makes no sense is refused") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    ops.create({{{.when = "* * * * *"}}, {"quick"}, {.name = "sync"}}).value();

    CHECK_THAT(refusal(ops.backfill("sync", midnight, midnight - 1ms)), says("backwards"));
    CHECK_THAT(refusal(ops.backfill("sync", midnight - 1'000'000min, midnight)), says("over 1,000,000 ticks"));
    CHECK_THAT(refusal(ops.backfill("sync", nf::instant::min(), nf::instant::max())), says("over 1,000,000 ticks"));
    CHECK_THAT(refusal(ops.runs({.from = midnight, .to = midnight - 1ms})), says("backwards"));
    for (const int limit : {-1, 0, 10'001}) {
        CHECK_THAT(refusal(ops.runs({.limit = limit})), says("from 1 to 10,000"));
        CHECK_THAT(refusal(ops.jobs({.limit = limit})), says("from 1 to 10,000"));
    }
    CHECK_THAT(refusal(ops.set_limit("tenant", 0)), says("1 or more"));
    CHECK_THAT(refusal(ops.set_limit("", 1)), says("name is empty"));
    CHECK(ops.runs().value().empty());
}

TEST_CASE("a client on a store that is only inspected reads, and cannot write") {
    FOR_EACH_STORE(database);
    const nf::run_id id = connect_to(database).enqueue({"quick"}).value();
    const nf::client viewer{database.is_sqlite() ? nf::store{nf::sqlite_store::inspect(database.address()).value()}
                                                 : nf::store{nf::postgres_store::inspect(database.address()).value()}};

    CHECK_THAT(refusal(viewer.enqueue({"quick"})), says("only to be read; use connect()"));
    CHECK_THAT(refusal(viewer.cancel(id)), says("read"));
    CHECK(ids_of(viewer.runs().value()) == run_ids{id});
    CHECK(viewer.health().value().waiting == 1);
}

TEST_CASE("a client with no store gives errors") {
    const nf::client ops{nf::store{}};

    CHECK_THAT(refusal(ops.enqueue({"quick"})), says("store"));
    CHECK_THAT(refusal(ops.health()), says("store"));
}
