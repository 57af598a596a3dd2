#include "display/wording.hpp"

#include <algorithm>
#include <array>

#include "files/triggers.hpp"

namespace cli {

std::string padded(std::int64_t number, std::size_t width) {
    const std::string digits = std::to_string(number);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
}

std::string precise_text(nf::instant time) {
    const auto second = std::chrono::floor<std::chrono::seconds>(time);
    std::string text = nf::to_iso(second);
    return text.insert(text.size() - 1, "." + padded((time - second).count(), 3));
}

std::string local_text(nf::instant time, const nf::zone& where) {
    constexpr std::array weekdays{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    const std::chrono::weekday day{std::chrono::floor<std::chrono::days>(where.wall_time_at(time))};
    const std::string iso = nf::to_iso(time, where);
    const std::size_t split = iso.find('T');
    return compose("{} {} {}", {weekdays.at(day.c_encoding()), iso.substr(0, split), iso.substr(split + 1, 8)});
}

std::string span_text(std::chrono::milliseconds span) {
    const std::int64_t seconds = span.count() / 1000;
    if (seconds < 1) {
        return compose("{} ms", {span.count()});
    }
    if (seconds < 60) {
        return compose("{}.{} s", {seconds, span.count() / 100 % 10});
    }
    if (seconds < 3600) {
        return compose("{}m {}s", {seconds / 60, padded(seconds % 60)});
    }
    if (seconds < 86'400) {
        return compose("{}h {}m", {seconds / 3600, padded(seconds / 60 % 60)});
    }
    return compose("{}d {}h", {seconds / 86'400, seconds / 3600 % 24});
}

std::string cause_text(const nf::run_record& record) {
    if (record.manual) {
        return "manual";
    }
    const std::string trigger = record.trigger.empty() ? "its schedule" : record.trigger;
    return record.backfill ? "backfill of " + trigger : trigger;
}

std::string outcome_text(const nf::run_record& record) {
    return compose(record.ticks > 1 ? "{} {}" : "{}", {to_string(record.outcome), record.ticks});
}

std::string duration_text(const nf::run_record& record) {
    return record.attempt > 0 ? span_text(record.duration) : "-";
}

std::string schedules_text(std::span<const nf::trigger> triggers, std::string_view otherwise) {
    if (is_for_start_up(triggers)) {
        return "At start-up";
    }
    const bool shows_all = is_switched_off(triggers);
    std::string text;
    for (const nf::trigger& each : triggers) {
        if (each.enabled || shows_all) {
            text += (text.empty() ? "" : "; ") + each.when.describe();
        }
    }
    return text.empty() ? std::string{otherwise} : text;
}

std::string outlook_text(const nf::job_status& status, std::span<const nf::trigger> triggers) {
    if (status.next_fire) {
        return "next run " + nf::to_iso(*status.next_fire);
    }
    return is_switched_off(triggers) ? "no run is scheduled, since its triggers are switched off in the file"
                                     : "no run is scheduled";
}

}  // namespace cli
