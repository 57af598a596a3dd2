// Linux lets a timed wait overrun by a thread's "timer slack", which new threads and child processes inherit.

#include "fixture.hpp"

#if defined(__linux__)
#include <sys/prctl.h>

#include <array>
#include <cstdio>
#include <future>

namespace timer_slack {
namespace {

constexpr int hosts_slack = 77'000;

int own_slack() {
    return prctl(PR_GET_TIMERSLACK);
}

int slack_of_a_child() {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> child{popen("cat /proc/self/timerslack_ns", "r"), pclose};
    std::array<char, 32> line{};
    return child && std::fgets(line.data(), line.size(), child.get()) ? std::stoi(line.data()) : -1;
}

struct readings {
    int in_the_job = 0;
    int in_its_child = 0;
    int in_a_handler = 0;
    int in_the_host_afterwards = 0;
};

template <class Executor>
readings read_as_a_host(bool on_its_own_thread) {
    prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(hosts_slack));
    readings found;
    {
        signal_flag ran;
        nf::scheduler<std::chrono::system_clock, Executor> jobs;
        jobs.on_event([&](const nf::event&) { found.in_a_handler = own_slack(); });
        jobs.after(20ms, [&] {
            found.in_the_job = own_slack();
            found.in_its_child = slack_of_a_child();
            jobs.stop();
            ran.raise();
        });
        on_its_own_thread ? jobs.start() : jobs.run();
        ran.wait();
    }
    found.in_the_host_afterwards = own_slack();
    return found;
}

}  // namespace

TEST_CASE("jobs, their child processes and handlers have the host's own timer slack") {
    const bool is_inline = GENERATE(false, true);
    const bool on_its_own_thread = GENERATE(false, true);
    CAPTURE(is_inline, on_its_own_thread);
    const auto host = is_inline ? read_as_a_host<nf::inline_executor> : read_as_a_host<nf::thread_pool>;

    const readings found = std::async(std::launch::async, host, on_its_own_thread).get();

    CHECK(found.in_the_job == hosts_slack);
    CHECK(found.in_its_child == hosts_slack);
    CHECK(found.in_a_handler == hosts_slack);
    CHECK(found.in_the_host_afterwards == hosts_slack);
}

}  // namespace timer_slack
#endif
