#include "process/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <fstream>

#include "common.hpp"
#include "process/process_tree.hpp"
#include "process/signal_set.hpp"
#include "process/spawn.hpp"

namespace cli {
namespace {

// A keeper's descriptors. The held one, if there is one, follows the program's.
constexpr int socket_descriptor = 0;
constexpr int orders_descriptor = 1;
constexpr int first_program_descriptor = 2;

/// The orders as texts that each end with a NUL. In a file, since any user of the machine can read a command line.
std::string encode_orders(const keeper_orders& orders) {
    std::string text =
        compose("{} {} {} {} {}", {orders.descriptors.size(), orders.arguments.size(), orders.waits_for_all ? 1 : 0,
                                   orders.descriptor_limit, orders.directory});
    for (const std::vector<std::string>* list : {&orders.arguments, &orders.environment}) {
        for (const std::string& each : *list) {
            text += '\0' + each;
        }
    }
    return text + '\0';
}

keeper_orders read_orders() {
    std::ifstream file{compose("/proc/self/fd/{}", {orders_descriptor})};
    int descriptors = 0;
    std::size_t arguments = 0;
    keeper_orders orders;
    file >> descriptors >> arguments >> orders.waits_for_all >> orders.descriptor_limit;
    std::getline(file.ignore(), orders.directory, '\0');
    for (std::string text; std::getline(file, text, '\0');) {
        (orders.arguments.size() < arguments ? orders.arguments : orders.environment).push_back(text);
    }
    for (int i = 0; i < descriptors; ++i) {
        orders.descriptors.push_back(first_program_descriptor + i);
    }
    return orders;
}

pid_t start_program(const keeper_orders& orders) {
    if (!orders.directory.empty()) {
        const std::string action = compose("cannot enter the folder '{}'", {printable(orders.directory)});
        checked(chdir(orders.directory.c_str()), action);
    }
    constexpr std::string_view path = "PATH=";
    for (const std::string& variable : orders.environment) {
        if (variable.starts_with(path)) {
            setenv("PATH", variable.substr(path.size()).c_str(), 1);
        }
    }
    set_descriptor_limit(orders.descriptor_limit);
    return spawn({.program = orders.arguments.at(0),
                  .arguments = orders.arguments,
                  .environment = orders.environment,
                  .descriptors = orders.descriptors});
}

descriptor watch_signals() {
    sigset_t watched = set_of_signals_to_end();
    sigaddset(&watched, SIGCHLD);
    return descriptor{checked(signalfd(-1, &watched, SFD_NONBLOCK), "signalfd")};
}

/// Sees one program to its end.
class keeper {
public:
    explicit keeper(const keeper_orders& orders)
        : tree_{[&orders] { return start_program(orders); }}, waits_for_all_{orders.waits_for_all} {}

    keeper_report run() {
        while (!is_over() && clock::now() < kill_at_) {
            wait_for_news();
            if (tree_.reap() && !waits_for_all_ && kill_at_ == clock::time_point::max()) {
                kill_within(time_to_detach);
            }
        }
        const bool kills_group = !tree_.is_group_gone();
        tree_.kill_group();
        const bool kills_strays = ends_early_ && process_tree::kill_strays();
        keeper_report ending = report(tree_.leader_status());
        ending.has_killed = kills_group || kills_strays;
        return ending;
    }

private:
    using clock = std::chrono::steady_clock;

    /// A script that ends with `setsid daemon &` exits before that has left the group.
    static constexpr std::chrono::milliseconds time_to_detach{500};
    static constexpr std::chrono::seconds time_to_clean_up{2};

    [[nodiscard]] bool is_over() const {
        return waits_for_all_ && !ends_early_ ? process_tree::is_all_gone() : tree_.is_group_gone();
    }

    void kill_within(std::chrono::milliseconds span) { kill_at_ = std::min(kill_at_, clock::now() + span); }

    void wait_for_news() {
        std::array<pollfd, 2> sources{{{socket_descriptor, POLLIN, 0}, {signals_.number(), POLLIN, 0}}};
        poll(sources.data(), sources.size(), kill_at_ == clock::time_point::max() ? -1 : 10);
        if (sources[0].revents != 0) {
            hear_from_nextfire();
        }
        for (signalfd_siginfo signal{}; read(signals_.number(), &signal, sizeof signal) > 0;) {
            if (signal.ssi_signo != SIGCHLD) {
                was_signalled_ = true;
                tree_.send(static_cast<int>(signal.ssi_signo));
            }
        }
    }

    void hear_from_nextfire() {
        char request = 0;
        const bool is_alive = read(socket_descriptor, &request, 1) == 1;
        ends_early_ = true;
        tree_.send(is_alive ? SIGTERM : SIGKILL);
        kill_within(is_alive ? time_to_clean_up : std::chrono::seconds{0});
    }

    [[nodiscard]] keeper_report report(int status) const {
        if (status == 0) {
            return {};
        }
        constexpr int shells_offset = 128;  // A shell whose child is killed exits with this plus the signal.
        const int signal = WIFEXITED(status) ? WEXITSTATUS(status) - shells_offset : WTERMSIG(status);
        return {WIFEXITED(status) ? compose("exit status {}", {WEXITSTATUS(status)})
                                  : compose("killed by signal {}", {signal}),
                was_signalled_ || std::ranges::count(signals_to_end, signal) > 0};
    }

    descriptor signals_ = watch_signals();
    process_tree tree_;
    bool waits_for_all_;
    clock::time_point kill_at_ = clock::time_point::max();
    bool ends_early_ = false;
    bool was_signalled_ = false;
};

keeper_report keep() try { return keeper{read_orders()}.run(); } catch (const std::system_error& failure) {
    return {failure.what()};
}

}  // namespace

kept_program::kept_program(const keeper_orders& orders) {
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    socket_ = descriptor{ends[0]};
    const descriptor theirs{ends[1]};
    const descriptor file = file_holding(encode_orders(orders));

    std::vector descriptors{theirs.number(), file.number()};
    descriptors.insert(descriptors.end(), orders.descriptors.begin(), orders.descriptors.end());
    if (orders.held) {
        descriptors.push_back(*orders.held);
    }
    spawn({.program = "/proc/self/exe",
           .arguments = {std::string{keeper_name}},
           .environment = own_environment(),
           .descriptors = descriptors,
           .blocks_signals = true});
}

void kept_program::end_early() const {
    send(socket_.number(), "!", 1, MSG_NOSIGNAL);
}

std::optional<keeper_report> kept_program::take_report() const {
    std::array<char, 8192> message{};
    const ssize_t size = recv(socket_.number(), message.data(), message.size(), MSG_DONTWAIT);
    // A keeper that leaves a request unread resets the connection, and its report is read after that error.
    if (size < 0) {
        return std::nullopt;
    }
    if (size == 0) {
        return keeper_report{"killed, together with its keeper"};
    }
    return keeper_report{
        {message.data() + 2, static_cast<std::size_t>(size) - 2}, message[0] == '1', message[1] == '1'};
}

int keeper_main() {
    prctl(PR_SET_NAME, std::string{keeper_name}.c_str());
    const keeper_report report = keep();
    const std::string message =
        compose("{}{}{}", {report.was_signalled ? 1 : 0, report.has_killed ? 1 : 0, report.failure});
    return send(socket_descriptor, message.data(), message.size(), MSG_NOSIGNAL) < 0 ? exit_failed : 0;
}

}  // namespace cli
