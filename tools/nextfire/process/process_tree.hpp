#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <optional>

#include "process/descriptor.hpp"

namespace cli {

/// The one child of this process, its process group, and the *strays*: what it has started outside that group.
/// This process adopts their orphans, so none can get away.
class process_tree {
public:
    /// `start` starts the child, as the leader of a new group.
    explicit process_tree(const std::function<pid_t()>& start);

    /// Signals the group.
    void send(int signal) const;

    /// Collects the processes that have ended. Returns whether the leader has.
    bool reap();

    /// Whether the leader has been reaped, and its group is empty.
    [[nodiscard]] bool is_group_gone() const;

    /// Whether the strays too have all ended, and been reaped.
    [[nodiscard]] static bool is_all_gone();

    /// Kills the group, and waits until it is gone.
    void kill_group();

    /// Kills the strays, and waits until they are gone, but for those that this process may not signal. Returns
    /// whether there were any.
    static bool kill_strays();

    /// How the leader ended, as `waitpid` gives it. Only after `kill_group`.
    [[nodiscard]] int leader_status() const { return leader_status_.value(); }

private:
    bool reap_one(pid_t which, int options);

    pid_t leader_ = 0;
    std::optional<int> leader_status_;
    std::array<descriptor, 2> tripwire_;
};

}  // namespace cli
