#include "helpers.hpp"

// What a host uses to read a document of its own, with triggers inside.

namespace {

/// The message that `read` throws for the root of `text`.
template <class Read>
std::string mistake_in(std::string_view text, Read read) {
    const json document = nf::parse_json(text).value();
    return nf::read_document(document, read).error().message();
}

}  // namespace

TEST_CASE("a host reads its own keys, and a mistake names its path") {
    const auto read = [](const nf::json_field& root) {
        root.refuse_other_keys({"workers", "mode"});
        return root["workers"].integer(1, 8, 2) + static_cast<int>(root["mode"].choice({"fast", "safe"}, {0}));
    };
    CHECK(nf::read_document(json::object(), read).value() == 2);
    CHECK(nf::read_document(json{{"workers", "5"}, {"mode", "Safe"}}, read).value() == 6);
    CHECK(mistake_in(R"({"workers": 9})", read) == "workers: 9 is not allowed; write a whole number in the range 1-8");
    CHECK(mistake_in(R"({"wokers": 1})", read) == "wokers: unknown key; did you mean 'workers'?");
    CHECK(mistake_in(R"({"colour": 1})", read) == "colour: unknown key; write workers or mode");
}

TEST_CASE("a range may hold negative numbers, and what is no number is never one of them") {
    const auto read = [](const nf::json_field& value) { return value.integer(-10, 10); };
    CHECK(nf::read_document(json(-1), read).value() == -1);
    CHECK(nf::read_document(json("-3"), read).value() == -3);
    for (const char* text : {R"("high")", R"("")", R"("-")", "true", "[]", "-11"}) {
        CAPTURE(text);
        CHECK(mistake_in(text, read).ends_with("a whole number from -10 to 10"));
    }
}

TEST_CASE("a duration is whole seconds, or text with units") {
    const auto read = [](const nf::json_field& value) { return value.duration(std::chrono::days{2}); };
    CHECK(nf::read_document(json(90), read).value() == 90s);
    CHECK(nf::read_document(json(" 90 "), read).value() == 90s);
    CHECK(nf::read_document(json("1H30m"), read).value() == 90min);
    CHECK(nf::read_document(json("250ms"), read).value() == 250ms);
    CHECK(nf::read_document(json("2d"), read).value() == 48h);
    for (const char* text : {"-1", "1.5", "null", "true", R"("")", R"("1.200")", R"("2d1ms")", R"("5 minutes")",
                             R"("99999999999999999999w")"}) {
        CAPTURE(text);
        CHECK(mistake_in(text, read).ends_with(R"(a time such as "90s" or "1h30m", of at most 2 days)"));
    }
}

TEST_CASE("what is read at a place in a host's document has that place in its errors and warnings") {
    const json document = nf::parse_json(R"({"job": {
        "bad": {"frequency": "weekly"}, "text": "0 {{hour}} * * *", "late": "0 24 * * *", "zone": "Asia/Tokyo",
        "odd": {"rule": {"interval": [{"field": "hours", "minutesInterval": 30}]}},
        "wait": {"duration": 2, "unit": "hours"}, "no_wait": {"duration": 0}}})")
                              .value();
    const nf::json_field job = nf::json_field{document}["job"];

    CHECK(nf::read_trigger(job["bad"]).error().message().starts_with("job.bad.frequency: 'weekly' is not allowed"));
    CHECK(nf::read_trigger(job["odd"])->warnings.at(0).starts_with("job.odd.rule.interval[0].minutesInterval: "));

    CHECK(nf::read_schedule(job["text"], usual_options())->triggers.at(0).when == nf::schedule{"0 9 * * *"});
    CHECK(nf::read_schedule(job["late"]).error().message().starts_with("job.late: '0 24 * * *', column 3: hour 24"));
    CHECK(nf::read_schedule(job["bad"]).error().message().starts_with("job.bad: this object is not allowed"));

    CHECK(nf::read_timezone(job["zone"], nf::zone::utc())->name() == "Asia/Tokyo");
    CHECK(nf::read_timezone(job["absent"], nf::zone::locate("Asia/Tokyo").value())->name() == "Asia/Tokyo");
    CHECK(nf::read_timezone(job["text"], nf::zone::utc()).error().message().starts_with("job.text: "));

    CHECK(to_string(nf::read_timer(job["wait"])->unit) == "hours");
    CHECK(nf::read_timer(job["no_wait"]).error().message().starts_with("job.no_wait.duration: 0 is not allowed"));

    CHECK(nf::is_trigger(job["bad"]));
    CHECK_FALSE(nf::is_trigger(job["wait"]));
    CHECK_FALSE(nf::is_trigger(job["text"]));
}

TEST_CASE("triggers that were read one by one join as those of a list do") {
    const nf::saved_trigger daily =
        saved_from(R"({"name": "a", "preset": "daily", "max_concurrent_executions": "unlimited"})");
    const nf::saved_trigger hourly =
        saved_from(R"({"name": "a", "cron": "0 * * * *", "max_concurrent_executions": 1})");
    const nf::saved_trigger joined = nf::join_triggers({daily, hourly});
    REQUIRE(joined.triggers.size() == 2);
    CHECK(joined.triggers[1].name == "a (2)");
    CHECK(joined.options.max_concurrent == 1);
}

TEST_CASE("an n8n workflow with no schedule is an error unless the host allows it") {
    const std::string_view hook = R"({"nodes": [{"name": "Hook", "type": "n8n-nodes-base.webhook"}]})";
    CHECK_FALSE(nf::read_trigger(hook));
    CHECK(nf::read_trigger(hook, {.allow_unscheduled = true})->triggers.empty());
}

TEST_CASE("a host words its messages as the library does") {
    CHECK(nf::compose("{} in {}; write {}", {24, nf::quote{"a\x1b"}, nf::list_words({"x", "y", "z"})}) ==
          R"(24 in 'a\x1b'; write x, y or z)");
    CHECK(nf::with_advice("no key; call set_key\n  ^", {{"set_key", "pass --key"}}) == "no key; pass --key\n  ^");
    CHECK(nf::with_advice("no key; add one", {{"set_key", "pass --key"}}) == "no key; add one");
}
