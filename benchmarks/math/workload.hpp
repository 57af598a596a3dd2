#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include <nextfire/schedule.hpp>

namespace workload {

namespace nf = nextfire;
using texts = std::vector<std::string>;

/// Which of some subjects to ask, and about when.
struct question {
    std::size_t subject;
    nf::instant start;
};

/// Enough that no branch predictor learns them by heart.
inline constexpr std::uint64_t question_count = 1U << 16U;

/// Subjects drawn at random, with random starts in the seven years from `first_year`. robfig/main.go draws the same.
inline std::vector<question> questions(std::size_t subjects, int first_year = 2024) {
    using namespace std::chrono;
    const sys_seconds first = sys_days{year{first_year} / January / 1};
    const auto length = static_cast<std::uint64_t>((sys_days{year{first_year + 7} / January / 1} - first).count());
    std::vector<question> all;
    all.reserve(question_count);
    for (std::uint64_t i = 0; i < question_count; ++i) {
        all.push_back({static_cast<std::size_t>(nf::detail::mix_bits(2 * i + 1) % subjects),
                       first + seconds{static_cast<std::int64_t>(nf::detail::mix_bits(2 * i + 2) % length)}});
    }
    return all;
}

inline std::int64_t checksum_of(std::optional<nf::instant> fire) {
    return fire ? fire->time_since_epoch().count() : 0;
}

/// Registers a benchmark that calls `answer(subject, start)` for each question. The sum of the answers, in thousands
/// so that instants count as seconds, is its checksum.
template <class Subject, class Answer>
void add(const std::string& name, const std::vector<Subject>& subjects, Answer answer, int first_year = 2024) {
    benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
        const std::vector<question> asked = questions(subjects.size(), first_year);
        std::int64_t checksum = 0;
        for ([[maybe_unused]] auto pass : state) {
            checksum = 0;
            for (const question& next : asked) {
                checksum += answer(subjects[next.subject], next.start);
            }
            benchmark::DoNotOptimize(checksum);
        }
        const std::int64_t thousands = checksum / 1000;
        state.counters["items"] = static_cast<double>(asked.size());
        state.counters["checksum"] = static_cast<double>(thousands);
    });
}

template <class Parsed>
std::vector<Parsed> parse_all(const texts& all) {
    std::vector<Parsed> parsed;
    parsed.reserve(all.size());
    for (const std::string& text : all) {
        parsed.push_back(Parsed::parse(text).value());
    }
    return parsed;
}

inline constexpr auto next_of_schedule = [](const nf::schedule& when, nf::instant start) {
    return checksum_of(when.next(start));
};

inline texts around(const std::string& before, texts all, const std::string& after = "") {
    for (std::string& text : all) {
        text.insert(0, before).append(after);
    }
    return all;
}

inline void add_next(const std::string& name, const texts& all) {
    add("schedule::next, " + name, parse_all<nf::schedule>(all), next_of_schedule);
}

/// "2024-01-01,...": `count` dates, `apart` days from each other.
inline std::string dates(int count, int apart) {
    using namespace std::chrono;
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += (i == 0 ? "" : ",") + nf::to_iso(sys_days{2024y / January / 1} + days{apart * i}).substr(0, 10);
    }
    return text;
}

/// The names in the system's zone1970.tab: one for each region whose clocks have agreed since 1970.
texts zone_names();

/// How often `operator new` has been called.
std::size_t allocations();

void add_rule_benchmarks(const texts& mix);
void add_schedule_benchmarks(const texts& mix, const texts& others);
void add_recurrence_benchmarks();
void add_zone_benchmarks();

}  // namespace workload
