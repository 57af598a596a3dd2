#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/planner.hpp>

// A group's limit is on its runs that are 'ready', claimed or not, so a claim need not know of groups. The others are
// 'held', where no claim has to pass over them. Runs move between the two only here, under the lock of the group's row.
namespace nextfire::detail {

/// Gives the room of some groups to their best runs that no member has claimed.
class group_filler {
public:
    group_filler(transaction& store, const std::set<std::string>& names) : store_{&store} {
        for (const std::string& name : names) {
            groups_.try_emplace(name);
        }
    }

    /// A group that cannot be finished with just now is touched again. False if that is for another's locks.
    bool fill() {
        const std::size_t wanted = groups_.size();
        lock_limits();
        read_ready();
        read_held();
        sql_table moves;
        for (auto& [name, each] : groups_) {
            choose(each, moves);
        }
        store_->change_each("UPDATE nextfire_runs SET state = $2 {from_given} WHERE id = $1", moves);
        return touch_unfilled() && groups_.size() == wanted;
    }

private:
    struct candidate {
        start_order order;
        queue_state state;
        bool can_run;  ///< Whether any member can. If not, it should not take room from one that could.
    };

    struct group {
        int limit = unlimited;
        std::uint64_t taken = 0;  ///< By runs that are not among the candidates.
        std::vector<candidate> candidates;
        std::uint64_t released = 0;  ///< Held runs that have been made ready.
        bool has_room_left = false;

        [[nodiscard]] std::uint64_t room() const { return room_left(limit, taken); }
    };

    /// The state is a parameter so that the index of all ready runs cannot look good to the planner.
    static std::string from_group() {
        return " FROM nextfire_runs {index: nextfire_runs_in_group} WHERE group_name = $1 AND group_name <> '' AND "
               "state = $2";
    }

    void lock_limits() {
        sql_table names;
        for (const auto& [name, each] : groups_) {
            names.add({name});
        }
        const sql_table limited = store_->query_each("SELECT name FROM nextfire_groups WHERE name = $1", names);
        for (const sql_table::row& row : store_->query_each(
                 "SELECT name, max_running FROM nextfire_groups WHERE name = $1 {skip_locked}", limited)) {
            groups_.at(std::string{row[0].text}).limit = static_cast<int>(row[1].integer);
        }
        for (const sql_table::row& row : limited) {
            if (const std::string name{row[0].text}; groups_.at(name).limit == unlimited) {
                groups_.erase(name);
                store_->touch_group(name);
            }
        }
    }

    void read_ready() {
        sql_table counted;
        sql_table ready;
        for (const auto& [name, each] : groups_) {
            if (each.limit != unlimited) {
                counted.add({name, word_for(queue_state::ready)});
                counted.add({name, word_for(queue_state::suspect)});
                ready.add({name, word_for(queue_state::ready)});
            }
        }
        // Counted first: a run can leave this count meanwhile, but none can join it.
        for (const sql_table::row& row : store_->query_each("SELECT $1, count(*)" + from_group(), counted)) {
            groups_.at(std::string{row[0].text}).taken += static_cast<std::uint64_t>(row[1].integer);
        }
        const std::string select = "SELECT group_name, priority, ready_at, id, " + is_run_listed() + from_group() +
                                   " AND member IS NULL {skip_locked}";
        for (const sql_table::row& row : store_->query_each(select, ready)) {
            group& owner = groups_.at(std::string{row[0].text});
            owner.taken -= owner.taken > 0 ? 1U : 0U;
            owner.candidates.push_back({order_of(row), queue_state::ready, row[4].integer != 0});
        }
    }

    void read_held() {
        sql_table wanted;
        for (const auto& [name, each] : groups_) {
            if (each.room() > 0) {
                wanted.add({name, word_for(queue_state::held), (std::min)(each.room(), most_at_once())});
            }
        }
        const std::string select = "SELECT group_name, priority, ready_at, id" + from_group() + " AND " +
                                   is_run_listed() + " ORDER BY priority DESC, ready_at, id LIMIT $3 {skip_locked}";
        for (const sql_table::row& row : store_->query_each(select, wanted)) {
            groups_.at(std::string{row[0].text}).candidates.push_back({order_of(row), queue_state::held, true});
        }
    }

