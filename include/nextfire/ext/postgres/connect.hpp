#pragma once

#include <libpq-fe.h>

#include <array>
#include <chrono>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include <nextfire/core/text.hpp>
#include <nextfire/store/backend.hpp>

namespace nextfire::detail::postgres {

using connection_handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;

/// How often a wait looks at its `stop_flag`.
inline constexpr std::chrono::milliseconds wait_slice{100};

/// Throws `message`, put on one line.
[[noreturn]] inline void fail(std::string_view message, bool is_conflict = false) {
    std::string line = "PostgreSQL: ";
    for (const char c : trim(message)) {
        if (!is_space(c) || !line.ends_with(' ')) {
            line.push_back(is_space(c) ? ' ' : c);
        }
    }
    throw store_error{std::move(line), is_conflict};
}

inline connection_handle connect_and_wait(const std::string& url, bool needs_primary) {
    // The URL comes last, so that what it says wins.
    const std::array<const char*, 9> keywords{"connect_timeout",      "tcp_user_timeout", "keepalives_idle",
                                              "keepalives_interval",  "keepalives_count", "fallback_application_name",
                                              "target_session_attrs", "dbname",           nullptr};
    const std::array<const char*, 9> values{
        "5", "15000", "5", "5", "5", "nextfire", needs_primary ? "read-write" : nullptr, url.c_str(), nullptr};
    return {PQconnectdbParams(keywords.data(), values.data(), 1), PQfinish};
}

/// Throws `store_error`. Only libpq's blocking call tries each host in turn within its timeout, and nothing interrupts
/// that; so it is made on a thread that can be left behind.
inline connection_handle connect(const std::string& url, bool needs_primary, const stop_flag* give_up) {
    std::packaged_task<connection_handle()> attempt{
        [url, needs_primary] { return connect_and_wait(url, needs_primary); }};
    std::future<connection_handle> made = attempt.get_future();
    std::thread connecting;
    try {
        connecting = std::thread{std::move(attempt)};
    } catch (const std::system_error& failure) {
        fail(compose("no thread can be started to connect: {}", {failure.what()}));
    }
    while (made.wait_for(wait_slice) != std::future_status::ready) {
        if (give_up && give_up->is_raised()) {
            connecting.detach();
            fail("connecting was given up");
        }
    }
    connecting.join();
    connection_handle handle = made.get();
    if (PQstatus(handle.get()) != CONNECTION_OK || PQsetnonblocking(handle.get(), 1) != 0) {
        fail(PQerrorMessage(handle.get()));
    }
    PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
    return handle;
}

}  // namespace nextfire::detail::postgres
