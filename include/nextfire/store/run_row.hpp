#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/capture.hpp>
#include <nextfire/store/client_types.hpp>
#include <nextfire/store/documents.hpp>
#include <nextfire/store/transaction.hpp>

// A row of nextfire_runs: a tick or a one-off that has not ended.
namespace nextfire::detail {

/// Where a run waits. One of a job holds a slot in every state but the first two.
enum class queue_state : std::uint8_t {
    line,       ///< For a slot of its job.
    backfill,   ///< For a slot that no live tick wants.
    scheduled,  ///< For its time, or that of its retry.
    held,       ///< For room in its group.
    ready,      ///< For a member. It stays here while it runs, and counts towards its group's limit.
    suspect,    ///< As `ready`, but it was in a crash.
};

inline constexpr std::array<std::string_view, 6> state_words{"line", "backfill", "scheduled",
                                                             "held", "ready",    "suspect"};
inline constexpr std::array<std::string_view, 4> kind_words{"tick", "manual", "backfill", "one-off"};

inline sql_word word_for(queue_state state) {
    return {state_words.at(static_cast<std::size_t>(state))};
}

inline sql_word word_for(tick_kind kind) {
    return {kind_words.at(static_cast<std::size_t>(kind))};
}

/// The enumerator whose word among `words` is `word`.
template <class Enum, std::size_t Count>
Enum read_word(const std::array<std::string_view, Count>& words, std::string_view word) {
    const auto* found = std::find(words.begin(), words.end(), word);
    if (found == words.end()) {
        throw store_error{compose("a row of the store has the unknown value {}; delete that row", {quote{word}})};
    }
    return static_cast<Enum>(found - words.begin());
}

/// What a job has in its options, a one-off has here.
struct one_off_rules {
    retry_policy retry{};
    std::optional<timespan> timeout{};
    std::optional<timespan> deadline{};
    timespan keep = enqueue_options{}.keep;

    [[nodiscard]] job_options as_options() const { return {.deadline = deadline, .timeout = timeout, .retry = retry}; }

    static void fields(auto& self, auto& visit) { visit(self.retry, self.timeout, self.deadline, self.keep); }
    friend bool operator==(const one_off_rules&, const one_off_rules&) = default;
};

/// Whether a row in memory has yet to be written.
enum class row_status : std::uint8_t { stored, changed, fresh };

struct run_row {
    detail::tick tick{};  ///< Its zone is not stored as such: see `zone_name`.
    queue_state state = queue_state::ready;
    row_status status = row_status::fresh;
    instant ready_at{};
    int priority = 0;
    std::optional<std::int64_t> job{};
    std::optional<std::int64_t> member{};  ///< That has claimed it.
    std::optional<instant> started_at{};   ///< When it was last claimed.
    std::optional<stop_request> stop{};
    int crashes = 0;
    std::size_t crowd = 0;  ///< How many runs were in its last crash.
    std::string job_name{};
    std::string handler{};  ///< Empty for a job in code.
    std::string group{};
    std::string key{};
    std::string zone_name{};  ///< Empty for the default zone of the member that runs it.
    failure_log failures{};
    one_off_rules rules{};
    std::string checkpoint{};
    std::string payload{};  ///< Of a one-off. A job's is read from the job.

    [[nodiscard]] start_order order() const { return {priority, ready_at, tick.id.value}; }

    [[nodiscard]] bool counts_towards_group() const {
        return state == queue_state::ready || state == queue_state::suspect;
    }

    /// Puts it where it waits for nothing but its group and a member.
    void make_ready() { state = group.empty() ? queue_state::ready : queue_state::held; }

    /// Suspects are tried by when they started, but that column must stay out of the indexes.
    void make_suspect() {
        state = queue_state::suspect;
        ready_at = started_at.value_or(ready_at);
    }

    /// A new checkpoint is progress, which clears the run of the crashes that it has been in.
    void set_checkpoint(std::string_view text) {
        crashes = checkpoint == text ? crashes : 0;
        checkpoint = text;
    }

    void mark_changed() { status = status == row_status::fresh ? status : row_status::changed; }
};

/// The column `details`: what no statement looks at.
struct run_details {
    std::uint64_t iteration = 0;
    std::uint32_t trigger_key = 0;
    std::string trigger_name{};
    std::string zone_name{};
    bool backlog = false;
    bool insists = false;
    int failures = 0;
    std::size_t crowd = 0;
    failure_log log{};
    std::optional<one_off_rules> rules{};

