#include "files/options_reader.hpp"

namespace cli {
namespace {

constexpr std::chrono::days longest_span{365};

double read_factor(const field& value) {
    constexpr int highest = 1000;
    const json number = value.value().is_string() ? nf::parse_json(value.word()).value_or(json{}) : value.value();
    const double factor = number.is_number() ? number.get<double>() : 0;
    if (factor < 1 || factor > highest) {
        value.refuse(compose("a number in the range 1-{}: 1 for even pauses, or 2 to double them", {highest}));
    }
    return factor;
}

/// Calls `read` with `value`, unless that is missing.
void if_given(const field& value, findings& found, const std::function<void(const field&)>& read) {
    if (!value.missing()) {
        found.attempt([&] { read(value); });
    }
}

void read_retry(const field& config, nf::retry_policy& retry, findings& found) {
    if (!config.value().is_object()) {
        config.refuse(R"(an object such as {"max_attempts": 3, "delay": "10s"})");
    }
    found.allow_keys(config, {"max_attempts", "delay", "factor", "max_delay"});
    found.attempt([&] { retry.max_attempts = config["max_attempts"].integer(1, 1'000'000); });
    if_given(config["delay"], found, [&](const field& value) { retry.delay = value.duration(longest_span); });
    if_given(config["factor"], found, [&](const field& value) { retry.factor = read_factor(value); });
    if_given(config["max_delay"], found, [&](const field& value) { retry.max_delay = value.duration(longest_span); });
}

}  // namespace

std::chrono::milliseconds read_positive_span(const field& value) {
    const std::chrono::milliseconds span = value.duration(longest_span);
    if (span.count() == 0) {
        value.refuse("a time above 0, or leave the key out");
    }
    return span;
}

void read_job_options(const field& config, nf::job_options& job, findings& found) {
    if_given(config["max_concurrent"], found, [&](const field& value) {
        job.max_concurrent = value.is("unlimited") ? nf::unlimited : value.integer(1, 1'000'000);
    });
    if_given(config["when_busy"], found,
             [&](const field& value) { job.when_busy = value.choice<nf::when_busy>({"skip", "wait", "replace"}); });
    if_given(config["catch_up"], found,
             [&](const field& value) { job.catch_up = value.choice<nf::catch_up>({"none", "latest", "all"}); });
    if_given(config["grace"], found, [&](const field& value) { job.grace = read_positive_span(value); });
    if_given(config["retry"], found, [&](const field& value) { read_retry(value, job.retry, found); });
    if_given(config["timeout"], found, [&](const field& value) { job.timeout = read_positive_span(value); });
    if_given(config["jitter"], found, [&](const field& value) { job.jitter = value.duration(longest_span); });
    found.attempt([&] { job.history = config["history"].integer(1, 100'000, default_history); });
}

}  // namespace cli
