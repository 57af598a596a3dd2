// What is refused as input.

#include <limits>

#include <nextfire/runtime/policy/limits.hpp>

#include "values.hpp"

namespace limits_test {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Whether `checked` is an error that has `words` in it.
bool is_refused(const nf::result<void>& checked, std::string_view words) {
    UNSCOPED_INFO(checked.error().message());
    return !checked && checked.error().message().find(words) != std::string::npos;
}

TEST_CASE("each option is accepted up to its bound, and refused by name beyond it") {
    using options = nf::job_options;
    using number = std::numeric_limits<double>;
    const auto [name, accepted, refused] = GENERATE(table<std::string, options, options>({
        {"max_concurrent", options{.max_concurrent = 1}, options{.max_concurrent = 0}},
        {"max_concurrent", options{.max_concurrent = nf::unlimited}, options{.max_concurrent = -1}},
        {"max_waiting", options{.max_waiting = 0}, options{.max_waiting = -1}},
        {"max_catch_up", options{.max_catch_up = 1}, options{.max_catch_up = 0}},
        {"deadline", options{.deadline = 0s}, options{.deadline = -1ms}},
        {"timeout", options{.timeout = 1ns}, options{.timeout = 0s}},
        {"jitter", options{.jitter = 0s}, options{.jitter = -1ms}},
        {"jitter", options{.jitter = 366 * 24h}, options{.jitter = 366 * 24h + 1ms}},
        {"max_runs", options{.max_runs = 1}, options{.max_runs = 0}},
        {"retry.max_attempts", options{.retry = {.max_attempts = 1}}, options{.retry = {.max_attempts = 0}}},
        {"retry.delay", options{.retry = {.delay = 0s}}, options{.retry = {.delay = -1ms}}},
        {"retry.factor", options{.retry = {.factor = 1}}, options{.retry = {.factor = 0.99}}},
        {"retry.factor", options{.retry = {.factor = 1e300}}, options{.retry = {.factor = number::infinity()}}},
        {"retry.factor", options{}, options{.retry = {.factor = number::quiet_NaN()}}},
        {"retry.max_delay", options{.retry = {.max_delay = 0s}}, options{.retry = {.max_delay = -1ms}}},
        {"history", options{.history = 0}, options{.history = -1}},
        {"grace", options{.grace = 1ms}, options{.grace = 0s}},
        {"group", options{.group = std::string(1024, 'g')}, options{.group = std::string(1025, 'g')}},
    }));
    CAPTURE(name);

    CHECK(check_options(accepted));
    CHECK(is_refused(check_options(refused), name));
    CHECK(is_refused(check_options(refused), "; write "));
    CHECK(is_refused(check_job({}, refused, nullptr), name));
}

TEST_CASE("any priority is accepted") {
    CHECK(check_options({.priority = std::numeric_limits<int>::min()}));
    CHECK(check_options({.priority = std::numeric_limits<int>::max()}));
}

TEST_CASE("a name holds 1,024 bytes, and a payload or a checkpoint 16 MiB") {
    CHECK(check_name("key", std::string(1024, 'k')));
    CHECK(is_refused(check_name("key", std::string(1025, 'k')), "the key "));
    CHECK(check_payload("checkpoint", std::string(16 * mebibyte, 'c')));
    CHECK(is_refused(check_payload("checkpoint", std::string(16 * mebibyte + 1, 'c')), "checkpoint is 16777217 bytes"));
}

TEST_CASE("a call needs a handler's name, and a payload within the limit") {
    const nf::handler_call nameless{"", "user 7"};

    CHECK(check_call({"email", ""}));
    CHECK(is_refused(check_call(nameless), "name is empty"));
    CHECK(is_refused(check_job({}, {}, &nameless), "name is empty"));
    CHECK(is_refused(check_call({std::string(1025, 'h'), ""}), "over 1024 bytes"));
    CHECK(is_refused(check_call({"email", std::string(16 * mebibyte + 1, 'p')}), "over 16 MiB"));
}

TEST_CASE("no two triggers of a job share a name, but any number may have none") {
    const auto check = [](const std::vector<nf::trigger>& triggers) { return check_job(triggers, {}, nullptr); };

    CHECK(check({}));
    CHECK(check({{.name = "am"}, {.name = "pm"}, {.name = ""}, {.name = ""}}));
    CHECK(is_refused(check({{.name = "am"}, {.name = "pm"}, {.name = "am"}}), "two triggers are named 'am'"));
}

TEST_CASE("a group's limit needs a name, and is 1 or more") {
    CHECK(check_group_limit("tenant", 1));
    CHECK(check_group_limit("tenant", nf::unlimited));
    CHECK(is_refused(check_group_limit("tenant", 0), "group 'tenant' is 0"));
    CHECK(is_refused(check_group_limit("tenant", -1), "group 'tenant' is -1"));
    CHECK(is_refused(check_group_limit("", 1), "name is empty"));
    CHECK(is_refused(check_group_limit(std::string(1025, 'g'), 1), "over 1024 bytes"));
}

}  // namespace limits_test
