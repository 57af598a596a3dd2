#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <nextfire/ext/json/n8n/older_nodes.hpp>
#include <nextfire/ext/json/n8n/parameters.hpp>
#include <nextfire/ext/json/n8n/schedule_trigger.hpp>
#include <nextfire/runtime/detail/capture.hpp>

// One of n8n's three nodes that start a workflow by the clock, or its bare parameters.
namespace nextfire::detail::n8n {

enum class node_kind { schedule_trigger, cron, interval };

/// In the order of `node_kind`.
inline word_list node_types() {
    return {"n8n-nodes-base.scheduleTrigger", "n8n-nodes-base.cron", "n8n-nodes-base.interval"};
}

/// The kind that the `type` of `node` names, if any.
inline std::optional<node_kind> kind_by_type(const json_field& node) {
    const json_field type = node["type"];
    const word_list types = node_types();
    const auto found = std::ranges::find_if(types, [&](std::string_view name) { return type.is(name); });
    return found == types.end() ? std::nullopt : std::optional{static_cast<node_kind>(found - types.begin())};
}

/// The kind whose parameters `object` has, if any.
inline std::optional<node_kind> kind_by_keys(const json_field& object) {
    if (object.has("rule") || (object.has("interval") && object["interval"].value().is_structured())) {
        return node_kind::schedule_trigger;
    }
    if (object.has("triggerTimes")) {
        return node_kind::cron;
    }
    return object.has("interval") && object.has("unit") ? std::optional{node_kind::interval} : std::nullopt;
}

/// What all three nodes do about overlap and lateness.
inline job_options default_job_options() {
    // n8n starts an execution for each tick, whether or not the last has ended, so none may be skipped.
    return {.when_busy = when_busy::wait, .grace = std::chrono::seconds{60}};
}

/// Reads one node.
class node_reader {
public:
    /// `scope` is that within the node.
    node_reader(const json_field& node, const trigger_scope& scope)
        : node_{node},
          scope_{scope},
          is_bare_{!node.has("parameters") && (!node.has("type") || kind_by_keys(node))},
          values_{is_bare_ ? node : node["parameters"]} {}

    saved_trigger read() {
        const node_kind kind = read_kind();
        parameters values{values_, known_parameters(kind), scope_};
        job_options job = default_job_options();
        schedule when;
        if (kind == node_kind::schedule_trigger) {
            when = read_schedule_rules(values.read("rule"));
            read_misfire_policy(values, job);
            values.read("skipDurableScheduler");  // It chooses between two of n8n's own schedulers.
        } else if (kind == node_kind::cron) {
            when = read_rules<cron_item_reader>(list_in(values.read("triggerTimes"), "item"));
        } else {
            when = read_interval_node(values, scope_.options().activation);
        }
        warn_of_unread_keys(values);
        const trigger_source source{.format = trigger_format::n8n, .has_output = kind == node_kind::schedule_trigger};
        saved_trigger saved = scope_.trigger(when, source, node_["name"].text(""));
        saved.options = job;
        return saved;
    }

private:
    static word_list known_parameters(node_kind kind) {
        if (kind == node_kind::schedule_trigger) {
            return {"rule", "misfirePolicy", "misfireGraceSeconds"};
        }
        return kind == node_kind::cron ? word_list{"triggerTimes"} : word_list{"interval", "unit"};
    }

    [[nodiscard]] node_kind read_kind() const {
        if (!node_["type"].missing() && (!is_bare_ || kind_by_type(node_))) {
            return node_["type"].choice<node_kind>(node_types());
        }
        return kind_by_keys(values_).value_or(node_kind::schedule_trigger);
    }

    /// On a node, and beside bare parameters, other keys are n8n's or the host's own, unless they belong further in.
    void warn_of_unread_keys(const parameters& values) const {
        word_list misplaced = schedule_rule_keys();
        if (!is_bare_) {
            values.warn_of_unread_keys("here");
            const word_list known = known_parameters(node_kind::schedule_trigger);
            misplaced.insert(misplaced.end(), known.begin(), known.end());
        }
        for (const std::string_view key : misplaced) {
            if (node_.has(key)) {
                scope_.warn(node_[key], "n8n does not read this key here");
            }
        }
    }

    /// The list `key` of one of n8n's collections.
    [[nodiscard]] json_field list_in(const json_field& collection, std::string_view key) const {
        parameters members{collection, {key}, scope_};
        json_field list = members.read(key);
        if (is_bare_ && list.missing() && !collection.missing()) {
            list.refuse("a list of at least one rule");
        }
        members.warn_of_unread_keys("here");
        return list;
    }

    [[nodiscard]] schedule read_schedule_rules(const json_field& rule) const {
        if (rule.missing() && values_.has("interval")) {
            values_["interval"].fail(R"(this belongs inside 'rule'; write {"rule": {"interval": [...]}})");
        }
        const json_field list = list_in(rule, "interval");
        return list.missing() ? schedule_rule_reader{list, scope_}.read() : read_rules<schedule_rule_reader>(list);
    }

    /// The union of the rules in `list`. n8n saves and runs a node that has none, but no one writes that by hand.
    template <class RuleReader>
    [[nodiscard]] schedule read_rules(const json_field& list) const {
        if (list.value().size() > max_rules) {
            list.fail("{} rules are more than the limit of {}", {list.value().size(), max_rules});
        }
        std::vector<schedule> rules;
        list.for_each([&](const json_field& item) { rules.push_back(RuleReader{item, scope_}.read()); });
        if (rules.empty() && is_bare_) {
            list.refuse("a list of at least one rule; [{}] is once a day");
        }
        if (rules.empty()) {
            scope_.warn(list, "there is no rule, so this node never fires");
        }
        // A rule of n8n's may be several of ours, so the union can still be too large.
        return list.accept(capture([&] { return any_of(rules); }));
    }

    const json_field& node_;
    const trigger_scope& scope_;
    bool is_bare_;
    json_field values_;
};

/// The scope within `node`, whose own switch is `disabled`.
inline trigger_scope inside_node(const json_field& node, const trigger_scope& outer) {
    const word_list keys{"type", "name", "parameters", "disabled"};
    node.refuse_misspelt_keys(keys);
    return outer.inside(node, keys).enabled_if(!node["disabled"].boolean(false));
}

}  // namespace nextfire::detail::n8n
