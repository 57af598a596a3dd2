#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/event.hpp>
#include <nextfire/store/backend.hpp>
#include <nextfire/store/schema.hpp>

namespace nextfire::detail {

/// What a commit tells the members, as bits: which of their steps may have something new to do.
namespace news {
inline constexpr unsigned due = 1U << 0U;       ///< A job's due time, or a run's, is new.
inline constexpr unsigned groups = 1U << 1U;    ///< A group has room, or runs that wait for it.
inline constexpr unsigned ready = 1U << 2U;     ///< A run can be claimed.
inline constexpr unsigned suspects = 1U << 3U;  ///< A run that was in a crash can be.
inline constexpr unsigned stops = 1U << 4U;     ///< A claimed run has been asked to stop.
inline constexpr unsigned chores = 1U << 5U;    ///< A member has come or gone, or it is time to look around.
inline constexpr unsigned all = (1U << 6U) - 1;
}  // namespace news

/// What is asked of a run that a member has claimed.
enum class stop_request : std::uint8_t {
    withdraw = 1,  ///< It is cancelled unless it has started.
    cancel = 2,    ///< If it has started, it is asked to stop.
};

/// What a transaction leaves for the member that made it, once it has committed.
struct commit_effects {
    unsigned news = 0;
    std::vector<event> events{};
    std::vector<std::pair<run_id, stop_request>> stops{};
};

/// The row of nextfire_store, and the database's view of the time, as a transaction began.
struct store_facts {
    std::optional<instant> database_time{};  ///< None unless the store is shared.
    std::optional<instant> latest_time{};    ///< About the latest that any member has seen.
    std::int64_t departures = 0;             ///< How many members have gone.
    bool has_lease = false;                  ///< Whether the transaction's member has a live one.
};

/// A transaction on a store of this release's schema, and all that is to follow from it.
class transaction {
public:
    /// The caller checks or makes the tables.
    explicit transaction(std::unique_ptr<sql_transaction> begun) : sql_{std::move(begun)} {}

    /// Throws if a newer release has changed the tables since they were opened.
    transaction(std::unique_ptr<sql_transaction> begun, std::int64_t member) : sql_{std::move(begun)} {
        const sql_table rows = member == 0
                                   ? query("SELECT schema_version, {clock}, clock, departures, 0 FROM nextfire_store")
                                   : query(R"sql(
            SELECT schema_version, {clock}, clock, departures,
                   (SELECT count(*) FROM nextfire_members WHERE id = $1 AND lease_until > {now})
            FROM nextfire_store)sql",
                                           {member});
        if (rows.size() != 1) {
            throw store_error{"the table nextfire_store has lost its row; restore the database from a backup"};
        }
        if (rows[0][0].integer != schema_version) {
            throw store_error{compose("the store now has schema version {}; upgrade nextfire", {rows[0][0].integer})};
        }
        facts_ = {rows[0][1].time_or_none(), rows[0][2].time_or_none(), rows[0][3].integer, rows[0][4].integer != 0};
    }

    [[nodiscard]] const store_facts& facts() const { return facts_; }

    /// Nobody acts on a time that their own clock, which reads `own`, or the database's has yet to reach.
    [[nodiscard]] instant agreed_time(instant own) const { return (std::min)(own, facts_.database_time.value_or(own)); }

    sql_table query(std::string_view statement, sql_values values = {}) { return sql_->query(statement, values); }

    /// These four are those of `sql_transaction`, and do nothing if there are no rows.
    sql_table query_each(std::string_view select, const sql_table& given) {
        return given.empty() ? sql_table{} : sql_->query_each(select, given);
    }
    void change_each(std::string_view statement, const sql_table& given) {
        if (!given.empty()) {
            sql_->change_each(statement, given);
        }
    }
    std::vector<bool> try_each(std::string_view statement, const sql_table& given) {
        return given.empty() ? std::vector<bool>{} : sql_->try_each(statement, given);
    }
    void insert(std::string_view target, const sql_table& rows) {
        if (!rows.empty()) {
            sql_->insert(target, rows);
        }
    }

    void execute(std::string_view script) { sql_->execute(script); }

    std::int64_t schema_version_found() { return sql_->schema_version(); }

    /// Says that about `count` ids are going to be wanted, so that they take one statement.
    void expect_ids(std::size_t count) { next_batch_ = (std::max)(count, std::size_t{1}); }

    /// For a job, a run or any other row.
    std::int64_t new_id() {
        if (ids_used_ == ids_.size()) {
            ids_ = sql_->new_ids(next_batch_);
            ids_used_ = 0;
            next_batch_ = (std::min)(8 * next_batch_, std::size_t{4096});
        }
        return ids_[ids_used_++];
    }

    /// The group may now have room for a run that waits, or too many that are ready.
    void touch_group(const std::string& name) {
        if (!name.empty()) {
            touched_groups_.insert(name);
        }
    }

    /// The caller sees to these groups itself.
    std::set<std::string> take_touched_groups() { return std::exchange(touched_groups_, {}); }

    void tell(unsigned bits) { after_.news |= bits; }
    void ask_to_stop(run_id id, stop_request request) {
        after_.stops.emplace_back(id, request);
        tell(news::stops);
    }

    /// By default, only the events that are problems are kept.
    void keep_all_events() { keeps_all_events_ = true; }
    [[nodiscard]] bool wants_event(const run_record& about) const { return keeps_all_events_ || is_problem(about); }
    void post(event happened) { after_.events.push_back(std::move(happened)); }

    /// The news so far, which the caller now deals with or tells again.
    unsigned take_news() { return std::exchange(after_.news, 0); }

    /// Groups that were touched and not seen to are left in a table, for whichever member comes next. Rows are only
    /// ever added to it, so a caller's long transaction holds no group up.
    commit_effects commit() {
        sql_table changes;
        expect_ids(touched_groups_.size());
        for (const std::string& name : touched_groups_) {
            changes.add({new_id(), name});
            tell(news::groups);
        }
        insert("nextfire_group_changes (id, name)", changes);
        sql_->commit(after_.news);
        sql_.reset();
        return std::move(after_);
    }

private:
    std::unique_ptr<sql_transaction> sql_;
    store_facts facts_;
    std::vector<std::int64_t> ids_;
    std::size_t ids_used_ = 0;
    std::size_t next_batch_ = 1;
    std::set<std::string> touched_groups_;
    commit_effects after_;
    bool keeps_all_events_ = false;
};

/// Returns `work()`, which makes a whole transaction. If only another transaction was in its way, it is tried again.
template <class Work>
auto retrying_conflicts(Work work) {
    constexpr int most_tries = 10;
    for (int tries = 1;; ++tries) {
        try {
            return work();
        } catch (const store_error& failure) {
            if (!failure.is_conflict() || tries == most_tries) {
                throw;
            }
        }
    }
}

/// A table of one column.
template <class Values>
sql_table column_of(const Values& values) {
    sql_table table;
    for (const auto& value : values) {
        table.add({value});
    }
    return table;
}

}  // namespace nextfire::detail
