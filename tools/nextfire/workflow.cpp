#include "workflow.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace cli {
namespace {

using nf::detail::word_list;

/// In the order of the alternatives of `any_step`.
word_list step_types() {
    return {"timer", "python", "command"};
}

word_list file_keys() {
    return {"timezone", "variables", "description"};
}

word_list workflow_keys() {
    return {"name", "draft", "triggers", "steps", "max_concurrent", "when_busy", "catch_up", "description"};
}

word_list operator+(word_list first, const word_list& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Those of a file that is one workflow.
word_list lone_workflow_keys() {
    return workflow_keys() + word_list{"timezone", "variables"};
}

bool is_start(const field& item) {
    return item.is("start") || (item.has("type") && item["type"].is("start"));
}

bool is_trigger(const field& item) {
    const bool names_step = item.has("type") && std::ranges::any_of(step_types(), [&](std::string_view type) {
                                return item["type"].is(type);
                            });
    return !names_step && (is_start(item) || nf::detail::recognise(item));
}

/// Reads the workflows of one file.
class workflow_reader {
public:
    workflow_reader(const field& file, const workflow_context& context)
        : context_{context},
          directory_{std::filesystem::absolute(context.path).parent_path()},
          options_{.variables = context.variables,
                   .format = context.format,
                   .zone = nf::detail::read_zone(file["timezone"]).value_or(context.zone)} {
        const field variables = file["variables"];
        variables.require_object();
        for (const auto& variable : variables.value().items()) {
            options_.variables.try_emplace(variable.key(), variables[variable.key()].text());
        }
    }

    workflow read(const field& config) {
        workflow flow{
            .name = read_name(config["name"]), .draft = config["draft"].boolean(false), .zone = options_.zone};
        options_.key = flow.name;
        flow.saved = read_triggers(config["triggers"], flow.draft);
        flow.saved.options.name = flow.name;
        flow.saved.options.history = 100;
        read_job_options(config, flow.saved.options);
        config["steps"].for_each([&](const field& item) { flow.steps.push_back(read_step(item)); });
        flow.source = dump(config.value());
        return flow;
    }

private:
    std::string read_name(const field& value) {
        constexpr std::size_t longest = 200;
        std::string name = value.text("");
        if (name.empty() || name.size() > longest) {
            value.refuse(compose("a name of 1 to {} bytes", {longest}));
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
        list.for_each([&](const field& item) { exports += nf::detail::n8n::is_workflow(item) ? 1U : 0U; });
        lists_exports_ = exports > 1;

        nf::detail::trigger_joiner joiner;
        list.for_each([&](const field& item) {
            if (!is_start(item)) {
                nf::saved_trigger saved = in_file_zone(draft ? read_trigger(item, nf::now()) : read_deployed(item));
                saved.options.enabled = saved.options.enabled && !draft;
                joiner.add(std::move(saved));
            }
        });
        nf::saved_trigger joined = joiner.take();
        if (lists_exports_ && joined.triggers.empty()) {
            nf::detail::refuse_unscheduled(list);
        }
        return joined;
    }

    /// `item` with each trigger at its own activation, so that editing one node of an n8n export moves no other.
    nf::saved_trigger read_deployed(const field& item) {
        constexpr std::chrono::sys_days any_fixed_day{std::chrono::year{2000} / 1 / 1};
        nf::saved_trigger saved = read_trigger(item, any_fixed_day);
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
        return std::to_string(nf::detail::stable_hash(options_.key + "\n" + placed.to_string()));
    }

    nf::saved_trigger read_trigger(const field& item, nf::instant activation) {
        options_.activation = activation;
        if (item.value().is_string()) {
            return read_text(item);
        }
        return nf::detail::read_with_warnings(
            item, options_, lists_exports_ ? nf::detail::read_listed_trigger : nf::detail::read_one_trigger);
    }

    [[nodiscard]] nf::saved_trigger in_file_zone(nf::saved_trigger saved) const {
        for (std::size_t i = 0; i < saved.triggers.size(); ++i) {
            saved.triggers[i].when = saved.triggers[i].when.in(options_.zone);
            saved.sources[i].zone = saved.triggers[i].when.own_zone().value_or(options_.zone);
        }
        return saved;
    }

    [[nodiscard]] nf::saved_trigger read_text(const field& item) const {
        const field text = nf::detail::with_variables(item, options_);
        return nf::detail::single_trigger(text.accept(nf::schedule::parse(text.word(), {.key = options_.key})), {});
    }

    static void read_job_options(const field& config, nf::job_options& job) {
        const field limit = config["max_concurrent"];
        job.max_concurrent = limit.is("unlimited") ? nf::unlimited : limit.integer(1, 1'000'000, job.max_concurrent);
        job.when_busy = config["when_busy"].choice<nf::when_busy>({"skip", "wait", "replace"}, job.when_busy);
        job.catch_up = config["catch_up"].choice<nf::catch_up>({"none", "latest", "all"}, job.catch_up);
    }

    [[nodiscard]] any_step read_step(const field& config) const {
        if (is_trigger(config)) {
            config.fail("this is a trigger, which cannot be a step; move it to 'triggers'");
        }
        const word_list common{"type", "description"};
        config.refuse_misspelt_keys(common);
        const std::string_view type = step_types()[config["type"].choice(step_types())];
        if (type == "timer") {
            config.refuse_other_keys(common + nf::detail::timer_keys());
            return nf::detail::read_timer_step(config);
        }
        if (type == "python") {
            config.refuse_other_keys(common + word_list{"code", "timeout", "memory_mib"});
            return read_python_step(config);
        }
        config.refuse_other_keys(common + word_list{"command", "shell", "timeout"});
        return read_command_step(config, directory_);
    }

    const workflow_context& context_;
    std::string directory_;
    nf::read_options options_;
    std::set<std::string> names_;
    bool lists_exports_ = false;  ///< Whether the triggers being read are several of n8n's workflows.
};

std::vector<workflow> read_file(const field& file, const workflow_context& context) {
    workflow_reader reader{file, context};
    if (!file.has("workflows")) {
        file.refuse_misspelt_keys({"workflows"});
        if (!file.has("triggers") && nf::detail::recognise(file)) {
            file.fail(R"(this is a trigger alone; write {"name": "...", "triggers": [it], "steps": [...]})");
        }
        file.refuse_other_keys(lone_workflow_keys());
        return {reader.read(file)};
    }
    file.refuse_other_keys(file_keys() + word_list{"workflows"});
    if (file["workflows"].missing()) {
        file["workflows"].refuse("a list of workflows");
    }
    std::vector<workflow> workflows;
    file["workflows"].for_each([&](const field& config) {
        config.refuse_other_keys(workflow_keys());
        workflows.push_back(reader.read(config));
    });
    return workflows;
}

}  // namespace

std::string_view type_of(const any_step& link) {
    return step_types()[link.index()];
}

bool holds_workflows(const json& document) {
    if (!document.contains("triggers")) {
        return document.contains("workflows");
    }
    // Steps are optional, but a product's flow also has a name and triggers: it shows by keys that `run` refuses.
    const word_list keys = lone_workflow_keys();
    const auto present = std::ranges::count_if(keys, [&](std::string_view key) { return document.contains(key); });
    return document.contains("steps") || (document.contains("name") && std::cmp_equal(present, document.size()));
}

std::vector<workflow> read_workflows(const json& document, const workflow_context& context) {
    const auto read = [&](const field& file) { return read_file(file, context); };
    return about(context.path, nf::detail::read_document(document, read));
}

}  // namespace cli
