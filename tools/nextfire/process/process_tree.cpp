#include "process/process_tree.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

namespace cli {
namespace {

/// Returns how many children took the signal. They are signalled through /proc, since the numbers there may be those
/// of another namespace.
int kill_children() {
    int killed = 0;
    std::ifstream children{"/proc/thread-self/children"};
    for (std::string number; children >> number;) {
        const descriptor child{open(("/proc/" + number).c_str(), O_RDONLY | O_DIRECTORY)};
        killed += syscall(SYS_pidfd_send_signal, child.number(), SIGKILL, nullptr, 0) == 0 ? 1 : 0;
    }
    return killed;
}

}  // namespace

process_tree::process_tree(const std::function<pid_t()>& start) {
    checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
    std::array<int, 2> ends{};
    checked(pipe(ends.data()), "pipe");
    tripwire_ = {descriptor{ends[0]}, descriptor{ends[1]}};
    leader_ = start();
    // When one end of a pipe closes, the kernel signals the owner of the other. So the group dies even if this
    // process gets SIGKILL.
    for (const int end : ends) {
        fcntl(end, F_SETOWN, -leader_);
        fcntl(end, F_SETSIG, SIGKILL);
        fcntl(end, F_SETFL, O_ASYNC);
    }
}

void process_tree::send(int signal) const {
    kill(-leader_, signal);
}

bool process_tree::reap() {
    while (reap_one(-1, WNOHANG)) {
    }
    return leader_status_.has_value();
}

bool process_tree::is_group_gone() const {
    return leader_status_ && kill(-leader_, 0) != 0;
}

bool process_tree::is_all_gone() {
    siginfo_t ignored{};
    return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) < 0;
}

void process_tree::kill_group() {
    while (!is_group_gone()) {
        send(SIGKILL);
        if (!reap_one(-leader_, 0)) {
            return;  // Those that are left are children of strays.
        }
    }
}

bool process_tree::kill_strays() {
    bool has_killed = false;
    // As each dies, its children become ours.
    while (kill_children() > 0 && wait(nullptr) > 0) {
        has_killed = true;
    }
    return has_killed;
}

bool process_tree::reap_one(pid_t which, int options) {
    int status = 0;
    const pid_t ended = waitpid(which, &status, options);
    if (ended == leader_) {
        leader_status_ = status;
    }
    return ended > 0;
}

}  // namespace cli
