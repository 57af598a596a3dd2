#include "daemon/deployment.hpp"

#include <algorithm>
#include <utility>

#include "daemon/signals.hpp"
#include "display/wording.hpp"
#include "files/triggers.hpp"

namespace cli {
namespace {

/// Whether `a` and `b` fire alike: the text of a workflow may stay while its variables or its zone change.
bool same_workflow(const workflow& a, const workflow& b) {
    const auto same_trigger = [&](const nf::trigger& x, const nf::trigger& y) { return a.draft || x.when == y.when; };
    return a.source == b.source && a.zone.name() == b.zone.name() &&
           a.saved.options.enabled == b.saved.options.enabled &&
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

std::vector<nf::trigger> switched_off(std::vector<nf::trigger> triggers) {
    for (nf::trigger& each : triggers) {
        each.enabled = false;
    }
    return triggers;
}

/// In one call, since with a store each call is a transaction.
job_statuses statuses_of(const nf::basic_scheduler& jobs) {
    job_statuses all;
    for (const nf::job_status& status : jobs.statuses()) {
        all.emplace(status.id, status);
    }
    return all;
}

std::vector<nf::trigger> triggers_of(const workflow& flow) {
    return flow.at_start ? start_up_triggers() : flow.saved.triggers;
}

std::string outlook_of(const workflow& flow, const nf::job_status& status, nf::instant now) {
    if (flow.draft) {
        return "it is a draft, and does not fire";
    }
    if (flow.at_start && status.state != nf::job_state::paused) {
        return "it runs at each start";
    }
    if (status.next_fire && *status.next_fire < now) {
        return compose("its tick of {} is due", {nf::to_iso(*status.next_fire)});
    }
    return status.state == nf::job_state::paused ? "it is paused" : outlook_text(status, flow.saved.triggers);
}

}  // namespace

deployment::deployment(workflow_context file, run_context runs, nf::store store)
    : file_{std::move(file)}, runs_{std::move(runs)}, store_{std::move(store)} {}

void deployment::load() {
    std::string document = read_text_file(file_.path);
    read_workflows(document, file_);  // A trial, so that a file with a mistake activates nothing.
    unpublished_ = std::move(document);
}

void deployment::heed_signals() {
    if (signal_inbox::is_quit_pending()) {
        throw interruption{};
    }
}

std::vector<workflow> deployment::read() {
    const nf::instant now = runs_.jobs.now();
    workflow_context context = file_;
    context.activation = [&](const std::string& identity) {
        heed_signals();
        if (store_ && !activations_.contains(identity)) {
            const std::string first = store_.remember("activation " + identity, nf::to_iso(now)).value();
            activations_.emplace(identity, nf::parse_instant(first).value());
        }
        return activations_.try_emplace(identity, now).first->second;
    };
    return read_workflows(unpublished_.value(), context);
}

std::optional<std::string> deployment::publish() try {
    refusal_.reset();
    const job_statuses known = statuses_of(runs_.jobs);  // First, so that an outage shows at once.
    apply(read(), known);
    if (!refusal_) {
        unpublished_.reset();
    }
    return refusal_;
} catch (const interruption&) {
    return std::nullopt;
}

void deployment::apply(const std::vector<workflow>& flows, const job_statuses& known) {
    std::map<std::string, deployed_workflow> earlier;
    for (deployed_workflow& deployed : std::exchange(workflows_, {})) {
        earlier.emplace(deployed.version->get()->name, std::move(deployed));
    }
    std::vector<change> changes;
    for (const workflow& flow : flows) {
        heed_signals();
        deployed_workflow& deployed = workflows_.emplace_back(take_earlier(flow, earlier));
        attempt(flow.name, [&] {
            if (const char* verb = deploy(deployed, flow, known)) {
                changes.push_back({deployed, verb});
            }
        });
    }
    announce(changes);
    for (const auto& [name, gone] : earlier) {
        heed_signals();
        if (!attempt(name, [this, &deployed = gone] { retire(deployed); })) {
            workflows_.push_back(gone);
        }
    }
}

void deployment::run_at_start() {
    for (const deployed_workflow& deployed : workflows_) {
        const std::shared_ptr<const workflow> flow = deployed.version->get();
        if (!flow->at_start) {
            continue;
        }
        try {
            const nf::job_status status = runs_.jobs.status(deployed.job).value_or(nf::job_status{});
            // A run that the last shutdown cut short goes on, and stands for this one.
            if (status.state != nf::job_state::paused && status.running == 0) {
                runs_.jobs.run_now(deployed.job);
            }
        } catch (const nf::exception& failure) {
            runs_.log.write_problem("store_failed", flow->name,
                                    compose("its run at start-up is lost: {}", {failure.what()}));
        }
    }
}

deployed_workflow deployment::take_earlier(const workflow& flow, std::map<std::string, deployed_workflow>& earlier) {
    if (const auto present = earlier.extract(flow.name)) {
        return present.mapped();
    }
    if (const auto absent = absent_.find(flow.name); absent != absent_.end()) {
        return absent->second;
    }
    return {.version = std::make_shared<current_version>(std::make_shared<const workflow>(flow))};
}

const char* deployment::deploy(deployed_workflow& deployed, const workflow& flow, const job_statuses& known) {
    const std::shared_ptr<const workflow> before = deployed.version->get();
    const bool is_back = absent_.contains(flow.name);
    // A store lists only the jobs that a daemon has, so it is asked about any other.
    const bool has_job = known.contains(deployed.job) || runs_.jobs.status(deployed.job);
    if (has_job && !is_back && deployed.is_settled && same_workflow(*before, flow)) {
        return nullptr;
    }
    if (has_job) {
        update(deployed, flow, without_repeats(triggers_of(flow), *before, runs_.jobs.now()));
    } else {
        add(deployed, flow, triggers_of(flow));
    }
    deployed.is_settled = true;
    absent_.erase(flow.name);
    return has_job && !is_back ? "updated" : "deployed";
}

bool deployment::attempt(const std::string& name, const std::function<void()>& edit) {
    try {
        edit();
        return true;
    } catch (const nf::exception& failure) {
        refusal_ = refusal_.value_or(compose("job {}: {}", {quote{name}, failure.what()}));
        return false;
    }
}

void deployment::add(deployed_workflow& deployed, const workflow& flow, const std::vector<nf::trigger>& triggers) {
    deployed.is_settled = false;
    deployed.version->set(std::make_shared<const workflow>(flow));
    auto work = [version = deployed.version, runs = runs_](const nf::run& fired) {
        execute(version->get(), fired, runs);
    };
    deployed.job = {};  // If the store refuses it, the next publish tries again.
    deployed.job = runs_.jobs.add(triggers, std::move(work), job_options_of(flow));
    // A store remembers switches, but the file decides them. It is asked first, since a write costs far more.
    if (!std::ranges::equal(runs_.jobs.triggers(deployed.job), triggers, {}, &nf::trigger_status::enabled,
                            &nf::trigger::enabled)) {
        runs_.jobs.update(deployed.job, triggers, job_options_of(flow));
    }
}

void deployment::update(deployed_workflow& deployed, const workflow& flow, const std::vector<nf::trigger>& triggers) {
    if (store_) {
        // A fleet falls back on what a member added when another leaves, so the new version has to be an `add`.
        runs_.jobs.release(deployed.job);
        add(deployed, flow, triggers);
        return;
    }
    // As with a store, the pause stays as it was set by hand, until the file's own changes.
    const bool was_enabled = deployed.version->get()->saved.options.enabled;
    deployed.version->set(std::make_shared<const workflow>(flow));
    runs_.jobs.update(deployed.job, triggers, job_options_of(flow));
    if (flow.saved.options.enabled != was_enabled) {
        was_enabled ? runs_.jobs.pause(deployed.job) : runs_.jobs.resume(deployed.job);
    }
}

void deployment::retire(const deployed_workflow& deployed) {
    const std::shared_ptr<const workflow> flow = deployed.version->get();
    if (store_) {
        runs_.jobs.release(deployed.job);
    } else {
        runs_.jobs.update(deployed.job, switched_off(flow->saved.triggers), job_options_of(*flow));
    }
    absent_.insert_or_assign(flow->name, deployed);
    runs_.log.write_event("removed", flow->name, "removed; it keeps its history, in case it comes back");
}

void deployment::announce(const std::vector<change>& changes) {
    const nf::instant now = runs_.jobs.now();
    job_statuses after;
    try {
        after = changes.empty() ? job_statuses{} : statuses_of(runs_.jobs);
    } catch (const nf::exception& failure) {
        runs_.log.write_problem("store_failed", {}, compose("the next runs cannot be read: {}", {failure.what()}));
    }
    for (const auto& [deployed, verb] : changes) {
        const std::shared_ptr<const workflow> flow = deployed.version->get();
        for (const std::string& warning : flow->saved.warnings) {
            runs_.log.write_event("warning", flow->name, "warning: " + warning);
        }
        const auto status = after.find(deployed.job);
        runs_.log.write_event(
            verb, flow->name,
            status == after.end() ? verb : compose("{}; {}", {verb, outlook_of(*flow, status->second, now)}));
    }
}

}  // namespace cli
