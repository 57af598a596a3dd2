#pragma once

#if defined(_WIN32)
#include <process.h>
#else
#include <signal.h>  // NOLINT(modernize-deprecated-headers): `kill` is POSIX's.
#include <unistd.h>
#endif

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

// Who a member is.
namespace nextfire::detail {

inline std::int64_t random_bits(unsigned count) {
    std::random_device entropy;
    return std::uniform_int_distribution<std::int64_t>{1, (std::int64_t{1} << count) - 1}(entropy);
}

/// The high half of the id of every member in this process. It tells the process from an earlier one with its number.
inline std::int64_t process_mark() {
    static const std::int64_t mark = random_bits(31);
    return mark;
}

/// Random, since a sequence can hand a number out twice after a failover.
inline std::int64_t new_member_id() {
    return process_mark() << 32U | random_bits(32);
}

#if defined(_WIN32)
inline std::int64_t process_id() {
    return _getpid();
}

inline std::string host_name() {
    const char* name = std::getenv("COMPUTERNAME");
    return name ? name : "";
}

/// There a file that is open cannot be deleted, so a lock on one is proof enough.
inline bool is_process_running(std::int64_t /*process*/) {
    return false;
}
#else
inline std::int64_t process_id() {
    return getpid();
}

inline std::string host_name() {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

inline bool is_process_running(std::int64_t process) {
    return process > 0 && (kill(static_cast<pid_t>(process), 0) == 0 || errno == EPERM);
}
#endif

/// Whether the process of a member can be seen from here to be running.
inline bool is_seen_running(std::int64_t member, std::string_view host, std::int64_t process) {
    return host == host_name() &&
           (process == process_id() ? member >> 32U == process_mark() : is_process_running(process));
}

}  // namespace nextfire::detail
