// Opens a store for a scheduler, and so migrates it, but dies of SIGKILL at an exact point on the way.
//
//     doomed_migration (FILE | URL) ALLOCATIONS
//
// Counting allocations gives points all along the way, the same in every run, on both databases.
// It prints "opened" if that took no more than ALLOCATIONS, or else why it failed; and nothing if it was killed.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <new>
#include <string>

#include "store/support/open_store.hpp"

namespace {

constexpr long no_limit = std::numeric_limits<long>::max();
std::atomic<long> allocations_left = no_limit;

}  // namespace

void* operator new(std::size_t size) {
    if (allocations_left-- == 0) {
        std::raise(SIGKILL);
    }
    if (void* memory = std::malloc(size == 0 ? 1 : size)) {
        return memory;
    }
    throw std::bad_alloc{};
}

// Not inlined, since GCC would then take the `free` for a mismatch with `new`.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

int main(int /*argc*/, char** argv) try {
    allocations_left = std::stol(argv[2]);
    const nextfire::store store = store_support::open_store(argv[1]);
    allocations_left = no_limit;
    std::cout << "opened\n";
} catch (const nextfire::exception& failure) {
    std::cout << failure.what() << '\n';
    return 2;
}
