#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/store/planner.hpp>
#include <nextfire/store/version_1.hpp>

namespace nextfire::detail {

/// Turns one job of version 1 into its rows.
class job_migration {
public:
    /// `row` has the job's name, handler, definition and progress. Throws `nextfire::exception` if they are damaged.
    job_migration(const sql_table::row& row, change_set& changes)
        : changes_{&changes},
          defined_{decode<version_1::definition>(row[3].text)},
          so_far_{row[4].text.empty() ? version_1::progress{} : decode<version_1::progress>(row[4].text)},
          job_{.name = std::string{row[1].text},
               .handler = std::string{row[2].text},
               .paused = !defined_.enabled.on,
               .options = defined_.options} {
        const auto unless_endless = [](timespan span) {
            return span == (timespan::max)() ? std::nullopt : std::optional{span};
        };
        job_.options.deadline = unless_endless(defined_.deadline);
        job_.options.timeout = unless_endless(defined_.timeout);
        document_reader::require(check_options(job_.options).has_value());
        for (const version_1::pending_ticks& each : so_far_.pending) {
            document_reader::require(each.followers >= 0 && std::cmp_less_equal(each.followers, so_far_.admitted));
        }
    }

    /// `records` are the job's, oldest first.
    void write(std::int64_t id, const std::vector<run_record>& records) {
        job_.id = id;
        job_.progress.counts = so_far_.counts;
        job_.progress.load = {.iterations = so_far_.iterations, .admitted = so_far_.admitted};
        job_.progress.records = std::ssize(records);
        // The options of a job in code were not stored. Until its next add, it keeps all the records that it has.
        if (job_.handler.empty()) {
            job_.options.history = (std::max)(job_.options.history, static_cast<int>(records.size()));
        }
        add_triggers();
        locked_runs runs{job_, *changes_};
        add_unfinished(runs);
        runs.save();
        changes_->insert_job(job_, defined_.payload);
    }

private:
    void add_triggers() {
        std::vector<std::string_view> names;
        names.reserve(so_far_.triggers.size());
        for (const version_1::trigger_progress& each : so_far_.triggers) {
            names.emplace_back(each.name);
        }
        std::vector<trigger> wanted;
        wanted.reserve(defined_.triggers.size());
        for (const version_1::trigger_definition& each : defined_.triggers) {
            wanted.push_back({.name = each.name});
        }
        const std::vector<std::optional<std::size_t>> pairs = pair_triggers(names, wanted);
        job_.triggers.job_listed_on = defined_.enabled.listed_on;
        for (std::size_t index = 0; index < wanted.size(); ++index) {
            const version_1::trigger_definition& each = defined_.triggers[index];
            job_.triggers.all.push_back(
                {static_cast<std::uint32_t>(index), each.name, each.text, each.enabled.on, each.enabled.listed_on});
            job_.progress.cursors.push_back(
                cursor_for(each, pairs[index] ? &so_far_.triggers[*pairs[index]] : nullptr));
        }
        aim_triggers();
    }

    [[nodiscard]] trigger_cursor cursor_for(const version_1::trigger_definition& defined,
                                            const version_1::trigger_progress* reached) const {
        trigger_cursor cursor{.settled = defined.aimed_from, .origin = defined.origin};
        if (reached) {
            cursor.settled = reached->aimed_from == defined.aimed_from ? reached->cursor
                                                                       : (std::max)(defined.aimed_from, reached->last);
            cursor.last = reached->last == long_ago ? std::nullopt : std::optional{reached->last};
            cursor.last_offset = reached->last_offset;
        }
        if (cursor.settled > changes_->at().now && cursor.settled == defined.aimed_from) {
            cursor.since = saturating_add(cursor.settled, one_ms);
        }
        return cursor;
    }

