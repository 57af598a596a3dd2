#include "log.hpp"

#include <unistd.h>

#include <cstdio>

#include "common.hpp"

namespace cli {

void event_log::write(std::string_view text) {
    const std::scoped_lock lock{mutex_};
    latest_ = printable(text);
    if (!quiet_) {
        const std::string time = nf::detail::javascript_time(nf::detail::count_of(nf::now()));
        std::fputs(compose("{}Z {}\n", {time, latest_}).c_str(), stderr);
    }
}

void event_log::write(std::string_view name, std::string_view text) {
    write(compose("job '{}': {}", {name, text}));
}

void event_log::leave_terminal_alone(bool alone) {
    const std::scoped_lock lock{mutex_};
    quiet_ = alone && isatty(STDERR_FILENO) != 0;
}

std::string event_log::latest() const {
    const std::scoped_lock lock{mutex_};
    return latest_;
}

}  // namespace cli
