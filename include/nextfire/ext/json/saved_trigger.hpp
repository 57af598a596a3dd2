#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/job_options.hpp>
#include <nextfire/schedule.hpp>

namespace nextfire {

/// The products whose saved triggers `read_trigger` reads.
enum class trigger_format { opencompany, flowdrop, n8n, lenserfight, factorythread };

/// What a saved trigger leaves to its host. Name only the options you want, in this order.
struct read_options {
    /// When the host deployed the trigger. Some formats count from it, so keep it across restarts.
    instant activation = now();
    /// Picks the value of `H` and of n8n's `Math.random()`. A workflow's name or id will do.
    std::string key{};
    /// The values of Flowdrop's `{{name}}` and n8n's `{{ $vars.name }}`.
    std::map<std::string, std::string> variables{};
    /// The format, if the keys should not decide.
    std::optional<trigger_format> format{};
    /// The scheduler's default zone. It is not put into the triggers, but some can only be checked or counted with it.
    nextfire::zone zone{};
    /// Whether an n8n workflow that is archived, or has no schedule, gives no triggers rather than an error.
    /// It is then read as one of a list, so its triggers are named `workflow: node`.
    bool allow_unscheduled = false;
};

/// What `output` needs to know of one trigger.
struct trigger_source {
    trigger_format format = trigger_format::factorythread;  ///< Whose output it gives.
    std::optional<nextfire::zone> zone{};                   ///< The zone that it names, if any.
    std::string frequency{};                                ///< OpenCompany only: "days".
    std::string description{};                              ///< OpenCompany only: "Daily at 09:00".
    std::chrono::seconds period{};                          ///< OpenCompany only: one period, a month being 30 days.
    bool has_output = true;                                 ///< False for n8n's older nodes, which hand on `{}`.
};

/// A product's saved trigger as one job: `jobs.add(saved.triggers, work, saved.options)`.
struct saved_trigger {
    std::vector<trigger> triggers{};        ///< One, or several for a list or a whole n8n export.
    job_options options{};                  ///< What the format says of overlap, lateness and pausing. It has no name.
    std::vector<trigger_source> sources{};  ///< One for each trigger, in the same order.
    /// Values that do not do what they seem to, such as a key that n8n does not read. Each starts with its place.
    std::vector<std::string> warnings{};
};

namespace detail {

/// `when` in the zone of `source`, if that has one, as the only trigger of a job.
inline saved_trigger single_trigger(const schedule& when, trigger_source source, std::string name = {}) {
    saved_trigger saved;
    saved.triggers.push_back({.name = std::move(name), .when = source.zone ? when.in(*source.zone) : when});
    saved.sources.push_back(std::move(source));
    return saved;
}

/// Joins triggers that were read one by one into a job, which has one set of options and no two triggers of one name.
class trigger_joiner {
public:
    void add(saved_trigger part) {
        joined_.warnings.insert(joined_.warnings.end(), part.warnings.begin(), part.warnings.end());
        if (part.triggers.empty()) {
            return;
        }
        // The longest grace holds, as the most generous `catch_up` does, since it loses no work.
        if (joined_.triggers.empty() || part.options.grace > joined_.options.grace) {
            joined_.options.grace = part.options.grace;
        }
        if (joined_.triggers.empty() || has_stricter_limit(part.options, joined_.options)) {
            joined_.options.max_concurrent = part.options.max_concurrent;
            joined_.options.when_busy = part.options.when_busy;
        }
        if (part.options.catch_up != catch_up::none) {
            joined_.options.catch_up = part.options.catch_up;
        }
        for (trigger& each : part.triggers) {
            each.name =
                unique_name(each.name.empty() ? compose("trigger {}", {joined_.triggers.size() + 1}) : each.name);
            each.enabled = each.enabled && part.options.enabled;  // Pausing the job would silence the others.
            joined_.triggers.push_back(std::move(each));
        }
        joined_.sources.insert(joined_.sources.end(), part.sources.begin(), part.sources.end());
    }

    saved_trigger take() {
        // Each n8n node starts its own branch, so one must not be skipped for falling due together with another,
        // even under the limit of a trigger that skips.
        if (std::ranges::count(joined_.sources, trigger_format::n8n, &trigger_source::format) > 1) {
            joined_.options.when_busy = when_busy::wait;
        }
        joined_.options.max_waiting =
            (std::max)(joined_.options.max_waiting, static_cast<int>(joined_.triggers.size()));
        return std::move(joined_);
    }

private:
    /// The lowest limit holds. At equal limits waiting does, since it loses no work.
    static bool has_stricter_limit(const job_options& part, const job_options& others) {
        return part.max_concurrent == others.max_concurrent ? part.when_busy == when_busy::wait
                                                            : part.max_concurrent < others.max_concurrent;
    }

    std::string unique_name(const std::string& wanted) {
        std::string name = wanted;
        while (!uses_.try_emplace(name, 1).second) {
            name = compose("{} ({})", {wanted, ++uses_[wanted]});
        }
        return name;
    }

    saved_trigger joined_;
    std::map<std::string, int> uses_;
};

}  // namespace detail

/// Triggers that were read one by one, as one job. Its options are those that lose no work, and its triggers get names
/// that differ. This is what `read_trigger` does with a list.
inline saved_trigger join_triggers(std::vector<saved_trigger> parts) {
    detail::trigger_joiner joiner;
    for (saved_trigger& part : parts) {
        joiner.add(std::move(part));
    }
    return joiner.take();
}

}  // namespace nextfire
