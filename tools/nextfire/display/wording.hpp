#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common.hpp"

// Times, runs and schedules in words, the same in the log, on the dashboard and from each subcommand.
namespace cli {

/// `number` with zeros before it, up to `width` digits.
std::string padded(std::int64_t number, std::size_t width = 2);

/// "2027-03-14T06:00:00.000Z": `time` in UTC, always with milliseconds, so that lines of a log align.
std::string precise_text(nf::instant time);

/// "Sun 2027-03-14 03:00:00": `time` on the clocks of `where`.
std::string local_text(nf::instant time, const nf::zone& where);

/// "250 ms", "4.2 s", "3m 05s", "2h 10m", "3d 4h".
std::string span_text(std::chrono::milliseconds span);

/// What started a run: "manual", the trigger's name or "its schedule", or "backfill of" that.
std::string cause_text(const nf::run_record& record);

/// "succeeded", or for a stretch "missed 12".
std::string outcome_text(const nf::run_record& record);

/// How long the run took; "-" if it never started.
std::string duration_text(const nf::run_record& record);

/// The schedules of the triggers in English, or `otherwise` if none. One that is off counts only if all are.
std::string schedules_text(std::span<const nf::trigger> triggers, std::string_view otherwise);

/// "no run is scheduled" with its cause, or "next run" with the time.
std::string outlook_text(const nf::job_status& status, std::span<const nf::trigger> triggers);

}  // namespace cli