    /// In UTC, for want of the scheduler's zone. A member that has another works the times out again.
    void aim_triggers() {
        for (const trigger_cursor& cursor : job_.progress.cursors) {
            job_.progress.aimed_at = (std::max)(job_.progress.aimed_at, cursor.since ? instant{} : cursor.settled);
        }
        const result<job_timing> timing = capture([this] { return restore_timing(job_, zone{}); });
        job_.due = timing ? next_planned(job_, *timing) : instant{};
        for (const trigger_state& each : timing ? timing->triggers : std::vector<trigger_state>{}) {
            changes_->note_zones_of(each.when);
        }
    }

    [[nodiscard]] tick tick_for(const version_1::pending_ticks& pending) const {
        const auto& all = job_.triggers.all;
        const auto own = std::find_if(all.begin(), all.end(),
                                      [&](const stored_trigger& each) { return each.name == pending.trigger_name; });
        const std::optional<zone> place =
            own == all.end() ? std::nullopt : read_schedule(own->text).value_or({}).own_zone();
        return {.at = pending.at,
                .kind = pending.manual ? tick_kind::manual : tick_kind::scheduled,
                .backlog = pending.backlog,
                .insists = true,
                .trigger_key = static_cast<std::uint32_t>(own - all.begin()),
                .trigger_name = shared_name{pending.trigger_name},
                .zone = place.value_or(zone{}),
                .iteration = pending.iteration,
                .attempts = pending.attempts,
                .failures = pending.failures};
    }

    /// A tick that had a slot keeps it, and the others stand in line.
    void add_unfinished(locked_runs& runs) {
        for (const version_1::pending_ticks& pending : so_far_.pending) {
            tick next = tick_for(pending);
            for (std::int64_t count = 0; count <= pending.followers;
                 ++count, next.at = saturating_add(next.at, pending.step)) {
                run_row run = runs.new_run(next);
                run.crashes = pending.crashes + (pending.in_attempt ? 1 : 0);
                run.tick.iteration == 0 ? runs.join_line(std::move(run))
                                        : runs.restore_holder(std::move(run), pending.in_attempt);
            }
        }
        for (std::uint64_t count = so_far_.manual_runs; count < defined_.manual_runs; ++count) {
            runs.join_line(runs.new_run({.at = defined_.last_manual_run, .kind = tick_kind::manual, .insists = true}));
        }
        runs.cancel([this](const tick& each) { return is_switched_off(each, job_.paused, job_.triggers.all); },
                    stop_request::withdraw);
        runs.fill_slots();
    }

    change_set* changes_;
    version_1::definition defined_;
    version_1::progress so_far_;
    job_row job_;
};

/// Moves a store of version 1 to this release's tables, within one transaction.
class migration {
public:
    migration(transaction& store, bool is_shared) : store_{&store}, is_shared_{is_shared} {}

    void run() {
        store_->execute("{before_move}");
        require_no_member();
        std::vector<std::string_view> tables{"store", "jobs", "progress", "history", "facts"};
        if (is_shared_) {
            tables.emplace_back("members");
        }
        for (const std::string_view table : tables) {
            store_->execute(compose("ALTER TABLE nextfire_{} RENAME TO nextfire_{}_v1", {table, table}));
        }
        store_->execute(create_tables);
        number_records();
        for (std::int64_t after = 0; (after = move_jobs(after)) != 0;) {
        }
        move_facts();
        store_->execute("{after_move}");
        for (const std::string_view table : tables) {
            store_->execute(compose("DROP TABLE nextfire_{}_v1", {table}));
        }
    }

private:
    /// Where the store is not shared, the lock on its file has shown that already.
    void require_no_member() {
        const std::size_t live =
            is_shared_ ? store_->query("SELECT id FROM nextfire_members WHERE lease_until > {now}").size() : 0;
        if (live > 0) {
            raise(
                "the store has schema version 1, and cannot be migrated while {} of nextfire 0.1 holds a lease on it; "
                "stop every such member, or wait until the leases of those that have died run out",
                {live == 1 ? std::string{"a member"} : compose("each of {} members", {live})});
        }
    }

