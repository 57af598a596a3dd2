#pragma once

// Replaces pthread_create for the whole program, so only one of a program's files may include it.

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>

/// While it lasts, the system starts no thread.
class thread_shortage {
public:
    thread_shortage() {
        refusals = 0;
        is_on = true;
    }

    thread_shortage(const thread_shortage&) = delete;
    thread_shortage& operator=(const thread_shortage&) = delete;
    ~thread_shortage() { is_on = false; }

    static inline std::atomic<bool> is_on = false;

    /// How many threads the latest shortage has refused.
    static inline std::atomic<int> refusals = 0;
};

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                              void* argument) noexcept {
    if (thread_shortage::is_on) {
        ++thread_shortage::refusals;
        return EAGAIN;
    }
    static const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
    return real(thread, attributes, start, argument);
}
