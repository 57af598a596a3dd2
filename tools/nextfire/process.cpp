#include "process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "common.hpp"

namespace cli {
namespace {

int checked(int status, const char* call) {
    if (status < 0) {
        throw std::system_error{errno, std::generic_category(), call};
    }
    return status;
}

/// Owns a file descriptor.
class descriptor {
public:
    explicit descriptor(int number = -1) : number_{number} {}
    descriptor(descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
    ~descriptor() { close(); }

    [[nodiscard]] int number() const { return number_; }
    [[nodiscard]] bool is_open() const { return number_ >= 0; }

    void close() {
        if (is_open()) {
            ::close(std::exchange(number_, -1));
        }
    }

private:
    int number_;
};

/// A file in memory rather than a pipe, so that a child which reads none of it can neither block us nor raise SIGPIPE.
descriptor file_holding(std::string_view content) {
    descriptor file{checked(memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create")};
    while (!content.empty()) {
        const auto written = static_cast<int>(write(file.number(), content.data(), content.size()));
        content.remove_prefix(static_cast<std::size_t>(checked(written, "write")));
    }
    // Sealed, or a sandboxed child could fill it past its limit on memory.
    checked(fcntl(file.number(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW), "fcntl");
    lseek(file.number(), 0, SEEK_SET);
    return file;
}

/// A pipe that the child writes to, and that we read without blocking.
struct child_pipe {
    descriptor ours;
    descriptor theirs;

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

/// Cuts standard error into lines for the log, up to a limit, and remembers the last for an error message.
class error_stream {
public:
    explicit error_stream(const process_observer& observer) : observer_{observer} {}

    void add(std::string_view bytes) {
        for (const char c : bytes) {
            if (c == '\n' || c == '\r') {
                end_line();
            } else if (line_.size() < longest_line) {
                line_ += c;
            }
        }
    }

    void end_line() {
        if (line_.empty()) {
            return;
        }
        if (++lines_ <= most_lines) {
            observer_.log(line_);
        } else if (lines_ == most_lines + 1) {
            observer_.log(compose("(only the first {} lines are logged)", {most_lines}));
        }
        last_ = std::exchange(line_, {});
    }

    [[nodiscard]] const std::string& last_line() const { return last_; }

private:
    static constexpr std::size_t longest_line = 2000;
    static constexpr std::size_t most_lines = 1000;

    const process_observer& observer_;
    std::string line_;
    std::string last_;
    std::size_t lines_ = 0;
};

/// Starts the program with `streams` as its descriptors from 0 up, and no others.
pid_t spawn(const process_request& request, const std::vector<int>& streams) {
    posix_spawn_file_actions_t files{};
    posix_spawn_file_actions_init(&files);
    int target = 0;
    for (const int stream : streams) {
        posix_spawn_file_actions_adddup2(&files, stream, target++);
    }
    posix_spawn_file_actions_addclosefrom_np(&files, target);
    if (!request.directory.empty()) {
        posix_spawn_file_actions_addchdir_np(&files, request.directory.c_str());
    }

    // A child inherits blocked and ignored signals, and ours would make it deaf to SIGTERM and SIGPIPE.
    sigset_t none{};
    sigset_t all{};
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<std::string> arguments = request.arguments;
    std::vector<char*> pointers(arguments.size() + 1, nullptr);
    std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
    char** const environment = request.inherit_environment ? environ : &pointers.back();

    pid_t id = 0;
    const int failure = posix_spawnp(&id, pointers.front(), &files, &attributes, pointers.data(), environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0) {
        throw std::system_error{failure, std::generic_category(), compose("cannot run {}", {quote{arguments[0]}})};
    }
    return id;
}

/// A child and all that it starts. None of them outlives this object.
class process_group {
public:
    explicit process_group(pid_t leader) : leader_{leader} {}
    process_group(const process_group&) = delete;
    process_group& operator=(const process_group&) = delete;

    ~process_group() {
        send(SIGKILL);
        waitpid(leader_, nullptr, 0);
    }

    void send(int signal) const { kill(-leader_, signal); }

    /// How the leader ended, if it has. It is left unreaped, so that its id cannot pass to a stranger whom we signal.
    [[nodiscard]] std::optional<siginfo_t> ending() const {
        siginfo_t info{};
        checked(waitid(P_PID, static_cast<id_t>(leader_), &info, WEXITED | WNOHANG | WNOWAIT), "waitid");
        return info.si_pid == 0 ? std::nullopt : std::optional{info};
    }

private:
    pid_t leader_;
};

/// One run of a program: collects what it writes, and holds it to its limits.
class supervisor {
public:
    supervisor(const process_request& request, const process_observer& observer)
        : request_{request}, observer_{observer}, errors_{observer} {}

    nf::result<std::string> run() {
        const process_group group{start()};
        std::optional<siginfo_t> ending;
        while (!ending) {
            wait_for_output();
            ending = group.ending();  // Before reading, so that the last read follows the last write.
            collect();
            enforce_limits(group);
        }
        errors_.end_line();
        return verdict(*ending);
    }

private:
    using clock = std::chrono::steady_clock;

    pid_t start() {
        const descriptor input = file_holding(request_.input);
        const descriptor extra = file_holding(request_.descriptor_3);
        std::vector streams{input.number(), out_.theirs.number(), err_.theirs.number()};
        if (!request_.descriptor_3.empty()) {
            streams.push_back(extra.number());
        }
        const pid_t id = spawn(request_, streams);
        out_.theirs.close();
        err_.theirs.close();
        return id;
    }

    void wait_for_output() {
        // Closed pipes nearly always mean that the exit is a moment away, so look again soon, then ever less often.
        const bool silent = !out_.ours.is_open() && !err_.ours.is_open();
        std::array<pollfd, 2> pipes{{{out_.ours.number(), POLLIN, 0}, {err_.ours.number(), POLLIN, 0}}};
        poll(pipes.data(), pipes.size(), silent ? std::min(++silent_waits_, 50) : 50);
    }

    void collect() {
        errors_.add(err_.take());
        const std::string bytes = out_.take();
        if (!overflowed()) {
            output_ += bytes;
        }
    }

    [[nodiscard]] bool overflowed() const { return output_.size() > request_.max_output_mib << 20U; }

    [[nodiscard]] std::string reason_to_end() const {
        if (overflowed()) {
            return compose("ended for giving more than {} MiB of output", {request_.max_output_mib});
        }
        if (request_.timeout && clock::now() - started_ >= *request_.timeout) {
            return compose("ended at its timeout of {} s", {request_.timeout->count()});
        }
        return observer_.stop_requested() ? "stopped" : "";
    }

    void enforce_limits(const process_group& group) {
        if (ended_because_.empty()) {
            ended_because_ = reason_to_end();
            if (!ended_because_.empty()) {
                group.send(SIGTERM);
                kill_at_ = clock::now() + std::chrono::seconds{2};
            }
        } else if (clock::now() >= kill_at_) {
            group.send(SIGKILL);
        }
    }

    nf::result<std::string> verdict(const siginfo_t& ending) {
        if (!ended_because_.empty()) {
            return nf::error{ended_because_};
        }
        const bool exited = ending.si_code == CLD_EXITED;
        if (exited && ending.si_status == 0) {
            return std::move(output_);
        }
        const std::string cause = compose(exited ? "exit status {}" : "killed by signal {}", {ending.si_status});
        return nf::error{errors_.last_line().empty() ? cause : compose("{} ({})", {errors_.last_line(), cause})};
    }

    const process_request& request_;
    const process_observer& observer_;
    child_pipe out_ = child_pipe::open();
    child_pipe err_ = child_pipe::open();
    std::string output_;
    error_stream errors_;
    clock::time_point started_ = clock::now();
    clock::time_point kill_at_;
    std::string ended_because_;
    int silent_waits_ = 0;
};

}  // namespace

nf::result<std::string> run_process(const process_request& request, const process_observer& observer) {
    try {
        return supervisor{request, observer}.run();
    } catch (const std::system_error& failure) {
        return nf::error{failure.what()};
    }
}

}  // namespace cli
