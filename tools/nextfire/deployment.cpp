#include "deployment.hpp"

#include <algorithm>

namespace cli {
namespace {

/// Whether `a` and `b` fire alike: the text of a workflow may stay while its variables or its zone change.
bool same_workflow(const workflow& a, const workflow& b) {
    const auto same_trigger = [&](const nf::trigger& x, const nf::trigger& y) { return a.draft || x.when == y.when; };
    return a.source == b.source && a.zone.name() == b.zone.name() &&
           std::ranges::equal(a.saved.triggers, b.saved.triggers, same_trigger);
}

/// `triggers`, less the fire at activation of each that `before` has had it for: an edit causes no run.
std::vector<nf::trigger> without_repeats(std::vector<nf::trigger> triggers, const workflow& before, nf::instant now) {
    for (nf::trigger& each : triggers) {
        const auto has_fired = [&](const nf::trigger& old) { return old.enabled && old.when == each.when; };
        if (each.since && std::ranges::any_of(before.saved.triggers, has_fired)) {
            // With no `since`, a one-shot that has only just passed would run.
            each.since = each.when.is_one_shot() ? std::optional{now} : std::nullopt;
        }
    }
    return triggers;
}

}  // namespace

deployment::deployment(workflow_context file, run_context runs, nf::store store)
    : file_{std::move(file)}, runs_{std::move(runs)}, store_{std::move(store)} {}

std::vector<workflow> deployment::read() {
    const std::string document = read_text_file(file_.path);
    read_workflows(document, file_);  // A trial, so that a file with a mistake activates nothing.

    const nf::instant now = runs_.jobs.now();
    std::map<std::string, nf::instant> active;
    workflow_context context = file_;
    context.activation = [&](const std::string& identity) {
        const auto known = activations_.find(identity);
        nf::instant since = known == activations_.end() ? now : known->second;
        if (store_ && known == activations_.end()) {
            since = nf::parse_instant(store_.remember("activation " + identity, nf::to_iso(now)).value()).value();
        }
        return active[identity] = since;
    };
    std::vector<workflow> flows = read_workflows(document, context);
    activations_ = std::move(active);
    return flows;
}

void deployment::publish() {
    const std::vector<workflow> flows = read();
    std::map<std::string, deployed_workflow> earlier;
    for (const deployed_workflow& deployed : workflows_) {
        earlier.emplace(deployed.version->get()->name, deployed);
    }
    workflows_.clear();
    for (const workflow& flow : flows) {
        auto found = earlier.extract(flow.name);
        deployed_workflow& deployed = workflows_.emplace_back(found ? found.mapped() : add(flow));
        logging_failure(flow.name, [&] { found ? update(deployed, flow) : activate(deployed, flow); });
    }
    for (const auto& [name, gone] : earlier) {
        if (logging_failure(name, [&] { runs_.jobs.remove(gone.job); })) {
            runs_.log.write(name, "removed");
        } else {
            workflows_.push_back(gone);
        }
    }
}

bool deployment::logging_failure(const std::string& name, const std::function<void()>& change) {
    try {
        change();
        return true;
    } catch (const nf::exception& failure) {
        runs_.log.write(name, compose("not published; reload when the store works again: {}", {failure.what()}));
        return false;
    }
}

deployed_workflow deployment::add(const workflow& flow) {
    const auto version = std::make_shared<current_version>(std::make_shared<const workflow>(flow));
    auto work = [version, runs = runs_](const nf::run& fired) { execute(version->get(), fired, runs); };
    const nf::result<nf::job_id> job = runs_.jobs.try_add(flow.saved.triggers, std::move(work), flow.saved.options);
    if (!job) {
        // Only a store can refuse it by now, and that should hold up no other workflow. The next publish tries again.
        runs_.log.write(flow.name, job.error().message());
        return {.version = version};
    }
    return {.job = *job, .version = version};
}

void deployment::activate(const deployed_workflow& deployed, const workflow& flow) {
    // A store remembers switches, but the file decides them.
    runs_.jobs.update(deployed.job, flow.saved.triggers, flow.saved.options);
    announce(deployed, "deployed");
}

void deployment::update(deployed_workflow& deployed, const workflow& flow) {
    if (!runs_.jobs.status(deployed.job)) {
        deployed = add(flow);
        activate(deployed, flow);
    } else if (!same_workflow(*deployed.version->get(), flow)) {
        const std::vector<nf::trigger> triggers =
            without_repeats(flow.saved.triggers, *deployed.version->get(), runs_.jobs.now());
        const std::shared_ptr<const workflow> before = deployed.version->get();
        deployed.version->set(std::make_shared<const workflow>(flow));
        try {
            runs_.jobs.update(deployed.job, triggers, flow.saved.options);
        } catch (const nf::exception&) {
            deployed.version->set(before);
            throw;
        }
        announce(deployed, "updated");
    }
}

void deployment::announce(const deployed_workflow& deployed, const char* verb) {
    const std::optional<nf::job_status> status = runs_.jobs.status(deployed.job);
    if (!status) {
        return;
    }
    const std::shared_ptr<const workflow> flow = deployed.version->get();
    std::string outlook = status->next_fire ? "next run " + nf::to_iso(*status->next_fire) : "no run is scheduled";
    if (flow->draft || status->state == nf::job_state::paused) {
        outlook = flow->draft ? "it is a draft, and does not fire" : "it is paused";
    }
    for (const std::string& warning : flow->saved.warnings) {
        runs_.log.write(flow->name, "warning: " + warning);
    }
    runs_.log.write(flow->name, compose("{}; {}", {verb, outlook}));
}

}  // namespace cli
