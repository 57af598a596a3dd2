#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/capture.hpp>
#include <nextfire/runtime/job_id.hpp>
#include <nextfire/runtime/policy/edit.hpp>
#include <nextfire/runtime/policy/limits.hpp>
#include <nextfire/store/documents.hpp>
#include <nextfire/store/transaction.hpp>

// A row of nextfire_jobs, and the way from it to the values that `policy/` works on, and back.
namespace nextfire::detail {

/// What users set of a trigger.
struct stored_trigger {
    std::uint32_t key = 0;
    std::string name{};
    std::string text{};  ///< `schedule::to_string()`.
    bool enabled = true;
    bool listed_on = true;  ///< Its switch as `add` last gave it. A restart keeps `enabled` unless this has changed.

    static void fields(auto& self, auto& visit) { visit(self.key, self.name, self.text, self.enabled, self.listed_on); }
};

/// The column `triggers`.
struct trigger_list {
    std::vector<stored_trigger> all{};
    bool job_listed_on = true;  ///< As `stored_trigger::listed_on`, for the job's pause.

    static void fields(auto& self, auto& visit) { visit(self.all, self.job_listed_on); }
};

/// Where a trigger stands. Its next tick is not kept, but found again, so that it follows the zone's rules of the day.
struct trigger_cursor {
    instant settled{};  ///< Every tick after this is owed.
    std::optional<instant> last{};
    std::int32_t last_offset = 0;
    instant origin{};
    std::optional<instant> since{};
    bool backdated = false;
    std::vector<instant> carried{};
    std::optional<instant> carried_until{};

    static void fields(auto& self, auto& visit) {
        visit(self.settled, self.last, self.last_offset, self.origin, self.since, self.backdated, self.carried);
        visit(self.carried_until);
    }
};

/// A record of skips that later ones add to; see `extends_skips`.
struct open_skips {
    std::string trigger{};
    bool manual = false;
    std::int64_t sequence = 0;

    static void fields(auto& self, auto& visit) { visit(self.trigger, self.manual, self.sequence); }
};

/// The column `progress`: all that changes with each tick.
struct job_progress {
    std::vector<trigger_cursor> cursors{};  ///< One for each trigger.
    job_load load{};
    nextfire::counts counts{};
    instant aimed_at{};        ///< The latest time by which its triggers were aimed.
    std::int64_t records = 0;  ///< The sequence of its newest record.
    std::int64_t trimmed = 0;  ///< That of the newest that has been deleted.
    std::vector<open_skips> skips{};

    static void fields(auto& self, auto& visit) {
        visit(self.cursors, self.load, self.counts, self.aimed_at, self.records, self.trimmed);
        visit.at_end(self.skips);
    }
};

struct job_row {
    std::int64_t id = 0;
    std::string name{};
    std::string handler{};         ///< Empty for a job in code.
    std::optional<instant> due{};  ///< When its next run is planned.
    bool paused = false;
    std::optional<std::int64_t> code_version{};  ///< For a job in code: the version last added, unless edited since.
    std::optional<std::int64_t> added_by{};      ///< For any other: the scheduler that added it last.
    job_options options{};
    trigger_list triggers{};
    job_progress progress{};
    std::optional<std::string> damage{};  ///< Why the last three could not be read, if they could not.

