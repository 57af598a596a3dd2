#include "files/workflow_reader.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "files/options_reader.hpp"
#include "files/step_reader.hpp"
#include "files/step_warnings.hpp"

namespace cli {
namespace {

word_list file_keys() {
    return {"timezone", "variables", "description"};
}

word_list workflow_keys() {
    return {"name",        "draft", "triggers", "steps",  "max_concurrent", "when_busy", "catch_up",
            "description", "retry", "timeout",  "jitter", "history",        "grace",     "on_failure"};
}

/// What to write for the keys that other schedulers have.
constexpr std::array<nf::advice, 8> workflow_key_hints{{
    {"enabled", R"(write "draft": true to keep a workflow from firing)"},
    {"disabled", R"(write "draft": true to keep a workflow from firing)"},
    {"schedule", R"(write "triggers": ["0 9 * * *"])"},
    {"cron", R"(write "triggers": ["0 9 * * *"])"},
    {"command", R"(write "steps": [{"type": "command", "command": ["ls", "-l"]}])"},
    {"env", "move it into a command of 'steps'"},
    {"cwd", "move it into a command of 'steps'"},
    {"timezone", R"(move it to the top of the file, or write a trigger such as "CRON_TZ=Europe/Berlin 0 9 * * *")"},
}};

word_list operator+(word_list first, const word_list& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Those of a file that is one workflow.
word_list lone_workflow_keys() {
    return workflow_keys() + word_list{"timezone", "variables"};
}

/// Joining turns a trigger's pause into its switch, so as not to silence the others. Where every trigger starts paused
/// there are no others, so the workflow does, and `resume` can start it.
nf::saved_trigger join_keeping_pause(std::vector<nf::saved_trigger> parts) {
    const bool is_paused = !parts.empty() && std::ranges::none_of(parts, [](const nf::saved_trigger& part) {
        return part.options.enabled;
    });
    for (nf::saved_trigger& part : parts) {
        part.options.enabled = part.options.enabled || is_paused;
    }
    nf::saved_trigger joined = nf::join_triggers(std::move(parts));
    joined.options.enabled = !is_paused;
    return joined;
}

/// Reads the workflows of one file.
class workflow_reader {
public:
    workflow_reader(const field& file, const workflow_context& context, findings& found)
        : context_{context},
          found_{found},
          directory_{std::filesystem::absolute(context.path).parent_path()},
          options_{
              .variables = context.variables, .format = context.format, .zone = context.zone.value_or(nf::zone{})} {
        found_.attempt([&] { options_.zone = nf::read_timezone(file["timezone"], options_.zone).value(); });
        found_.attempt([&] { read_variables(file["variables"]); });
    }

    workflow read(const field& config) {
        workflow flow{.zone = options_.zone};
        found_.attempt([&] { flow.name = read_name(config["name"]); });
        found_.attempt([&] { flow.draft = config["draft"].boolean(false); });
        options_.key = flow.name.empty() ? "nameless" : flow.name;  // So that `H` is not blamed for a bad name.
        found_.attempt([&] { flow.saved = read_triggers(config["triggers"], flow.draft); });
        flow.saved.options.name = flow.name;
        read_job_options(config, flow.saved.options, found_);
        const std::size_t first_step = found_.steps().size();
        flow.steps = read_steps(config["steps"], directory_, found_);
        flow.on_failure = read_steps(config["on_failure"], directory_, found_);
        for (const auto& [place, step] : std::span{found_.steps()}.subspan(first_step)) {
            for (const std::string& warning : warnings_of_step(step, options_.variables)) {
                flow.saved.warnings.push_back(compose("{}: {}", {place, warning}));
            }
        }
        flow.source = dump(config.value());
        return flow;
    }

private:
    void read_variables(const field& variables) {
        variables.require_object();
        for (const auto& variable : variables.value().items()) {
            found_.attempt([&] { options_.variables.try_emplace(variable.key(), variables[variable.key()].text()); });
        }
    }

    std::string read_name(const field& value) {
        std::string name = value.text("");
        if (name.empty() || name.size() > longest_name) {
            value.refuse(compose("a name of 1 to {} bytes", {longest_name}));
        }
        if (!names_.insert(name).second) {
            value.fail("two workflows are named {}; give each its own name", {quote{name}});
        }
        return name;
    }

    nf::saved_trigger read_triggers(const field& list, bool draft) {
        if (list.missing() || list.value().empty()) {
            list.refuse(R"(at least one trigger: a schedule such as "0 9 * * *", a product's trigger, or "start")");
        }
        std::size_t exports = 0;
        list.for_each([&](const field& item) { exports += item.has("nodes") ? 1U : 0U; });
        options_.allow_unscheduled = exports > 1;

        std::vector<nf::saved_trigger> parts;
        const std::size_t mistakes_before = found_.mistakes().size();
        list.for_each([&](const field& item) {
            if (!is_start(item)) {
                found_.attempt([&] { parts.push_back(in_file_zone(draft ? read_draft(item) : read_deployed(item))); });
            }
        });
        nf::saved_trigger joined = draft ? nf::join_triggers(std::move(parts)) : join_keeping_pause(std::move(parts));
        if (options_.allow_unscheduled && joined.triggers.empty() && found_.mistakes().size() == mistakes_before) {
            list.fail("each workflow is archived, or has no Schedule Trigger, Cron or Interval node; add one that has");
        }
        return joined;
    }

    nf::saved_trigger read_draft(const field& item) {
        nf::saved_trigger saved = read_trigger(item, nf::now());
        saved.options.enabled = false;
        return saved;
    }

    /// `item` with each trigger at its own activation, so that editing one node of an n8n export moves no other.
    nf::saved_trigger read_deployed(const field& item) {
        constexpr std::chrono::sys_days any_fixed_day{std::chrono::year{2000} / 1 / 1};
        nf::saved_trigger saved = read_trigger(item, any_fixed_day);
        if (item.value().is_string()) {
            return saved;  // Schedule text has no use for an activation, which costs a store a commit.
        }
        std::map<nf::instant, std::vector<std::size_t>> activated;
        for (std::size_t i = 0; i < saved.triggers.size(); ++i) {
            activated[context_.activation(identity_of(saved.triggers[i].when))].push_back(i);
        }
        for (const auto& [activation, indices] : activated) {
            const nf::saved_trigger reading = read_trigger(item, activation);
            for (const std::size_t i : indices) {
                saved.triggers[i] = reading.triggers[i];
            }
        }
        return saved;
    }

    /// The same for as long as the trigger's fires are, whatever else is edited and however it is spelt.
    [[nodiscard]] std::string identity_of(const nf::schedule& when) const {
        const nf::schedule placed = when.needs_zone() ? when.in(options_.zone) : when;
        return std::to_string(nf::stable_hash(options_.key + "\n" + placed.to_string()));
    }

    nf::saved_trigger read_trigger(const field& item, nf::instant activation) {
        options_.activation = activation;
        return (item.value().is_string() ? nf::read_schedule(item, options_) : nf::read_trigger(item, options_))
            .value();
    }

    [[nodiscard]] nf::saved_trigger in_file_zone(nf::saved_trigger saved) const {
        for (std::size_t i = 0; i < saved.triggers.size(); ++i) {
            saved.triggers[i].when = saved.triggers[i].when.in(options_.zone);
            saved.sources[i].zone = saved.triggers[i].when.own_zone().value_or(options_.zone);
        }
        return saved;
    }

    const workflow_context& context_;
    findings& found_;
    std::filesystem::path directory_;
    nf::read_options options_;
    std::set<std::string> names_;
};

}  // namespace

bool holds_workflows(const json& document) {
    if (!document.contains("triggers")) {
        return document.contains("workflows");
    }
    // Steps are optional, but a product's flow also has a name and triggers: it shows by keys that `run` refuses.
    const word_list keys = lone_workflow_keys();
    const auto present = std::ranges::count_if(keys, [&](std::string_view key) { return document.contains(key); });
    return document.contains("steps") || (document.contains("name") && std::cmp_equal(present, document.size()));
}

std::vector<workflow> read_json_workflows(const json& document, const workflow_context& context, findings& found) {
    const field file{document};
    file.require_object();
    if (!file.has("workflows")) {
        file.refuse_misspelt_keys({"workflows"});
        if (!file.has("triggers") && nf::is_trigger(file)) {
            file.fail(R"(this is a trigger alone; write {"name": "...", "triggers": [it], "steps": [...]})");
        }
        found.allow_keys(file, lone_workflow_keys(), workflow_key_hints);
        return {workflow_reader{file, context, found}.read(file)};
    }
    found.allow_keys(file, file_keys() + word_list{"workflows"});
    const field list = file["workflows"];
    if (list.missing()) {
        list.refuse("a list of workflows");
    }
    if (list.value().size() > most_workflows) {
        list.fail("there are more than the limit of {}; split the file", {most_workflows});
    }
    workflow_reader reader{file, context, found};
    std::vector<workflow> workflows;
    list.for_each([&](const field& config) {
        if (found.allow_keys(config, workflow_keys(), workflow_key_hints)) {
            workflows.push_back(reader.read(config));
        }
    });
    return workflows;
}

}  // namespace cli
