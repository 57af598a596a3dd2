#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include <nextfire/runtime/memory/job.hpp>

namespace nextfire::detail {

/// Counts each group's runs in progress, and keeps those that wait for room.
class group_table {
public:
    void set_limit(const std::string& name, int limit) { touch(name).limit = limit; }

    /// The run waits for `run.group`, until `release` hands it back.
    void hold(active_run& run) { touch(run.group).held.emplace(run.order, &run); }

    /// The run has stopped waiting, or is no longer in progress.
    void leave(const active_run& run) {
        group& left = touch(run.group);
        if (left.held.erase(run.order) == 0) {
            --left.in_progress;
        }
    }

    /// Calls `start(run)` for each run that now has room. Done after a whole batch, so that priority decides among it.
    template <class Start>
    void release(Start start) {
        while (!touched_.empty()) {
            const auto found = groups_.find(touched_.extract(touched_.begin()).value());
            group& each = found->second;
            for (; !each.held.empty() && room_left(each.limit, each.in_progress) > 0; ++each.in_progress) {
                start(*each.held.extract(each.held.begin()).mapped());
            }
            if (each.limit == unlimited && each.in_progress == 0) {
                groups_.erase(found);
            }
        }
    }

private:
    struct group {
        int limit = unlimited;
        std::uint64_t in_progress = 0;
        std::map<start_order, active_run*> held;
    };

    group& touch(const std::string& name) {
        group& found = groups_[name];
        touched_.insert(name);
        return found;
    }

    std::map<std::string, group> groups_;
    std::set<std::string> touched_;  // Since the last `release`.
};

}  // namespace nextfire::detail
