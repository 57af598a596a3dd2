#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <nextfire/runtime/policy/admission.hpp>
#include <nextfire/runtime/policy/trigger_edit.hpp>

// What an edit does to a job. An edit is data, so that memory and a store apply the very same one.
namespace nextfire::detail {

/// Pauses or resumes.
struct pause_edit {
    bool paused = true;
};

/// Switches one trigger.
struct switch_edit {
    std::string trigger{};
    bool enabled = true;
};

/// Gives one trigger a schedule or, with none named, makes it the job's only one.
struct reschedule_edit {
    std::optional<std::string> trigger{};
    schedule when{};
};

/// Replaces the triggers and the options.
struct update_edit {
    std::span<const trigger> triggers{};
    const job_options* options = nullptr;
    std::optional<bool> paused{};  ///< By default the pause stays as it is.
};

/// The job is no longer finished: a tick that counted towards `max_runs` was called off.
struct revive_edit {};

using job_edit = std::variant<pause_edit, switch_edit, reschedule_edit, update_edit, revive_edit>;

/// The part of a job that says when it has ticks.
struct job_timing {
    std::vector<trigger_state> triggers{};
    bool paused = false;
};

/// What an edit leaves for its caller to do.
struct edit_effects {
    std::vector<tick_stretch> missed{};  ///< To record.
    bool switches_off = false;           ///< Ticks that have not started are to be checked with `is_switched_off`.
    bool has_new_schedule = false;
};

/// Whether the job has ticks, given that its trigger is switched on.
inline bool is_active(bool paused, const job_options& options, const job_load& load) {
    return !paused && !has_reached_max_runs(options, load);
}

/// Whether a tick that was admitted should get no further attempt. `Trigger` has a `key` and `enabled`.
template <class Trigger>
bool is_switched_off(const tick& admitted, bool paused, const std::vector<Trigger>& triggers) {
    const auto is_its_own_and_off = [&](const Trigger& one) { return one.key == admitted.trigger_key && !one.enabled; };
    return admitted.kind == tick_kind::scheduled &&
           (paused || std::any_of(triggers.begin(), triggers.end(), is_its_own_and_off));
}

/// Whether there are triggers, and all are at their end. One that is switched off may yet be switched on.
template <class Triggers>
bool has_no_fire_left(const Triggers& triggers) {
    const auto is_spent = [](const trigger_state& one) { return one.due == never && !one.awaits_clock; };
    return !triggers.empty() && std::all_of(triggers.begin(), triggers.end(), is_spent);
}

inline constexpr const char* no_fire_left_message = "its schedule has no fire left, so it is finished";

/// For each of `wanted`, the index among the `current` names of the trigger that it continues, if any. Triggers pair
/// up by name, and those that have none in order.
inline std::vector<std::optional<std::size_t>> pair_triggers(std::span<const std::string_view> current,
                                                             std::span<const trigger> wanted) {
    std::multimap<std::string_view, std::size_t> unpaired;
    for (std::size_t index = 0; index < current.size(); ++index) {
        unpaired.emplace(current[index], index);
    }
    std::vector<std::optional<std::size_t>> pairs(wanted.size());
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        const auto found = unpaired.lower_bound(wanted[index].name);
        if (found != unpaired.end() && found->first == wanted[index].name) {
            pairs[index] = found->second;
            unpaired.erase(found);
        }
    }
    return pairs;
}

/// Applies one edit; see `apply_edit`.
class job_editor {
public:
    job_editor(job_timing& timing, const job_options& options, const job_load& load, const time_context& at)
        : timing_{&timing}, load_{&load}, context_{&options, at, is_active(timing.paused, options, load)} {
        context_.is_active = context_.was_active;
    }

    edit_effects take_effects() { return std::move(effects_); }

    bool operator()(const pause_edit& edit) {
        set_paused(edit.paused);
        revise_all();
        return true;
    }

    bool operator()(const revive_edit& /*edit*/) {
        context_.was_active = false;
        revise_all();
        return true;
    }

    bool operator()(const switch_edit& edit) {
        trigger_state* found = find(edit.trigger);
        if (found) {
            revise(*found, {.enabled = edit.enabled});
        }
        return found != nullptr;
    }

    bool operator()(const reschedule_edit& edit) {
        // A lone trigger keeps its name and its switch; several give way to one.
        if (!edit.trigger && timing_->triggers.size() != 1) {
            const trigger only{.when = edit.when};
            replace_triggers({&only, 1});
            return true;
        }
        trigger_state* found = edit.trigger ? find(*edit.trigger) : &timing_->triggers.front();
        if (found) {
            revise(*found, {.when = &edit.when, .enabled = found->enabled});
        }
        return found != nullptr;
    }

    bool operator()(const update_edit& edit) {
        context_.options = edit.options;
        set_paused(edit.paused.value_or(timing_->paused));
        replace_triggers(edit.triggers);
        return true;
    }

private:
    trigger_state* find(std::string_view name) {
        const auto has_name = [name](const trigger_state& one) { return one.name() == name; };
        const auto found = std::find_if(timing_->triggers.begin(), timing_->triggers.end(), has_name);
        return found == timing_->triggers.end() ? nullptr : &*found;
    }

    void set_paused(bool paused) {
        effects_.switches_off = paused && !timing_->paused;
        timing_->paused = paused;
        context_.is_active = is_active(paused, *context_.options, *load_);
    }

    void revise(trigger_state& one, const trigger_change& change) {
        effects_.switches_off = effects_.switches_off || (one.enabled && !change.enabled);
        effects_.has_new_schedule = revise_trigger(one, change, context_, effects_.missed) || effects_.has_new_schedule;
    }

    void revise_all() {
        for (trigger_state& one : timing_->triggers) {
            revise(one, {.enabled = one.enabled});
        }
    }

    void replace_triggers(std::span<const trigger> wanted) {
        std::vector<trigger_state> before = std::exchange(timing_->triggers, {});
        std::vector<std::string_view> names;
        std::uint32_t next_key = 0;
        for (const trigger_state& one : before) {
            names.push_back(one.name());
            next_key = (std::max)(next_key, one.key + 1);
        }
        const std::vector<std::optional<std::size_t>> pairs = pair_triggers(names, wanted);
        std::vector<bool> stays(before.size());
        for (std::size_t index = 0; index < wanted.size(); ++index) {
            const trigger& given = wanted[index];
            if (const std::optional<std::size_t> old = pairs[index]) {
                stays[*old] = true;
                revise(timing_->triggers.emplace_back(before[*old]), {&given.when, given.enabled, given.since});
            } else {
                timing_->triggers.push_back(new_trigger(given, next_key++, context_, effects_.missed));
                effects_.has_new_schedule = true;
            }
        }
        for (std::size_t index = 0; index < before.size(); ++index) {
            if (!stays[index]) {
                miss_unseen(before[index], context_, effects_.missed);
            }
        }
    }

    job_timing* timing_;
    const job_load* load_;
    edit_context context_;
    edit_effects effects_;
};

/// Changes `timing`, that of a job with these `options` and this `load`, as `edit` says. Gives nothing, and changes
/// nothing, if the edit names a trigger that the job lacks. An `update_edit` of an empty timing makes a new job.
inline std::optional<edit_effects> apply_edit(job_timing& timing, const job_edit& edit, const job_options& options,
                                              const job_load& load, const time_context& at) {
    job_editor editor{timing, options, load, at};
    return std::visit(editor, edit) ? std::optional{editor.take_effects()} : std::nullopt;
}

}  // namespace nextfire::detail
