#pragma once

#if defined(__linux__)
#include <sys/prctl.h>
#endif

namespace nextfire::detail {

/// Linux lets a timed wait overrun by 50 us so as to group wake-ups, which is more than all the rest of a tick's
/// lateness. This turns that off for the calling thread, for as long as it lives. Threads and processes inherit the
/// setting, so it should live only for the wait itself.
class precise_wakeups {
public:
    precise_wakeups(const precise_wakeups&) = delete;
    precise_wakeups& operator=(const precise_wakeups&) = delete;

#if defined(__linux__)
    precise_wakeups() { prctl(PR_SET_TIMERSLACK, 1UL); }
    ~precise_wakeups() { prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(before_)); }

private:
    int before_ = prctl(PR_GET_TIMERSLACK);
#else
    precise_wakeups() = default;
#endif
};

}  // namespace nextfire::detail
