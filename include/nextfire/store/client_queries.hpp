#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/client_types.hpp>
#include <nextfire/store/database.hpp>
#include <nextfire/store/job_reports.hpp>
#include <nextfire/store/zone_rows.hpp>

// A client's pages of jobs and of runs.
namespace nextfire::detail {

inline result<void> check_page(int limit) {
    constexpr int largest_page = 10'000;
    if (limit < 1 || limit > largest_page) {
        return make_error("the limit is {}; write one from 1 to 10,000, and ask for the rest page by page", {limit});
    }
    return {};
}

/// The columns of a job's row, and after them its payload, its last outcome or '', and how many live members have it.
inline std::string select_job_infos(std::string_view rest) {
    return compose(
        R"sql(
        SELECT {}, payload,
               coalesce((SELECT outcome FROM nextfire_history WHERE job = nextfire_jobs.id
                         ORDER BY sequence DESC LIMIT 1), ''),
               (SELECT count(*) FROM nextfire_members WHERE lease_until > {} AND {})
        FROM nextfire_jobs {})sql",
        {job_columns, "{now}", is_listed("nextfire_jobs.handler", "nextfire_jobs.name", "nextfire_members.id"), rest});
}

/// `rest` follows the table's name. A store that `is_deserted` has no member, whatever its leases say.
inline std::vector<job_info> read_job_infos(transaction& store, std::string_view rest, sql_values values,
                                            bool is_deserted) {
    const sql_table rows = store.query(select_job_infos(rest), values);
    const bool has_members =
        !is_deserted && !store.query("SELECT id FROM nextfire_members WHERE lease_until > {now} LIMIT 1").empty();
    std::vector<job_info> infos;
    for (const job_snapshot& job : read_snapshots(store, rows, default_zone_of(store))) {
        const job_row& row = job.row;
        const auto added = [&](std::size_t column) { return rows.at(infos.size(), rows.columns() - 3 + column); };
        job_definition definition{.call = {row.handler, std::string{added(0).text}}, .options = row.options};
        definition.options.name = row.name;
        definition.options.enabled = !row.paused;
        for (const trigger_state& each : job.timing.triggers) {
            const instant since = each.details->since;
            definition.triggers.push_back({std::string{each.name()}, each.when, each.enabled,
                                           since == long_ago ? std::nullopt : std::optional{since}});
        }
        infos.push_back(
            {row.name, std::move(definition),
             status_of(job.view(id_of_row(row.id), true), row.progress.counts, job.held, has_members),
             added(1).text.empty() ? std::nullopt : std::optional{read_word<outcome>(outcome_words, added(1).text)},
             has_members && added(2).integer > 0});
    }
    return infos;
}

inline std::vector<job_info> list_jobs(transaction& store, const job_query& query, bool is_deserted) {
    // The names with a prefix are a range of bytes, so no character in it means anything special.
    std::string end = query.prefix;
    while (!end.empty() && end.back() == '\xff') {
        end.pop_back();
    }
    if (!end.empty()) {
        end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
    }
    const std::string first = (std::max)(query.prefix, query.after.empty() ? std::string{} : query.after + '\0');
    return read_job_infos(store,
                          compose("WHERE name >= $1 {} ORDER BY name LIMIT $3", {end.empty() ? "" : "AND name < $2"}),
                          {first, end, query.limit}, is_deserted);
}

inline run_info info_of(run_row run) {
    return {.id = run.tick.id,
            .state = run.member ? run_state::running : run_state::waiting,
            .job = std::move(run.job_name),
            .trigger = std::string{run.tick.trigger_name.view()},
            .handler = std::move(run.handler),
            .payload = std::move(run.payload),
            .key = std::move(run.key),
            .group = std::move(run.group),
            .priority = run.priority,
            .manual = run.tick.kind == tick_kind::manual,
            .backfill = run.tick.kind == tick_kind::backfill,
            .scheduled_at = run.tick.at,
            .last_scheduled_at = run.tick.at,
            .ready_at = run.member ? std::nullopt : std::optional{run.ready_at},
            .attempt = run.tick.attempts,
            .started_at = run.tick.attempts > 0 ? run.started_at : std::nullopt,
            .member = run.member,
            .earlier_errors = std::move(run.failures.errors)};
}

inline run_info info_of(history_row ended) {
    run_record& record = ended.record;
    ended.run.started_at = record.started_at;
    run_info info = info_of(std::move(ended.run));
    info.state = run_state::ended;
    info.outcome = record.outcome;
    info.last_scheduled_at = record.last_scheduled_at;
    info.ticks = record.ticks;
    info.ready_at.reset();
    info.duration = record.duration;
    info.error = std::move(record.error);
    info.output = std::move(record.output);
    info.earlier_errors = std::move(record.earlier_errors);
    return info;
}

/// What follows the table's name in `list_runs`. Only the conditions that are named appear, so that an index can serve.
inline std::string conditions_of(const run_query& query, bool in_history) {
    std::string text = "WHERE id < $1";
    text += query.job.empty() ? "" : " AND job = $2";
    text += query.group.empty() ? "" : " AND group_name = $3 AND group_name <> ''";
    text += query.from ? " AND scheduled_at >= $4" : "";
    text += query.to ? " AND scheduled_at <= $5" : "";
    text += query.outcome ? " AND outcome = $6" : "";
    text += query.outcome && query.outcome != outcome::succeeded ? " AND outcome <> 'succeeded'" : "";
    const bool is_running = !in_history && query.state == run_state::running;
    text += is_running ? " AND state = 'ready' AND member IS NOT NULL" : "";
    text += !in_history && query.state == run_state::waiting ? " AND member IS NULL" : "";
    // A sum keeps the planner from walking the whole table in order of id, for the sake of a few rows.
    return text + (is_running || !query.job.empty() ? " ORDER BY id + 0" : " ORDER BY id") + " DESC LIMIT $7";
}

inline std::vector<run_info> list_runs(transaction& store, const run_query& query) {
    const std::int64_t job = query.job.empty() ? 0 : database::require_job(store, query.job);
    const sql_values values{query.before.value_or(run_id{INT64_MAX}),
                            job,
                            query.group,
                            query.from ? instant{*query.from} : instant{},
                            query.to ? instant{*query.to} : instant{},
                            sql_word{to_string(query.outcome.value_or(outcome::failed))},
                            query.limit};
    std::map<run_id, run_info, std::greater<>> newest;
    const auto add_unfinished = [&] {
        for (const sql_table::row& row : store.query(select_runs(conditions_of(query, false)), values)) {
            newest.insert_or_assign(run_id{row[0].integer}, info_of(read_run(row)));
        }
    };
    const bool wants_unfinished = !query.outcome && query.state != run_state::ended;
    if (wants_unfinished) {
        add_unfinished();
    }
    if (query.state.value_or(run_state::ended) == run_state::ended) {
        for (const sql_table::row& row : store.query(select_history(conditions_of(query, true)), values)) {
            newest.insert_or_assign(run_id{row[0].integer}, info_of(read_history(row)));
        }
        // Both before and after the history, so that a run that ends or is retried meanwhile is not lost to both.
        if (wants_unfinished) {
            add_unfinished();
        }
    }
    std::vector<run_info> page;
    for (auto next = newest.begin(); next != newest.end() && std::ssize(page) < query.limit; ++next) {
        page.push_back(std::move(next->second));
    }
    return page;
}

}  // namespace nextfire::detail
