#include "process/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "common.hpp"
#include "process/keeper.hpp"
#include "process/printed_lines.hpp"
#include "process/spawn.hpp"

namespace cli {
namespace {

/// A pipe that the child writes to, and that we read without blocking.
struct child_pipe {
    descriptor ours{-1};
    descriptor theirs{-1};

    static child_pipe open() {
        std::array<int, 2> ends{};
        checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        return {descriptor{ends[0]}, descriptor{ends[1]}};
    }

    /// All that the pipe holds now, in one read: a writer that never pauses cannot keep us here.
    std::string take() {
        if (!ours.is_open()) {
            return {};
        }
        std::string bytes(static_cast<std::size_t>(checked(fcntl(ours.number(), F_GETPIPE_SZ), "fcntl")), '\0');
        const ssize_t count = read(ours.number(), bytes.data(), bytes.size());
        if (count == 0) {
            ours.close();
        }
        bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
        return bytes;
    }
};

/// Unlike a file, a pipe shows that it has been read even by a program that opens /dev/stdin anew.
descriptor pipe_holding(std::string_view content) {
    child_pipe pipe = child_pipe::open();
    checked(write(pipe.theirs.number(), content.data(), content.size()), "write");
    return std::move(pipe.ours);
}

std::vector<std::string> environment_of(const process_request& request) {
    std::vector<std::string> variables = request.inherit_environment ? own_environment() : std::vector<std::string>{};
    std::erase_if(variables, [&](const std::string& variable) {
        return request.environment.contains(variable.substr(0, variable.find('=')));
    });
    for (const auto& [name, value] : request.environment) {
        variables.push_back(compose("{}={}", {name, value}));
    }
    return variables;
}

/// One run of a program: collects what it writes, and holds it to its limits.
class supervisor {
public:
    supervisor(const process_request& request, const process_observer& observer)
        : request_{request},
          observer_{observer},
          input_{request.watches_input ? pipe_holding(request.input) : file_holding(request.input)} {}

    process_result run() {
        const kept_program program = start();
        std::optional<keeper_report> report;
        while (!report) {
            wait_for_news(program);
            report = program.take_report();  // Before reading, so that the last read follows the last write.
            collect();
            if (!report && !early_end_) {
                enforce_limits(program);
            }
        }
        errors_.finish();
        process_ending ending = judge(*report);
        return {std::move(ending), std::move(output_), has_overflowed_, has_read_input(), report->has_killed};
    }

private:
    using clock = std::chrono::steady_clock;

    static constexpr std::size_t most_lines_logged = 1000;
    /// More than is kept, so that the line which this cuts in two is the first to go.
    static constexpr std::size_t end_size = printed_lines::most_bytes_kept + 768;

    kept_program start() {
        // One at a time, since a start needs three times the descriptors that a running program does.
        static std::mutex starting;
        const std::scoped_lock lock{starting};
        out_ = child_pipe::open();
        err_ = child_pipe::open();
        const descriptor out = std::move(out_.theirs);
        const descriptor err = std::move(err_.theirs);
        const descriptor extra = file_holding(request_.descriptor_3);
        std::vector descriptors{input_.number(), out.number(), err.number()};
        if (!request_.descriptor_3.empty()) {
            descriptors.push_back(extra.number());
        }
        return kept_program{{request_.arguments, environment_of(request_), request_.directory, descriptors,
                             observer_.held, request_.waits_for_all}};
    }

    void wait_for_news(const kept_program& program) const {
        std::array<pollfd, 3> sources{
            {{out_.ours.number(), POLLIN, 0}, {err_.ours.number(), POLLIN, 0}, {program.socket(), POLLIN, 0}}};
        poll(sources.data(), sources.size(), 50);
    }

    [[nodiscard]] bool has_read_input() const {
        int unread = 0;
        return request_.watches_input && ioctl(input_.number(), FIONREAD, &unread) == 0 &&
               std::cmp_less(unread, request_.input.size());
    }

    void collect() {
        errors_.add(err_.take());
        output_ += out_.take();
        has_overflowed_ = has_overflowed_ || output_.size() > request_.max_output_mib << 20U;
        if (has_overflowed_ && output_.size() > end_size) {
            output_ = std::string{end_of_output()};
        }
    }

    [[nodiscard]] std::string_view end_of_output() const {
        return std::string_view{output_}.substr(output_.size() - std::min(output_.size(), end_size));
    }

    [[nodiscard]] std::optional<process_ending> overflow() const {
        if (!has_overflowed_ || request_.may_overflow) {
            return std::nullopt;
        }
        return {
            {nf::outcome::failed, compose("ended for giving more than {} MiB of output", {request_.max_output_mib})}};
    }

    [[nodiscard]] std::optional<process_ending> reason_to_end() const {
        if (request_.timeout && clock::now() - started_ >= *request_.timeout) {
            return {{nf::outcome::timed_out, compose("ended at its timeout of {} s", {request_.timeout->count()})}};
        }
        if (observer_.deadline && clock::now() >= *observer_.deadline) {
            return {{nf::outcome::timed_out, std::string{workflow_timeout_message}}};
        }
        return observer_.stop_requested() ? process_ending{nf::outcome::cancelled, "stopped"} : overflow();
    }

    void enforce_limits(const kept_program& program) {
        early_end_ = reason_to_end();
        if (early_end_) {
            program.end_early();
        }
    }

    process_ending judge(const keeper_report& report) {
        const std::optional<process_ending> imposed = early_end_ ? early_end_ : overflow();
        if (!imposed && report.failure.empty()) {
            return {};
        }
        printed_lines output{observer_.log, 0};
        output.add(end_of_output());
        output.finish();

        const std::string clue = errors_.last_line().empty() ? output.last_line() : errors_.last_line();
        process_ending ending = imposed.value_or(
            process_ending{.outcome = nf::outcome::failed,
                           .error = clue.empty() ? report.failure : compose("{} ({})", {clue, report.failure}),
                           .was_signalled = report.was_signalled});
        ending.last_words = output.end() + errors_.end();
        // A program that was only told to stop has done nothing wrong, and what it prints may be private.
        if (ending.outcome != nf::outcome::cancelled) {
            output.log_the_end("stdout: ");
            errors_.log_the_end("");
        }
        return ending;
    }

    const process_request& request_;
    const process_observer& observer_;
    descriptor input_;
    child_pipe out_;
    child_pipe err_;
    std::string output_;
    bool has_overflowed_ = false;
    printed_lines errors_{observer_.log, most_lines_logged};
    clock::time_point started_ = clock::now();
    std::optional<process_ending> early_end_;
};

}  // namespace

process_result supervise(const process_request& request, const process_observer& observer) {
    try {
        return supervisor{request, observer}.run();
    } catch (const std::system_error& failure) {
        return {{nf::outcome::failed, failure.what()}};
    }
}

nf::result<std::string> run_process(const process_request& request, const process_observer& observer) {
    process_result done = supervise(request, observer);
    if (done.ending.outcome != nf::outcome::succeeded) {
        return nf::error{done.ending.error};
    }
    return std::move(done.output);
}

}  // namespace cli
