// A scheduler in a process of its own, for tests to kill and freeze.
//
//     store_member (FILE | URL) JOURNAL [LEASE_MS]
//
// It prints "ready", or why it cannot start, and runs the store's jobs until its input ends. Then it drains.
// The lines that it appends to JOURNAL are those that support/journal.hpp reads.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <limits>
#include <string>
#include <thread>

#include "support/open_store.hpp"

namespace nf = nextfire;
using std::chrono::milliseconds;

namespace {

class journal_writer {
public:
    explicit journal_writer(const char* path) : file_{open(path, O_WRONLY | O_CREAT | O_APPEND, 0600)} {}

    /// One write, so that the lines of all members stand whole and in the order of events.
    void note(const char* what, const std::string& job, nf::instant tick, int attempt) const {
        const std::string line =
            nf::detail::compose("{} {} {} {} {}\n", {what, getpid(), job, tick.time_since_epoch().count(), attempt});
        if (write(file_, line.data(), line.size()) != std::ssize(line)) {
            std::abort();
        }
    }

    void note(const char* what, const nf::run& run) const { note(what, run.job_name, run.scheduled_at, run.attempt); }

private:
    int file_;
};

bool is_gate_open(const nf::run& run) {
    return std::filesystem::exists(std::filesystem::path{run.payload} / run.job_name);
}

/// The gate's folder goes when its test ends, so no process is left waiting.
void wait_at_gate(const nf::run& run) {
    while (!is_gate_open(run) && std::filesystem::exists(run.payload)) {
        std::this_thread::sleep_for(milliseconds{20});
    }
}

void register_handlers(nf::basic_scheduler& jobs, const journal_writer& journal) {
    // Lasts as many milliseconds as its payload says.
    jobs.handle("work", [&](const nf::run& run) {
        journal.note("start", run);
        std::this_thread::sleep_for(milliseconds{std::stoi(run.payload)});
        journal.note("end", run);
    });
    // For one-offs, which have neither job nor tick: it notes the payload and the run's id in their places.
    jobs.handle("by id", [&](const nf::run& run) {
        const nf::instant id{milliseconds{run.id.value}};
        journal.note("start", run.payload, id, run.attempt);
        std::this_thread::sleep_for(milliseconds{1});
        journal.note("end", run.payload, id, run.attempt);
    });
    // The first attempt of the job's first run lasts until it is asked to stop.
    jobs.handle("hang", [&](const nf::run& run) {
        journal.note("start", run);
        while (run.iteration == 1 && run.attempt == 1 && !run.stop_requested()) {
            std::this_thread::sleep_for(milliseconds{5});
        }
        journal.note("end", run);
    });
    // Lasts until there is a file named for the job in the folder that its payload names. It heeds no request to stop.
    jobs.handle("gated", [&](const nf::run& run) {
        journal.note("start", run);
        wait_at_gate(run);
        journal.note("end", run);
    });
    // The same, but while the gate is shut it stops the scheduler, as a program does that is told to end.
    jobs.handle("stop", [&](const nf::run& run) {
        journal.note("start", run);
        if (!is_gate_open(run)) {
            jobs.stop();
            journal.note("stopped", run);
        }
        wait_at_gate(run);
        journal.note("end", run);
    });
    // Takes its checkpoint one further in each attempt, up to its payload, and then dies.
    jobs.handle("advance", [&](const nf::run& run) {
        journal.note("start", run);
        run.checkpoint(std::to_string((std::min)(run.attempt, std::stoi(run.payload)))).value();
        std::raise(SIGKILL);
    });
    jobs.handle("crash", [&](const nf::run& run) {
        journal.note("start", run);
        std::raise(SIGKILL);
    });
}

}  // namespace

int main(int argc, char** argv) try {
    const journal_writer journal{argv[2]};
    nf::scheduler<> jobs{
        {.store = store_support::open_store(argv[1], milliseconds{argc > 3 ? std::stoi(argv[3]) : 30'000})}};
    jobs.on_event([&](const nf::event& event) {
        if (event.kind == nf::event_kind::lease_lost) {
            journal.note("lease_lost", event.job_name, {}, 0);
        } else if (event.kind == nf::event_kind::store_failed) {
            journal.note("store_failed", "-", {}, 0);
        }
    });
    register_handlers(jobs, journal);
    std::cout << "ready\n" << std::flush;
    jobs.start();
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    return jobs.drain(std::chrono::seconds{10}) ? 0 : 1;
} catch (const nf::exception& failure) {
    std::cout << failure.what() << '\n';
    return 2;
}