    static void fields(auto& self, auto& visit) {
        visit.at_end(self.iteration, self.trigger_key, self.trigger_name, self.zone_name, self.backlog, self.insists);
        visit.at_end(self.failures, self.crowd, self.log, self.rules);
    }
};

inline std::string details_of(const run_row& run) {
    const tick& own = run.tick;
    const bool has_rules = run.rules != one_off_rules{};
    if (!run.job && !has_rules && own.failures == 0 && run.crowd == 0) {
        return {};  // As most one-offs are.
    }
    return encode(run_details{own.iteration, own.trigger_key, std::string{own.trigger_name.view()}, run.zone_name,
                              own.backlog, own.insists, own.failures, run.crowd, run.failures,
                              has_rules ? std::optional{run.rules} : std::nullopt});
}

/// A run whose details are damaged goes on with the defaults: that is better than never to run it.
inline void read_details(std::string_view text, run_row& run) {
    if (text.empty()) {
        return;
    }
    run_details details = capture([text] { return decode<run_details>(text); }).value_or({});
    run.tick.iteration = details.iteration;
    run.tick.trigger_key = details.trigger_key;
    run.tick.trigger_name = shared_name{details.trigger_name};
    run.tick.backlog = details.backlog;
    run.tick.insists = details.insists;
    run.tick.failures = details.failures;
    run.zone_name = std::move(details.zone_name);
    run.crowd = details.crowd;
    run.failures = std::move(details.log);
    run.rules = details.rules.value_or(one_off_rules{});
}

inline constexpr std::string_view run_columns =
    "id, scheduled_at, ready_at, priority, attempt, job, member, started_at, stop, crashes, state, kind, job_name, "
    "handler, group_name, key, details, checkpoint, payload";

/// The query whose rows `read_run` takes. `rest` follows the table's name.
inline std::string select_runs(std::string_view rest) {
    return compose("SELECT {} FROM nextfire_runs {}", {run_columns, rest});
}

inline std::optional<stop_request> read_stop(const sql_value& value) {
    return value.integer == 0 ? std::nullopt : std::optional{static_cast<stop_request>(value.integer)};
}

inline run_row read_run(const sql_table::row& row) {
    run_row run{.tick = {.at = row[1].time(),
                         .kind = read_word<tick_kind>(kind_words, row[11].text),
                         .id = {row[0].integer},
                         .attempts = static_cast<int>(row[4].integer)},
                .state = read_word<queue_state>(state_words, row[10].text),
                .status = row_status::stored,
                .ready_at = row[2].time(),
                .priority = static_cast<int>(row[3].integer),
                .job = row[5].integer_or_none(),
                .member = row[6].integer_or_none(),
                .started_at = row[7].time_or_none(),
                .stop = read_stop(row[8]),
                .crashes = static_cast<int>(row[9].integer),
                .job_name = std::string{row[12].text},
                .handler = std::string{row[13].text},
                .group = std::string{row[14].text},
                .key = std::string{row[15].text},
                .checkpoint = std::string{row[17].text},
                .payload = std::string{row[18].text}};
    read_details(row[16].text, run);
    return run;
}

inline std::vector<run_row> read_runs(const sql_table& rows) {
    std::vector<run_row> runs;
    runs.reserve(rows.size());
    for (const sql_table::row& row : rows) {
        runs.push_back(read_run(row));
    }
    return runs;
}

inline sql_value stop_value(const run_row& run) {
    return run.stop ? sql_value{static_cast<int>(*run.stop)} : sql_value{};
}

inline sql_value crashes_value(const run_row& run) {
    return run.crashes > 0 ? sql_value{run.crashes} : sql_value{};
}

/// Appends the values of `run_columns`.
inline void add_run(sql_table& rows, const run_row& run) {
    rows.add({run.tick.id, run.tick.at, run.ready_at, run.priority, run.tick.attempts, run.job, run.member,
              run.started_at, stop_value(run), crashes_value(run), word_for(run.state), word_for(run.tick.kind),
              run.job_name, run.handler, run.group, run.key, details_of(run), run.checkpoint, run.payload});
}

/// The condition that a member has the code for the job or run whose columns are named. `member` is a parameter, such
/// as "$2", or empty for any member. It is no EXISTS, since PostgreSQL may answer that by reading every listing.
inline std::string is_listed(std::string_view handler, std::string_view job_name, std::string_view member) {
    return compose(
        "((SELECT 1 FROM nextfire_listings AS listing WHERE listing.handler = {} "
        "AND listing.job_name = CASE WHEN {} = '' THEN {} ELSE '' END{}{} LIMIT 1) IS NOT NULL)",
        {handler, handler, job_name, member.empty() ? "" : " AND listing.member = ", member});
}

/// The same, for a row of nextfire_runs.
inline std::string is_run_listed(std::string_view member = {}) {
    return is_listed("nextfire_runs.handler", "nextfire_runs.job_name", member);
}

}  // namespace nextfire::detail
