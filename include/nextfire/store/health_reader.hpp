#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/chores.hpp>
#include <nextfire/store/client_types.hpp>
#include <nextfire/store/job_reports.hpp>

namespace nextfire::detail {

/// Puts a `store_health` together.
class health_reader {
public:
    health_reader(transaction& store, instant now) : store_{&store}, now_{now} {}

    /// In a store that `is_deserted`, any lease is that of a scheduler that was killed.
    store_health read(bool is_deserted) {
        if (!is_deserted) {
            read_members();
        }
        count_ready();
        for (const char* rest :
             {"nextfire_runs WHERE state = 'suspect'", "nextfire_runs WHERE state = 'held' AND group_name <> ''",
              "nextfire_runs WHERE job IS NOT NULL AND state = 'line'",
              "nextfire_runs WHERE state = 'scheduled' AND ready_at <= $1"}) {
            health_.waiting += count("ready_at", rest, now_);
        }
        // Backfill is long overdue on purpose, so it says nothing about the oldest wait.
        health_.waiting += count("$1", "nextfire_runs WHERE job IS NOT NULL AND state = 'backfill'", now_);
        count_overdue();
        health_.unhandled.assign(unhandled_.begin(), unhandled_.end());
        return std::move(health_);
    }

private:
    /// How many rows `rest` finds. The earliest `time` among them counts towards the oldest wait.
    std::uint64_t count(std::string_view time, std::string_view rest, instant bound, std::string_view handler = {}) {
        const sql_table found =
            store_->query(compose("SELECT count(*), min({}) FROM {}", {time, rest}), {bound, handler});
        note_wait(found[0][1]);
        return static_cast<std::uint64_t>(found[0][0].integer);
    }

    void note_wait(const sql_value& since) {
        health_.oldest_wait = (std::max)(health_.oldest_wait, now_ - since.time_or_none().value_or(now_));
    }

    void read_members() {
        for (const sql_table::row& row : store_->query(
                 "SELECT id, host, process, leaving FROM nextfire_members WHERE lease_until > {now} ORDER BY id")) {
            health_.members.push_back({row[0].integer, std::string{row[1].text}, row[2].integer, row[3].integer != 0});
        }
        for (const sql_table::row& row :
             store_->query("SELECT member, handler FROM nextfire_listings WHERE handler > '' ORDER BY handler")) {
            if (member_info* member = find_member(row[0].integer)) {
                handled_.insert(member->handlers.emplace_back(row[1].text));
            }
        }
    }

    member_info* find_member(std::int64_t id) {
        const auto found = std::find_if(health_.members.begin(), health_.members.end(),
                                        [id](const member_info& each) { return each.id == id; });
        return found == health_.members.end() ? nullptr : &*found;
    }

    void note_handler(std::string_view name) {
        if (!name.empty() && !handled_.contains(std::string{name})) {
            unhandled_.emplace(name);
        }
    }

    void count_ready() {
        for (const sql_table::row& row : store_->query(R"sql(
                SELECT member, handler, count(*), min(CASE WHEN kind <> 'backfill' THEN ready_at END)
                FROM nextfire_runs WHERE state = 'ready' GROUP BY member, handler)sql")) {
            const auto runs = static_cast<std::uint64_t>(row[2].integer);
            if (member_info* member = find_member(row[0].integer)) {
                member->running += runs;
                health_.running += runs;
            } else {
                health_.waiting += runs;
                note_wait(row[3]);
                note_handler(row[1].text);
            }
        }
        for (const sql_table::row& row :
             store_->query("SELECT DISTINCT handler FROM nextfire_runs WHERE state = 'held' AND group_name <> ''")) {
            note_handler(row[0].text);
        }
        for (const sql_table::row& row : store_->query(
                 "SELECT DISTINCT handler FROM nextfire_runs WHERE state = 'scheduled' AND ready_at <= $1", {now_})) {
            note_handler(row[0].text);
        }
    }

    void count_overdue() {
        const instant late = now_ - std::chrono::seconds{5};
        health_.overdue += count("ready_at", "nextfire_runs WHERE state = 'scheduled' AND ready_at <= $1", late);
        const std::string of_handler = "nextfire_jobs WHERE handler = $2 AND due <= $1";
        for (const sql_table::row& row : handlers_of_jobs(*store_)) {
            note_handler(row[0].text);
            health_.overdue += count("due", of_handler, late, row[0].text);
        }
        // While there are members, a job in code that none of them lists is not meant to run.
        health_.overdue += count("due", of_handler + (health_.members.empty() ? "" : " AND " + has_a_member()), late);
    }

    transaction* store_;
    instant now_;
    store_health health_;
    std::set<std::string> handled_;
    std::set<std::string> unhandled_;
};

}  // namespace nextfire::detail
