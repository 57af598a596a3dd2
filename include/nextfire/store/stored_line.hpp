#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <utility>

#include <nextfire/store/change_set.hpp>

// A line may hold a million runs, so only those that a decision needs are read.
namespace nextfire::detail {

/// Takes the job, the state, how many, and how many to pass over. The state is a parameter so that no index of one
/// state alone can look good to the planner.
inline const std::string& select_line() {
    static const std::string text = select_runs(
        "{index: nextfire_runs_of_job} WHERE job = $1 AND state = $2 ORDER BY scheduled_at, id LIMIT $3 OFFSET $4");
    return text;
}

/// One of a job's lines: those of its stored runs that have been read, any that have not, and the new ones behind.
class stored_line {
public:
    stored_line(std::int64_t job, queue_state state, std::uint64_t stored)
        : job_{job}, state_{state}, unread_{stored} {}

    /// Appends to `requests` the values with which `select_line` reads the next `count`.
    void request(sql_table& requests, std::uint64_t count) const {
        if (unread_ > 0 && count > 0) {
            requests.add({job_, word_for(state_), (std::min)(count, unread_), read_});
        }
    }

    /// Takes a row that was requested.
    void receive(run_row run) {
        head_.push_back(std::move(run));
        ++read_;
        --unread_;
    }

    void push_back(run_row run) {
        run.state = state_;
        tail_.push_back(std::move(run));
    }

    /// Takes out the first run for which `wanted(tick)` holds.
    template <class Predicate>
    std::optional<run_row> take_first(transaction& store, Predicate wanted) {
        const auto is_wanted = [&](const run_row& run) { return wanted(run.tick); };
        while (unread_ > 0 && std::none_of(head_.begin(), head_.end(), is_wanted)) {
            read_more(store, read_ + 1);
        }
        for (std::list<run_row>* part : {&head_, &tail_}) {
            if (const auto found = std::find_if(part->begin(), part->end(), is_wanted); found != part->end()) {
                run_row taken = std::move(*found);
                part->erase(found);
                return taken;
            }
        }
        return std::nullopt;
    }

    /// Takes out every such run, in order.
    template <class Predicate>
    std::list<run_row> take_all(transaction& store, Predicate wanted) {
        read_more(store, unread_);
        head_.splice(head_.end(), tail_);
        std::list<run_row> taken;
        for (auto next = head_.begin(); next != head_.end();) {
            if (const auto place = next++; wanted(place->tick)) {
                taken.splice(taken.end(), head_, place);
            }
        }
        return taken;
    }

    /// Deletes all its rows at once, read or not. Gives the time of the last.
    instant erase_stored(transaction& store) {
        const sql_table last = store.query(
            "SELECT max(scheduled_at) FROM nextfire_runs {index: nextfire_runs_of_job} WHERE job = $1 AND state = $2",
            {job_, word_for(state_)});
        store.query("DELETE FROM nextfire_runs WHERE job = $1 AND state = $2", {job_, word_for(state_)});
        head_.clear();
        read_ = unread_ = 0;
        return last[0][0].time();
    }

    void save(change_set& changes) const {
        for (const std::list<run_row>* part : {&head_, &tail_}) {
            for (const run_row& run : *part) {
                changes.put(run);
            }
        }
    }

private:
    void read_more(transaction& store, std::uint64_t count) {
        sql_table requests;
        request(requests, count);
        const sql_table rows = store.query_each(select_line(), requests);
        const bool is_short = rows.size() < (std::min)(count, unread_);
        for (run_row& run : read_runs(rows)) {
            receive(std::move(run));
        }
        unread_ = is_short ? 0 : unread_;  // Rows were deleted by hand.
    }

    std::int64_t job_;
    queue_state state_;
    std::uint64_t unread_;
    std::uint64_t read_ = 0;
    std::list<run_row> head_;
    std::list<run_row> tail_;
};

}  // namespace nextfire::detail
