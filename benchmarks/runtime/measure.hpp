#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

namespace bench {

/// What one run of a benchmark found.
struct figure {
    std::chrono::duration<double> time{};
    std::size_t items = 1;
    double extra = 0;  ///< A second measure, such as bytes for each item.
};

template <class Work>
std::chrono::duration<double> time_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

/// The middle one of `samples`.
inline std::chrono::duration<double> median(std::vector<std::chrono::duration<double>> samples) {
    std::sort(samples.begin(), samples.end());
    return samples.at(samples.size() / 2);
}

/// Throws unless `holds`: a figure is worth nothing if its work was not done.
inline void require(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw std::runtime_error{otherwise};
    }
}

/// Registers `measure`, which does its own set-up and timing, to run once in each repetition.
template <class Measure>
void define(const std::string& name, const Measure& measure) {
    const auto run = [measure](benchmark::State& state) {
        while (state.KeepRunning()) {
            const figure found = measure();
            state.SetIterationTime(found.time.count());
            state.counters["items"] = static_cast<double>(found.items);
            state.counters["extra"] = found.extra;
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->UseManualTime()->Iterations(1);
}

/// Heap in use, with the allocator's own overhead.
inline double bytes_in_use() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

template <class Item>
void shuffle(std::vector<Item>& items) {
    std::shuffle(items.begin(), items.end(), std::mt19937{7});
}

/// "100,000".
inline std::string grouped(std::size_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, ",");
    }
    return digits;
}

void define_timer_benchmarks();
void define_job_benchmarks(const std::vector<std::string>& mix);
void define_real_clock_benchmarks();

}  // namespace bench
