#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include <nextfire/store/planner.hpp>

namespace nextfire::detail {

/// Works every job's due time out again, a batch at a time, when what it was worked out by has changed: a zone's rules,
/// the default zone, or the clock. Otherwise a job could sleep past its tick.
class reaimer {
public:
    /// The clock of a store that has none of its own was stepped, while this scheduler watched.
    void note_step(const clock_step& step) { passes_.push_back({.step = step}); }

    /// Call at first, and when the scheduler's zones have changed.
    void check_zones(transaction& store, const zone& fallback) {
        zones_in_use changed;
        for (const sql_table::row& row : store.query("SELECT name, zone, rules FROM nextfire_zones")) {
            const result<zone> own = row[0].text.empty() ? fallback : zone::locate(row[0].text);
            if (own && (own->name() != row[1].text || fingerprint_of(*own) != row[2].integer_or_none())) {
                changed.emplace(row[0].text, *own);
            }
        }
        // Clients go by the new default zone from now on. The rules are written once every job follows them.
        store.query(R"sql(
            INSERT INTO nextfire_zones VALUES ('', $1, $2)
            ON CONFLICT (name) DO UPDATE SET zone = $1, rules = NULL WHERE nextfire_zones.zone <> $1)sql",
                    {fallback.name(), fingerprint_of(fallback)});
        if (!changed.empty()) {
            passes_.push_back({.zones = std::move(changed)});
        }
    }

    /// Whether `check_clock` has anything to do, as the store's clock reads `now`.
    [[nodiscard]] bool should_check_clock(const store_facts& facts, instant now) const {
        return passes_.empty() &&
               (!facts.latest_time || now > *facts.latest_time + slack / 2 || now < *facts.latest_time - slack);
    }

    /// Notices a step back that no scheduler saw, by how far the store's time once got.
    void check_clock(transaction& store, instant now) {
        const std::optional<instant> latest = store.facts().latest_time;
        if (latest > now) {
            passes_.push_back({.step = clock_step{now - *latest}, .is_unseen = true});
        } else {
            store.query("UPDATE nextfire_store SET clock = $1 WHERE {rows: FROM nextfire_store {skip_locked}}", {now});
        }
    }

    [[nodiscard]] bool has_work() const { return !passes_.empty(); }

    /// Whether jobs may yet be aimed by a clock that has since been stepped, so that they must not be planned.
    [[nodiscard]] bool is_following_step() const {
        return std::any_of(passes_.begin(), passes_.end(), [](const pass& each) { return each.step.has_value(); });
    }

    /// Sees to the next batch, in a transaction of its own, which it commits. `at` is by the store's clock.
    void advance(transaction& store, const time_context& at) {
        pass& current = passes_.front();
        change_set changes{store, at};
        locked_jobs jobs = as_locked(store.query(select_jobs("WHERE id > $1 ORDER BY id LIMIT $2 {for_update}"),
                                                 {current.done_until, batch_size}),
                                     changes);
        for (auto& [id, job] : jobs) {
            reaim(job, current, at.now);
        }
        changes.write();
        if (jobs.size() < batch_size) {
            finish(store, current, at.now);
        }
        store.tell(news::due);
        store.commit();
        if (jobs.size() < batch_size) {
            passes_.pop_front();
        } else {
            current.done_until = jobs.rbegin()->first;
        }
    }

private:
    /// A step back of up to this much repeats no tick, so it needs no following.
    static constexpr std::chrono::milliseconds slack = std::chrono::minutes{1};

    /// One going over of all the jobs.
    struct pass {
        zones_in_use zones{};
        std::optional<clock_step> step{};
        bool is_unseen = false;  ///< Other members may be following the step too, and jobs may have been aimed since.
        std::int64_t done_until = 0;
    };

    static void reaim(locked_job& job, const pass& current, instant now) {
        const bool is_ahead = job.row().progress.aimed_at > now + slack;
        if ((current.is_unseen && !is_ahead) || !capture([&] { job.timing(); })) {
            return;
        }
        if (current.step) {
            job.follow_step(*current.step);
        }
        if (current.step || next_planned(job.row(), job.timing()) != job.row().due) {
            job.save();
        }
    }

    static void finish(transaction& store, const pass& done, instant now) {
        store.change_each("UPDATE nextfire_zones SET rules = $3 {from_given} WHERE name = $1 AND zone = $2",
                          rows_for(done.zones));
        if (!done.step) {
            return;
        }
        // Of the members that follow a step, only the first to set the store's time moves the pauses before retries.
        const sql_table set =
            store.query("UPDATE nextfire_store SET clock = $1 WHERE $2 = 0 OR clock > $1 + $3 RETURNING id",
                        {now, done.is_unseen, slack});
        if (!set.empty()) {
            store.query("UPDATE nextfire_runs SET ready_at = ready_at + $1 WHERE state = 'scheduled' AND attempt > 0",
                        {done.step->size});
        }
    }

    std::deque<pass> passes_;
};

}  // namespace nextfire::detail
