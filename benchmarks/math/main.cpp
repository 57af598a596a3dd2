// usage: math_benchmark MIX_FILE [OTHER_SCHEDULES_FILE] [Google Benchmark's options]

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <new>
#include <sstream>

#include "workload.hpp"

namespace {

std::size_t allocation_count = 0;

workload::texts lines_of(const std::string& path) {
    std::ifstream file{path};
    if (!file) {
        std::cerr << "cannot read " << path << '\n';
        std::exit(2);
    }
    workload::texts lines;
    for (std::string line; std::getline(file, line);) {
        if (!line.empty() && line.front() != '#') {
            lines.push_back(line);
        }
    }
    return lines;
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
    ++allocation_count;
    if (void* memory = std::malloc(size == 0 ? 1 : size)) {
        return memory;
    }
    throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

std::size_t workload::allocations() {
    return allocation_count;
}

workload::texts workload::zone_names() {
    texts names;
    for (const std::string& line : lines_of("/usr/share/zoneinfo/zone1970.tab")) {
        std::string countries;
        std::string coordinates;
        std::istringstream{line} >> countries >> coordinates >> names.emplace_back();
    }
    return names;
}

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc < 2 || argc > 3) {
        std::cerr << "usage: math_benchmark MIX_FILE [OTHER_SCHEDULES_FILE]\n";
        return 2;
    }
    const workload::texts mix = lines_of(argv[1]);
    workload::add_rule_benchmarks(mix);
    workload::add_schedule_benchmarks(mix, argc == 3 ? lines_of(argv[2]) : workload::texts{});
    workload::add_recurrence_benchmarks();
    workload::add_zone_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