    /// Ids rise with time across all jobs, so that the newest records by id are still the latest.
    void number_records() {
        for (const sql_table::row& row : store_->query("SELECT job FROM nextfire_history_v1 ORDER BY scheduled_at")) {
            record_ids_[row[0].integer].push_back({store_->new_id()});
        }
    }

    /// In order of revision, which their new ids keep. Gives the last revision that it has moved; 0 if none was left.
    std::int64_t move_jobs(std::int64_t after) {
        const sql_table jobs = store_->query(R"sql(
            SELECT id, name, handler, definition, coalesce(progress, 'missing'), revision
            FROM nextfire_jobs_v1 LEFT JOIN nextfire_progress_v1 USING (id)
            WHERE revision > $1 AND length(definition) > 0 ORDER BY revision LIMIT $2)sql",
                                             {after, batch_size});
        std::map<std::int64_t, std::vector<run_record>> records = records_of(jobs);
        change_set changes{*store_, {.now = nextfire::now()}};
        store_->expect_ids(2 * jobs.size());
        for (const sql_table::row& row : jobs) {
            move_job(row, records[row[0].integer], changes);
        }
        changes.write();
        return jobs.empty() ? 0 : jobs[jobs.size() - 1][5].integer;
    }

    void move_job(const sql_table::row& row, const std::vector<run_record>& records, change_set& changes) {
        const std::int64_t id = store_->new_id();
        run_row ended;
        ended.job = id;
        ended.job_name = row[1].text;
        ended.handler = row[2].text;
        std::int64_t sequence = 0;
        for (const run_record& record : records) {
            ended.tick = {.kind = record.manual ? tick_kind::manual : tick_kind::scheduled,
                          .id = record_ids_[row[0].integer].at(static_cast<std::size_t>(sequence))};
            changes.add_record(ended, record, ++sequence);
        }
        if (result<job_migration> job = capture([&] { return job_migration{row, changes}; })) {
            job->write(id, records);
        } else {
            // Its documents are kept as they were, and it is reported as it was.
            store_->query(
                "INSERT INTO nextfire_jobs VALUES ($1, 0, 0, 0, $1, NULL, NULL, $2, $3, $5, 'damaged', $4, '')",
                {id, row[1], row[2], row[3], row[4]});
        }
    }

    std::map<std::int64_t, std::vector<run_record>> records_of(const sql_table& jobs) {
        sql_table ids;
        for (const sql_table::row& row : jobs) {
            ids.add({row[0]});
        }
        std::map<std::int64_t, std::vector<run_record>> records;
        for (const sql_table::row& row : store_->query_each(R"sql(
                SELECT job, scheduled_at, outcome, trigger_name, CASE WHEN manual THEN 1 ELSE 0 END, attempt,
                       started_at, duration, error, last_scheduled_at, ticks
                FROM nextfire_history_v1 WHERE job = $1 ORDER BY sequence)sql",
                                                            ids)) {
            records[row[0].integer].push_back({.scheduled_at = row[1].time(),
                                               .outcome = read_word<outcome>(outcome_words, row[2].text),
                                               .trigger = std::string{row[3].text},
                                               .manual = row[4].integer != 0,
                                               .attempt = static_cast<int>(row[5].integer),
                                               .started_at = row[6].time(),
                                               .duration = std::chrono::milliseconds{row[7].integer},
                                               .error = std::string{row[8].text},
                                               .last_scheduled_at = row[9].time(),
                                               .ticks = static_cast<std::uint64_t>(row[10].integer)});
        }
        return records;
    }

    void move_facts() {
        sql_table facts;
        for (const sql_table::row& row : store_->query("SELECT key, value FROM nextfire_facts_v1")) {
            facts.add({store_->new_id(), row[0], row[1]});
        }
        store_->insert("nextfire_facts (id, key, value)", facts);
    }

    transaction* store_;
    bool is_shared_;
    std::map<std::int64_t, std::vector<run_id>> record_ids_;  ///< By the job's id in version 1.
};

}  // namespace nextfire::detail
