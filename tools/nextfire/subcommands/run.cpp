#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <future>
#include <iostream>

#include "daemon/deployment.hpp"
#include "daemon/publisher.hpp"
#include "daemon/signals.hpp"
#include "display/dashboard.hpp"
#include "process/descriptor.hpp"
#include "process/descriptor_limit.hpp"
#include "subcommands/stores.hpp"
#include "subcommands/subcommands.hpp"

namespace cli {
namespace {

using namespace std::chrono_literals;

/// Raises the limit on descriptors, and returns how many steps it lets run at once.
int make_room_for_steps() {
    constexpr rlim_t for_the_daemon = 124;
    constexpr rlim_t for_each_step = 5;
    constexpr rlim_t most_steps = 1000;  // Each also takes a thread and two processes or more.
    const rlim_t limit = set_descriptor_limit(RLIM_INFINITY);
    const rlim_t steps = (limit - std::min(limit, for_the_daemon)) / for_each_step;
    return static_cast<int>(std::clamp<rlim_t>(steps, 1, most_steps));
}

/// How a drain came to its end.
enum class drain_end {
    finished,   ///< Every run has ended.
    only_idle,  ///< Those that are left had nothing to do before its limit, and have been stopped.
    cut_short,  ///< Its limit has passed, or a signal asked to quit.
};

/// Lets the runs finish for at most `limit`.
drain_end drain(std::chrono::seconds limit, const signal_inbox& signals, const run_context& runs) {
    const nf::instant end = runs.jobs.now() + limit;
    std::future<bool> drained = std::async(std::launch::async, [&] { return runs.jobs.drain(limit); });
    std::optional<drain_end> early;
    while (!early && drained.wait_for(20ms) != std::future_status::ready) {
        if (signals.wait(0ms) == operator_request::quit) {
            early = drain_end::cut_short;
        } else if (runs.shutdown.are_runs_idle_until(end)) {
            early = drain_end::only_idle;
        }
    }
    runs.jobs.stop();
    return early.value_or(drained.get() ? drain_end::finished : drain_end::cut_short);
}

workflow find_workflow(const std::vector<workflow>& flows, const std::string& name) {
    word_list names;
    for (const workflow& flow : flows) {
        if (flow.name == name) {
            return flow;
        }
        names.emplace_back(flow.name);
    }
    fail("--now: there is no workflow named {}; write {}",
         {quote{name}, names.empty() ? "one in the file first" : printable(list_words(names))});
}

/// Runs one workflow once, with no trigger armed, and prints its output.
int run_by_hand(const workflow& chosen, event_log& log, const signal_inbox& signals) {
    const auto flow = std::make_shared<const workflow>(chosen);
    std::optional<std::string> output;
    {
        shutdown_state shutdown;
        nf::scheduler<> jobs;
        const run_context runs{
            jobs, log, shutdown, {}, [&](const workflow&, const std::string& last) { output = last; }};
        jobs.on_event([&log](const nf::event& event) { log.write(event); });
        const auto work = [flow, runs](const nf::run& fired) { execute(flow, fired, runs); };
        jobs.run_now(jobs.add(nf::manual, work, job_options_of(*flow)));
        jobs.start();
        drain(std::chrono::years{100}, signals, runs);
    }
    if (output) {
        std::cout << *output << '\n';
    }
    return output ? 0 : exit_failed;
}

/// Deploys the file. Then serves signals, and the dashboard if there is one, until either asks to quit.
void serve(deployment& deployed, const signal_inbox& signals, const run_context& runs, bool with_dashboard) {
    publisher file{deployed, runs.log};
    file.start();
    std::optional<dashboard> view;
    if (with_dashboard) {
        view.emplace(deployed, runs.jobs, runs.log);
    }
    // Deploying takes a while, and if a signal to quit has come meanwhile, no run is to start.
    operator_request asked = operator_request::nothing;
    if (!signal_inbox::is_quit_pending()) {
        runs.jobs.start();
        runs.log.write_event("daemon_started", {}, "started");
        deployed.run_at_start();
    }
    while (asked != operator_request::quit) {
        if (asked == operator_request::publish) {
            file.reload();
        }
        file.catch_up();
        asked = view ? view->take_turn() : operator_request::nothing;
        if (asked == operator_request::nothing) {
            asked = signals.wait(view ? 0ms : 200ms);
        }
    }
}

/// Returns the exit status.
int shut_down(const run_arguments& arguments, const signal_inbox& signals, const run_context& runs) {
    runs.jobs.stop_starting();
    runs.shutdown.begin();
    runs.log.write_event(
        "draining", {},
        compose("draining for up to {} s; interrupt again to stop the runs now", {arguments.drain_seconds}));
    const drain_end end = drain(std::chrono::seconds{arguments.drain_seconds}, signals, runs);
    if (end == drain_end::finished || (end == drain_end::only_idle && arguments.store)) {
        runs.log.write_event("drained", {},
                             end == drain_end::finished ? "drained" : "drained, but for runs that were only waiting");
        return 0;
    }
    runs.log.write_event("cut_short", {}, "the runs that were left have been told to stop");
    return exit_failed;
}

/// The file of `step_lock`, for a SQLite store. On PostgreSQL a dead process keeps its runs until its lease ends.
std::optional<std::string> lock_file_of(const std::optional<std::string>& store) {
    std::error_code is_no_file;
    const std::filesystem::path path = std::filesystem::canonical(store.value_or(""), is_no_file);
    return is_no_file ? std::nullopt : std::optional{path.string() + "-steps"};
}

/// Or a step's pipe could get the number of a closed standard error, and the log would be written into it.
void open_standard_descriptors() {
    for (int number = 0; number <= STDERR_FILENO; ++number) {
        if (fcntl(number, F_GETFD) < 0) {
            checked(open("/dev/null", O_RDWR), "cannot open /dev/null");
        }
    }
}

int run_deployed(const workflow_context& file, const run_arguments& arguments, event_log& log,
                 const signal_inbox& signals) {
    const nf::store store = arguments.store ? open_store(*arguments.store, store_use::schedule) : nf::store{};
    shutdown_state shutdown;
    nf::scheduler<> jobs{{}, nf::thread_pool{make_room_for_steps()}, {.store = store}};
    run_context runs{jobs, log, shutdown, lock_file_of(arguments.store)};
    if (arguments.logs_output) {
        runs.on_output = [&log](const workflow& flow, const std::string& text) {
            constexpr std::size_t most = 500;
            log.write(flow.name, compose(text.size() > most ? "output {}..." : "output {}", {text.substr(0, most)}));
        };
    }
    jobs.on_event([&log](const nf::event& event) { log.write(event); });

    deployment deployed{file, runs, store};
    serve(deployed, signals, runs, arguments.dashboard);
    return shut_down(arguments, signals, runs);
}

int run_file(const run_arguments& arguments, event_log& log, const signal_inbox& signals) {
    const workflow_context file{.path = arguments.file, .variables = arguments.variables};
    std::error_code is_missing;
    if (arguments.file == "-" || (!arguments.now && std::filesystem::is_fifo(arguments.file, is_missing))) {
        fail("run needs a file that it can read again, not standard input or a pipe");
    }
    if (arguments.dashboard) {
        terminal::require();
    }
    // Before a store is created for a file that cannot be used.
    const std::vector<workflow> flows = read_workflows(read_text_file(file.path), file);
    return arguments.now ? run_by_hand(find_workflow(flows, *arguments.now), log, signals)
                         : run_deployed(file, arguments, log, signals);
}

}  // namespace

int run_command(const run_arguments& arguments) {
    open_standard_descriptors();
    // Keepers report over a socket, so the kernel may reap every child: the orphans of a whole container too.
    std::signal(SIGCHLD, SIG_IGN);
    const signal_inbox signals;
    const auto format = choose<log_format>("--log", arguments.log, {"text", "json"});
    event_log log{format};
    try {
        return run_file(arguments, log, signals);
    } catch (const std::exception& failure) {
        if (format == log_format::text) {
            throw;
        }
        log.write_problem("fatal", {}, failure_text(failure));
        return exit_status_of(failure);
    }
}

}  // namespace cli
