#pragma once

#include <optional>
#include <string>

#include <nextfire/ext/json/n8n/node.hpp>
#include <nextfire/ext/json/n8n/output.hpp>
#include <nextfire/ext/json/scope.hpp>

// n8n's triggers: {"rule": {"interval": [{"field": "hours", "hoursInterval": 6}]}}, alone, as a node's parameters, or
// in an exported workflow.
namespace nextfire::detail::n8n {

inline word_list keys() {
    return {"rule", "triggerTimes", "parameters", "nodes"};
}

/// Whether `object` is a whole exported workflow.
inline bool is_workflow(const json_field& object) {
    return object.has("nodes");
}

inline bool is_archived(const json_field& workflow) {
    return workflow["isArchived"].boolean(false);
}

/// Whether some node of `workflow` fires by the clock.
inline bool has_trigger_node(const json_field& workflow) {
    bool found = false;
    workflow["nodes"].for_each([&](const json_field& node) { found = found || kind_by_type(node); });
    return found;
}

/// The zone in the `settings` of `holder`, if any.
inline std::optional<zone> zone_in_settings(const json_field& holder) {
    holder.refuse_misspelt_keys({"settings"});
    holder["settings"].refuse_misspelt_keys({"timezone"});
    return read_zone(holder["settings"]["timezone"]);
}

/// A node of a workflow. n8n never looks into one that is switched off, so a mistake there must not stop the others.
inline saved_trigger read_workflow_node(const json_field& node, const trigger_scope& workflow) {
    const trigger_scope scope = inside_node(node, workflow);
    try {
        return node_reader{node, scope}.read();
    } catch (const exception& mistake) {
        if (scope.is_enabled()) {
            throw;
        }
        scope.warn(node, "this node is switched off, and could not fire: {}", {mistake.error().message()});
        saved_trigger saved = scope.trigger({}, {.format = trigger_format::n8n}, node["name"].text(""));
        saved.options = default_job_options();
        return saved;
    }
}

/// A trigger for each node of `workflow` that fires by the clock.
inline saved_trigger read_nodes(const json_field& workflow, const trigger_scope& outer) {
    // n8n exports most workflows with `active` false, and switches off each that it imports.
    const trigger_scope scope =
        outer.inside(workflow, {"active"}).in(zone_in_settings(workflow)).enabled_if(!is_archived(workflow));
    trigger_joiner joiner;
    workflow["nodes"].for_each([&](const json_field& node) {
        if (kind_by_type(node)) {
            joiner.add(read_workflow_node(node, scope));
        }
    });
    return joiner.take();
}

/// One workflow among others, as `n8n export:workflow --all` lists them. Its triggers are named "workflow: node". It
/// has none if it is archived or has no such node, whatever else is in it.
inline saved_trigger read_listed_workflow(const json_field& workflow, const trigger_scope& outer) {
    if (is_archived(workflow) || !has_trigger_node(workflow)) {
        return {};
    }
    saved_trigger saved = read_nodes(workflow, outer);
    const std::string name = workflow["name"].text("");
    for (trigger& each : saved.triggers) {
        each.name = name.empty() ? each.name : compose("{}: {}", {name, each.name});
    }
    return saved;
}

inline saved_trigger read_workflow(const json_field& workflow, const trigger_scope& outer) {
    saved_trigger saved = read_nodes(workflow, outer);
    if (saved.triggers.empty()) {
        workflow["nodes"].fail("there is no Schedule Trigger, Cron or Interval node; add a node of type {}",
                               {node_types().front()});
    }
    if (is_archived(workflow)) {
        outer.warn(workflow["isArchived"], "an archived workflow does not fire");
    }
    return saved;
}

inline saved_trigger read(const json_field& document, const trigger_scope& outer) {
    if (is_workflow(document)) {
        return read_workflow(document, outer);
    }
    if (!kind_by_keys(document) && !document.has("parameters") && !document.has("type")) {
        document.refuse_misspelt_keys(keys());
        document["rule"].refuse(R"({"interval": [...]})");
    }
    // A node alone is no file of n8n's, so the shared keys hold in its parameters too.
    const trigger_scope scope =
        inside_node(document, outer).in(zone_in_settings(document)).inside(document["parameters"]);
    return node_reader{document, scope}.read();
}

}  // namespace nextfire::detail::n8n
