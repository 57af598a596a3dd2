// Stored jobs and one-offs on real databases, with full sync. benchmarks/README.md gives the method.

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string_view>
#include <vector>

#include "measures.hpp"

namespace {

struct measure {
    std::string_view name;
    void (*take)(const bench::settings&);
    bench::settings defaults;
    std::string_view size_counts;
};

constexpr std::array<measure, 9> measures{{
    {"run", bench::measure_run, {100'000, 3}, "one-offs to run"},
    {"enqueue", bench::measure_enqueue, {100'000, 3}, "one-offs to enqueue in one call"},
    {"latency", bench::measure_latency, {300, 3}, "one-offs to enqueue, one at a time"},
    {"group", bench::measure_group, {1'000'000, 3}, "runs that wait in the full group"},
    {"ticks", bench::measure_ticks, {10'000, 5}, "jobs that are all due"},
    {"ticks-sqlite", bench::measure_ticks_on_sqlite, {10'000, 5}, "jobs that are all due"},
    {"level", bench::measure_level, {60, 1}, "minutes of 1,000 ticks a second; at least 3"},
    {"big", bench::measure_big, {1'000'000, 5}, "stored jobs, with five future one-offs for each; at least 1,000"},
    {"big-sqlite", bench::measure_big_on_sqlite, {1'000'000, 5}, "the same"},
}};

int usage() {
    std::cerr << "usage: store_benchmark MEASURE [SIZE [REPEATS]] [--no-peer]\n\n"
              << "MEASURE           SIZE\n";
    for (const measure& each : measures) {
        std::cerr << std::left << std::setw(13) << each.name << std::right << std::setw(9) << each.defaults.size << ' '
                  << each.size_counts << '\n';
    }
    return 2;
}

template <class Number>
bool read_positive(std::string_view text, Number& number) {
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    return failure == std::errc{} && end == text.data() + text.size() && number > 0;
}

/// `words` are those after the measure's name.
std::optional<bench::settings> read_settings(std::vector<std::string_view> words, bench::settings given) {
    given.with_peer = std::erase(words, "--no-peer") == 0;
    const bool is_valid = words.size() <= 2 && (words.empty() || read_positive(words[0], given.size)) &&
                          (words.size() < 2 || read_positive(words[1], given.repeats));
    return is_valid ? std::optional{given} : std::nullopt;
}

}  // namespace

int main(int argc, char** argv) {
    const std::string_view name = argc > 1 ? argv[1] : "";
    const auto* const chosen = std::ranges::find(measures, name, &measure::name);
    if (chosen == measures.end()) {
        return usage();
    }
    const std::optional<bench::settings> given = read_settings({argv + 2, argv + argc}, chosen->defaults);
    if (!given) {
        return usage();
    }
    try {
        chosen->take(*given);
    } catch (const std::exception& failure) {
        std::cerr << name << ": " << failure.what() << '\n';
        return 1;
    }
}
