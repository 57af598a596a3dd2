#include "workflow.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "step_reader.hpp"

namespace cli {
namespace {

constexpr std::chrono::days longest_span{365};

word_list file_keys() {
    return {"timezone", "variables", "description"};
}

word_list workflow_keys() {
    return {"name",        "draft", "triggers", "steps",  "max_concurrent", "when_busy", "catch_up",
            "description", "retry", "timeout",  "jitter", "history",        "grace",     "on_failure"};
}

word_list operator+(word_list first, const word_list& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Those of a file that is one workflow.
word_list lone_workflow_keys() {
    return workflow_keys() + word_list{"timezone", "variables"};
}

/// A length of time that is more than none.
std::chrono::milliseconds read_positive_span(const field& value) {
    const std::chrono::milliseconds span = value.duration(longest_span);
    if (span.count() == 0) {
        value.refuse("a time above 0, or leave the key out");
    }
    return span;
}

/// An object with the members of `retry_policy`.
nf::retry_policy read_retry(const field& config) {
    if (!config.value().is_object()) {
        config.refuse(R"(an object such as {"max_attempts": 3, "delay": "10s"})");
    }
    config.refuse_other_keys({"max_attempts", "delay", "factor", "max_delay"});
    nf::retry_policy retry{.max_attempts = config["max_attempts"].integer(1, 1'000'000)};
    if (const field delay = config["delay"]; !delay.missing()) {
        retry.delay = delay.duration(longest_span);
    }
    if (const field factor = config["factor"]; !factor.missing()) {
        const bool is_number = factor.value().is_number();
        retry.factor = is_number ? factor.value().get<double>() : factor.integer_within(1, 1000).value_or(0);
        if (retry.factor < 1 || retry.factor > 1000) {
            factor.refuse("a number in the range 1-1000: 1 for even pauses, or 2 to double them");
        }
    }
    if (const field limit = config["max_delay"]; !limit.missing()) {
        retry.max_delay = limit.duration(longest_span);
    }
    return retry;
}

/// Reads the workflows of one file.
class workflow_reader {
public:
    workflow_reader(const field& file, const workflow_context& context)
        : context_{context},
          directory_{std::filesystem::absolute(context.path).parent_path()},
          options_{.variables = context.variables,
                   .format = context.format,
                   .zone = nf::read_timezone(file["timezone"], context.zone).value()} {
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
        read_job_options(config, flow.saved.options);
        config["steps"].for_each([&](const field& item) { flow.steps.push_back(read_step(item, directory_)); });
        config["on_failure"].for_each(
            [&](const field& item) { flow.on_failure.push_back(read_step(item, directory_)); });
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
        list.for_each([&](const field& item) { exports += item.has("nodes") ? 1U : 0U; });
        options_.allow_unscheduled = exports > 1;

        std::vector<nf::saved_trigger> parts;
        list.for_each([&](const field& item) {
            if (!is_start(item)) {
                nf::saved_trigger saved = in_file_zone(draft ? read_trigger(item, nf::now()) : read_deployed(item));
                saved.options.enabled = saved.options.enabled && !draft;
                parts.push_back(std::move(saved));
            }
        });
        nf::saved_trigger joined = nf::join_triggers(std::move(parts));
        if (options_.allow_unscheduled && joined.triggers.empty()) {
            list.fail("each workflow is archived, or has no Schedule Trigger, Cron or Interval node; add one that has");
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

    static void read_job_options(const field& config, nf::job_options& job) {
        const field limit = config["max_concurrent"];
        job.max_concurrent = limit.is("unlimited") ? nf::unlimited : limit.integer(1, 1'000'000, job.max_concurrent);
        job.when_busy = config["when_busy"].choice<nf::when_busy>({"skip", "wait", "replace"}, job.when_busy);
        job.catch_up = config["catch_up"].choice<nf::catch_up>({"none", "latest", "all"}, job.catch_up);
        job.history = config["history"].integer(1, 100'000, 100);
        if (const field retry = config["retry"]; !retry.missing()) {
            job.retry = read_retry(retry);
        }
        if (const field timeout = config["timeout"]; !timeout.missing()) {
            job.timeout = read_positive_span(timeout);
        }
        if (const field jitter = config["jitter"]; !jitter.missing()) {
            job.jitter = jitter.duration(longest_span);
        }
        if (const field grace = config["grace"]; !grace.missing()) {
            job.grace = read_positive_span(grace);
        }
    }

    const workflow_context& context_;
    std::string directory_;
    nf::read_options options_;
    std::set<std::string> names_;
};

std::vector<workflow> read_file(const field& file, const workflow_context& context) {
    workflow_reader reader{file, context};
    if (!file.has("workflows")) {
        file.refuse_misspelt_keys({"workflows"});
        if (!file.has("triggers") && nf::is_trigger(file)) {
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

bool holds_workflows(const json& document) {
    if (!document.contains("triggers")) {
        return document.contains("workflows");
    }
    // Steps are optional, but a product's flow also has a name and triggers: it shows by keys that `run` refuses.
    const word_list keys = lone_workflow_keys();
    const auto present = std::ranges::count_if(keys, [&](std::string_view key) { return document.contains(key); });
    return document.contains("steps") || (document.contains("name") && std::cmp_equal(present, document.size()));
}

std::vector<workflow> read_workflows(std::string_view text, const workflow_context& context) {
    const json document = about(context.path, nf::parse_json(text));
    const auto read = [&](const field& file) { return read_file(file, context); };
    return about(context.path, nf::read_document(document, read));
}

}  // namespace cli
