#include <future>
#include <iostream>

#include "commands.hpp"
#include "dashboard.hpp"
#include "deployment.hpp"
#include "signals.hpp"
#include "stores.hpp"

namespace cli {
namespace {

using namespace std::chrono_literals;

void log_events(nf::basic_scheduler& jobs, event_log& log) {
    jobs.on_event([&log](const nf::event& event) { log.write(event.to_string()); });
}

/// Lets the runs finish for at most `limit`, or until a signal asks to quit. Returns whether they all did.
bool drain(std::chrono::seconds limit, const signal_inbox& signals, const run_context& runs) {
    std::future<bool> drained = std::async(std::launch::async, [&] { return runs.jobs.drain(limit); });
    bool interrupted = false;
    while (drained.wait_for(50ms) != std::future_status::ready) {
        if (signals.wait(0ms) == request::quit) {
            interrupted = true;
            runs.jobs.stop();
        }
    }
    return drained.get() && !interrupted;
}

workflow find_workflow(const std::vector<workflow>& flows, const std::string& name) {
    nf::detail::word_list names;
    for (const workflow& flow : flows) {
        if (flow.name == name) {
            return flow;
        }
        names.emplace_back(flow.name);
    }
    nf::detail::raise(
        "--now: there is no workflow named {}; write {}",
        {quote{name}, names.empty() ? "one in the file first" : printable(nf::detail::list_words(names))});
}

/// Runs one workflow once, with no trigger armed, and prints its output.
int run_by_hand(const workflow_context& file, const std::string& name, const signal_inbox& signals) {
    const auto flow =
        std::make_shared<const workflow>(find_workflow(read_workflows(read_text_file(file.path), file), name));
    event_log log;
    std::optional<json> output;
    {
        nf::scheduler<> jobs;
        const run_context runs{jobs, log, [&](const workflow& /*flow*/, const json& last) { output = last; }};
        log_events(jobs, log);
        jobs.run_now(
            jobs.add(nf::manual, [flow, runs](const nf::run& fired) { execute(flow, fired, runs); }, {.name = name}));
        jobs.start();
        drain(std::chrono::seconds::max(), signals, runs);
    }
    if (output) {
        std::cout << dump(*output) << '\n';
    }
    return output ? 0 : exit_failed;
}

void publish_again(deployment& deployed, event_log& log) {
    try {
        deployed.publish();
        log.write("published");
    } catch (const nf::exception& mistake) {
        log.write(compose("not published, so the workflows go on as they were: {}",
                          {in_command_terms(mistake.error().message())}));
    }
}

/// Serves signals, and the dashboard if there is one, until either asks to quit.
void serve(deployment& deployed, const signal_inbox& signals, const run_context& runs, bool with_dashboard) {
    std::optional<dashboard> view;
    if (with_dashboard) {
        view.emplace(deployed, runs.jobs, runs.log);
    }
    runs.jobs.start();
    runs.log.write("started");
    request asked = request::nothing;
    while (asked != request::quit) {
        if (asked == request::publish) {
            publish_again(deployed, runs.log);
        }
        asked = view ? view->take_turn() : request::nothing;
        if (asked == request::nothing) {
            asked = signals.wait(view ? 0ms : 200ms);
        }
    }
}

int run_deployed(const workflow_context& file, const run_arguments& arguments, const signal_inbox& signals) {
    read_workflows(read_text_file(file.path), file);  // Before a store is created for a file that cannot be used.
    const nf::store store = arguments.store ? open_store(*arguments.store, store_use::schedule) : nf::store{};

    event_log log;
    nf::scheduler<> jobs{{.store = store}};
    const auto log_output = [&log](const workflow& flow, const json& output) {
        constexpr std::size_t longest = 500;
        const std::string text = dump(output);
        log.write(flow.name, compose(text.size() > longest ? "output {}..." : "output {}", {text.substr(0, longest)}));
    };
    const run_context runs{jobs, log, log_output};
    log_events(jobs, log);

    deployment deployed{file, runs, store};
    deployed.publish();
    serve(deployed, signals, runs, arguments.dashboard);

    log.write(compose("draining for up to {} s; interrupt again to stop the runs now", {arguments.drain_seconds}));
    const bool drained = drain(std::chrono::seconds{arguments.drain_seconds}, signals, runs);
    log.write(drained ? "drained" : "the runs that were left have been told to stop");
    return drained ? 0 : exit_failed;
}

}  // namespace

int run_workflows_command(const run_arguments& arguments) {
    const workflow_context file{.path = arguments.file, .variables = arguments.variables};
    if (arguments.file == "-") {
        nf::detail::raise("run needs a file that it can read again, not standard input");
    }
    if (arguments.dashboard) {
        terminal::require();
    }
    const signal_inbox signals;
    return arguments.now ? run_by_hand(file, *arguments.now, signals) : run_deployed(file, arguments, signals);
}

}  // namespace cli
