#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/store/run_row.hpp>

// A row of nextfire_history: a run that has ended, or a stretch of ticks that did not run.
namespace nextfire::detail {

inline constexpr std::array<std::string_view, 6> outcome_words{
    to_string(outcome::succeeded), to_string(outcome::failed),  to_string(outcome::timed_out),
    to_string(outcome::cancelled), to_string(outcome::skipped), to_string(outcome::missed)};

/// Whether a client may start the run again.
constexpr bool can_be_retried(outcome ended) {
    return ended == outcome::failed || ended == outcome::timed_out;
}

/// The column `details`. The last two are kept only if the run can be retried.
struct history_details {
    std::vector<std::string> earlier_errors{};
    std::string run_details{};
    std::string checkpoint{};

    static void fields(auto& self, auto& visit) {
        visit.at_end(self.earlier_errors, self.run_details, self.checkpoint);
    }
};

struct history_row {
    run_row run{};  ///< As it was when it ended.
    run_record record{};
};

inline constexpr std::string_view history_columns =
    "id, scheduled_at, last_scheduled_at, ticks, attempt, started_at, duration, priority, job, sequence, expires_at, "
    "outcome, kind, job_name, trigger_name, handler, group_name, key, error, output, details, payload";

/// The query whose rows `read_history` takes. `rest` follows the table's name.
inline std::string select_history(std::string_view rest) {
    return compose("SELECT {} FROM nextfire_history {}", {history_columns, rest});
}

/// Appends the values of `history_columns`. A job's record has a `sequence`, and a one-off's `expires_at`.
inline void add_history(sql_table& rows, const run_row& run, const run_record& record,
                        std::optional<std::int64_t> sequence, std::optional<instant> expires_at) {
    std::string details;
    if (can_be_retried(record.outcome)) {
        details = encode(history_details{record.earlier_errors, details_of(run), run.checkpoint});
    } else if (!record.earlier_errors.empty()) {
        details = encode(history_details{record.earlier_errors});
    }
    rows.add({run.tick.id,
              record.scheduled_at,
              record.last_scheduled_at,
              record.ticks,
              record.attempt,
              record.started_at,
              record.duration,
              run.priority,
              run.job,
              sequence,
              expires_at,
              sql_word{to_string(record.outcome)},
              word_for(run.tick.kind),
              run.job_name,
              record.trigger,
              run.handler,
              run.group,
              run.key,
              record.error,
              record.output,
              details,
              run.payload});
}

inline history_row read_history(const sql_table::row& row) {
    const std::string_view text = row[20].text;
    history_details details = capture([text] { return decode<history_details>(text); }).value_or({});
    const auto kind = read_word<tick_kind>(kind_words, row[12].text);
    const auto attempt = static_cast<int>(row[4].integer);
    history_row read{.run = {.tick = {.at = row[1].time(), .kind = kind, .id = {row[0].integer}, .attempts = attempt},
                             .ready_at = row[1].time(),
                             .priority = static_cast<int>(row[7].integer),
                             .job = row[8].integer_or_none(),
                             .job_name = std::string{row[13].text},
                             .handler = std::string{row[15].text},
                             .group = std::string{row[16].text},
                             .key = std::string{row[17].text},
                             .checkpoint = std::move(details.checkpoint),
                             .payload = std::string{row[21].text}},
                     .record = {.scheduled_at = row[1].time(),
                                .outcome = read_word<outcome>(outcome_words, row[11].text),
                                .trigger = std::string{row[14].text},
                                .manual = kind == tick_kind::manual,
                                .attempt = attempt,
                                .started_at = row[5].time(),
                                .duration = std::chrono::milliseconds{row[6].integer},
                                .error = std::string{row[18].text},
                                .last_scheduled_at = row[2].time(),
                                .ticks = static_cast<std::uint64_t>(row[3].integer),
                                .backfill = kind == tick_kind::backfill,
                                .output = std::string{row[19].text},
                                .earlier_errors = std::move(details.earlier_errors)}};
    read_details(details.run_details, read.run);
    read.run.tick.trigger_name = shared_name{read.record.trigger};
    return read;
}

/// The job's records, in the order they ended.
inline std::vector<run_record> history_of_job(transaction& store, std::int64_t job) {
    std::vector<run_record> records;
    for (const sql_table::row& row : store.query(select_history("WHERE job = $1 ORDER BY sequence"), {job})) {
        records.push_back(read_history(row).record);
    }
    return records;
}

}  // namespace nextfire::detail
