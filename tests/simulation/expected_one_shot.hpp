#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>

#include <nextfire/core/instant.hpp>

namespace simulation {

using nextfire::instant;

/// A plain model of a trigger whose schedule is one one-shot. Its tick joins `owed` when the scheduler has to have
/// noticed it.
class expected_one_shot {
public:
    /// What the rules say of a tick. One that was armed in time may still be overtaken by an edit, so it is `open`.
    enum class fate { open, not_missed, missed };

    /// Whether the trigger has had that time before. It is not given again, so that a time names one tick.
    [[nodiscard]] bool has_had(instant time) const { return fates_.contains(time); }

    void schedule(instant time, instant now, bool is_live, std::multiset<instant>& owed) {
        constexpr std::chrono::minutes grace{5};
        if (pending_ && *pending_ <= now) {
            owe(fate::missed, owed);
        }
        pending_ = time;
        has_come_ = time <= now;
        fates_[time] = fate::open;
        if (is_live && has_come_) {
            owe(now - time < grace ? fate::not_missed : fate::missed, owed);
        }
    }

    void pass_time(instant now, bool is_live, std::multiset<instant>& owed) {
        if (pending_ && *pending_ <= now) {
            has_come_ = true;
            if (is_live) {
                owe(fate::open, owed);
            }
        }
    }

    /// The job has been resumed or the trigger switched on, and nothing holds it back any more.
    void go_live(instant now, std::multiset<instant>& owed) {
        if (pending_ && *pending_ <= now) {
            owe(fate::missed, owed);
        }
    }

    /// A tick that passes while it is held back may be recorded at once, without waiting for the resume.
    void settle_early(instant time, std::multiset<instant>& owed) {
        if (pending_ == time && has_come_) {
            owe(fate::missed, owed);
        }
    }

    [[nodiscard]] fate fate_of(instant time) const { return has_had(time) ? fates_.at(time) : fate::open; }

private:
    void owe(fate expected, std::multiset<instant>& owed) {
        fates_[*pending_] = expected;
        owed.insert(*pending_);
        pending_.reset();
    }

    std::optional<instant> pending_;
    bool has_come_ = false;
    std::map<instant, fate> fates_;
};

}  // namespace simulation