    [[nodiscard]] std::chrono::milliseconds jitter() const { return jitter_of(options, stable_hash(name)); }
};

/// The id by which a scheduler's calls name the row, and the other way round.
constexpr job_id id_of_row(std::int64_t row) {
    const auto bits = static_cast<std::uint64_t>(row);
    return {static_cast<std::uint32_t>(bits), first_stored_generation | static_cast<std::uint32_t>(bits >> 32U)};
}

constexpr std::int64_t row_of_id(job_id id) {
    return static_cast<std::int64_t>(std::uint64_t{id.generation - first_stored_generation} << 32U | id.slot);
}

inline constexpr std::string_view job_columns =
    "id, name, handler, due, paused, code_version, added_by, options, triggers, progress";

/// The query whose rows `read_job` takes. `rest` follows the table's name.
inline std::string select_jobs(std::string_view rest) {
    return compose("SELECT {} FROM nextfire_jobs {}", {job_columns, rest});
}

inline job_row read_job(const sql_table::row& row) {
    job_row job{.id = row[0].integer,
                .name = std::string{row[1].text},
                .handler = std::string{row[2].text},
                .due = row[3].time_or_none(),
                .paused = row[4].integer != 0,
                .code_version = row[5].integer_or_none(),
                .added_by = row[6].integer_or_none()};
    const result<void> decoded = capture([&] {
        job.options = decode<job_options>(row[7].text);
        job.triggers = decode<trigger_list>(row[8].text);
        job.progress = decode<job_progress>(row[9].text);
        document_reader::require(check_options(job.options) && job.triggers.all.size() == job.progress.cursors.size());
    });
    if (!decoded) {
        job = {.id = job.id,
               .name = job.name,
               .handler = job.handler,
               .due = job.due,
               .damage = decoded.error().message()};
    }
    return job;
}

/// With no limit on the length: builders can make a schedule whose text is longer than users may type.
inline result<schedule> read_schedule(std::string_view text) {
    diagnosis mistakes{text};
    rule_list all = parse_schedule(text, {}, mistakes);
    if (mistakes.failed()) {
        return make_error("its schedule {} cannot be used: {}", {quote{text}, mistakes.take().message()});
    }
    return access::make<schedule>(std::move(all));
}

inline trigger_state restore_trigger(const stored_trigger& stored, schedule when, const trigger_cursor& cursor,
                                     const zone& fallback) {
    trigger_state trigger{.key = stored.key, .enabled = stored.enabled};
    trigger.assign(std::move(when), cursor.origin);
    if (!stored.name.empty() || cursor.since || !cursor.carried.empty()) {
        trigger.details.edit() = {shared_name{stored.name}, cursor.origin, cursor.since.value_or(long_ago),
                                  cursor.carried, cursor.carried_until.value_or(long_ago)};
    }
    trigger.last = cursor.last.value_or(long_ago);
    trigger.last_offset = cursor.last_offset;
    trigger.offset_noted = cursor.last.has_value();
    aim(trigger, cursor.settled, {.now = (std::max)(cursor.settled, trigger.last), .zone = fallback});
    if (!cursor.carried.empty()) {
        trigger.due = trigger.next_after(cursor.settled, fallback);  // They are owed, though `last` may be later.
    }
    trigger.backdated = cursor.backdated;
    return trigger;
}

/// What to do with a trigger whose schedule cannot be had here, as when its zone is not installed.
enum class if_unreadable : std::uint8_t { fail, no_ticks };

/// Throws `nextfire::exception` with the cause if the job cannot be loaded.
inline job_timing restore_timing(const job_row& job, const zone& fallback, if_unreadable choice = if_unreadable::fail) {
    if (job.damage) {
        raise(error{*job.damage});
    }
    job_timing timing{.paused = job.paused};
    timing.triggers.reserve(job.triggers.all.size());
    for (std::size_t index = 0; index < job.triggers.all.size(); ++index) {
        const stored_trigger& stored = job.triggers.all[index];
        result<schedule> when = read_schedule(stored.text);
        timing.triggers.push_back(restore_trigger(stored,
                                                  choice == if_unreadable::fail ? *std::move(when) : when.value_or({}),
                                                  job.progress.cursors[index], fallback));
    }
    return timing;
}

/// Where `trigger` stands, once all that was due by `now` has been dealt with, unless it is still `due`.
inline trigger_cursor cursor_of(trigger_state& trigger, instant now, const zone& fallback) {
    const auto unless_long_ago = [](instant time) { return time == long_ago ? std::nullopt : std::optional{time}; };
    note_offset(trigger, fallback);
    const trigger_details& more = *trigger.details;
    return {.settled = (std::min)(trigger.due - one_ms, now),
            .last = unless_long_ago(trigger.last),
            .last_offset = trigger.last_offset,
            .origin = more.origin,
            .since = unless_long_ago(more.since),
            .backdated = trigger.backdated,
            .carried = more.carried,
            .carried_until = unless_long_ago(more.carried_until)};
}

/// When the job's next run is planned, if it is to have one.
inline std::optional<instant> next_planned(const job_row& job, const job_timing& timing) {
    instant first = never;
    for (const trigger_state& trigger : timing.triggers) {
        first = trigger.enabled ? (std::min)(first, trigger.due) : first;
    }
    const bool has_tick = first != never && is_active(timing.paused, job.options, job.progress.load);
    return has_tick ? std::optional{first + job.jitter()} : std::nullopt;
}

}  // namespace nextfire::detail