    static start_order order_of(const sql_table::row& row) {
        return {static_cast<int>(row[1].integer), row[2].time(), row[3].integer};
    }

    [[nodiscard]] std::uint64_t most_at_once() const {
        return (std::max)(2 * batch_size / groups_.size(), std::size_t{10});
    }

    void choose(group& each, sql_table& moves) {
        std::sort(each.candidates.begin(), each.candidates.end(),
                  [](const candidate& a, const candidate& b) { return a.order < b.order; });
        std::uint64_t room = each.room();
        for (const candidate& run : each.candidates) {
            const queue_state state = run.can_run && room > 0 ? queue_state::ready : queue_state::held;
            room -= state == queue_state::ready ? 1U : 0U;
            if (state != run.state) {
                moves.add({run.order.arrival, word_for(state)});
                each.released += state == queue_state::ready ? 1U : 0U;
            }
        }
        store_->tell(each.released > 0 ? news::ready : 0U);
        each.has_room_left = room > 0;
    }

    /// Touches each group that still has both room and a run that wants it: there were too many to take at once, or
    /// another transaction had the run locked, and may leave it as it is. False for the second.
    bool touch_unfilled() {
        sql_table with_room;
        for (const auto& [name, each] : groups_) {
            if (each.has_room_left) {
                with_room.add({name, word_for(queue_state::held)});
            }
        }
        bool has_met_no_lock = true;
        for (const sql_table::row& row :
             store_->query_each("SELECT $1" + from_group() + " AND " + is_run_listed() + " LIMIT 1", with_room)) {
            const std::string name{row[0].text};
            store_->touch_group(name);
            has_met_no_lock = has_met_no_lock && groups_.at(name).released > 0;
        }
        return has_met_no_lock;
    }

    transaction* store_;
    std::map<std::string, group> groups_;
};

/// Touches the groups that other transactions have left in nextfire_group_changes. Gives whether there may be more.
inline bool take_group_changes(transaction& store) {
    const sql_table changes = store.query(
        "DELETE FROM nextfire_group_changes WHERE {rows: FROM nextfire_group_changes ORDER BY id LIMIT $1 "
        "{skip_locked}} RETURNING name",
        {batch_size});
    for (const sql_table::row& row : changes) {
        store.touch_group(std::string{row[0].text});
    }
    return changes.size() == batch_size;
}

/// A query for each value of `column`, other than '', in the rows of `source`: a table and its WHERE clause. It leaps
/// from one to the next in an index, so it costs no more for the number of rows.
inline std::string select_distinct(std::string_view column, std::string_view source) {
    const std::string next = compose("SELECT {} FROM {} AND {} <> '' AND {} > ", {column, source, column, column});
    return compose(R"sql(
        WITH RECURSIVE seen (value) AS (
            SELECT ({}'' ORDER BY 1 LIMIT 1)
            UNION ALL SELECT ({}seen.value ORDER BY 1 LIMIT 1) FROM seen WHERE seen.value IS NOT NULL)
        SELECT value FROM seen WHERE value IS NOT NULL)sql",
                   {next, next});
}

/// After the members have changed, and with them which runs any can run.
inline void touch_all_groups(transaction& store) {
    for (const char* state : {"held", "ready"}) {
        const std::string source = compose("nextfire_runs {index: nextfire_runs_in_group} WHERE state = '{}'", {state});
        for (const sql_table::row& row : store.query(select_distinct("group_name", source))) {
            store.touch_group(std::string{row[0].text});
        }
    }
}

inline void store_group_limit(transaction& store, const std::string& name, int limit) {
    if (limit == unlimited) {
        store.query("DELETE FROM nextfire_groups WHERE name = $1", {name});
    } else {
        store.query("INSERT INTO nextfire_groups VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET max_running = $2",
                    {name, limit});
    }
    // At once, so that rounds which begin after the call has returned claim no more than the limit.
    group_filler{store, {name}}.fill();
    store.touch_group(name);
}

}  // namespace nextfire::detail
