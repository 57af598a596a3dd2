#include "subcommands/preview.hpp"

#include <iostream>
#include <map>

#include "files/crontab.hpp"
#include "files/triggers.hpp"
#include "files/workflow_reader.hpp"

namespace cli {
namespace {

void print_warnings(const nf::saved_trigger& saved) {
    for (const std::string& warning : saved.warnings) {
        std::cerr << "nextfire: warning: " << warning << '\n';
    }
}

}  // namespace

preview::preview(const schedule_source& source)
    : default_zone_{about("--zone", nf::zone::locate(source.zone.value_or("UTC")))},
      from_{source.from ? about("--from", nf::parse_instant(*source.from, default_zone_)) : nf::now()},
      activation_{source.activation ? about("--activation", nf::parse_instant(*source.activation, default_zone_))
                                    : from_} {
    if (source.text.has_value() == source.config.has_value()) {
        fail(R"(give either a schedule, such as "0 9 * * mon-fri", or --config FILE)");
    }
    const nf::dialect dialect = about("--dialect", nf::parse_dialect(source.dialect));
    if (source.text) {
        const std::string key = source.key.value_or("");
        triggers_.push_back({.when = nf::schedule::parse(*source.text, {.dialect = dialect, .key = key}).value()});
    } else {
        read_config(source);
    }
    for (nf::trigger& each : triggers_) {
        each.when = each.when.in(default_zone_);
    }
}

void preview::read_config(const schedule_source& source) {
    const std::string text = read_text_file(*source.config);
    std::optional<nf::trigger_format> format;
    if (source.format) {
        format = choose<nf::trigger_format>("--format", *source.format,
                                            {"opencompany", "flowdrop", "n8n", "lenserfight", "factorythread"});
    }
    const bool is_json = !is_crontab(text, *source.config);
    const json document = is_json ? about(*source.config, nf::parse_json(text)) : json{};
    if (!is_json || holds_workflows(document)) {
        const workflow_context context{.path = *source.config,
                                       .variables = source.variables,
                                       .zone = source.zone ? std::optional{default_zone_} : std::nullopt,
                                       .activation = [this](const std::string& /*identity*/) { return activation_; },
                                       .format = format,
                                       .is_preview = true};
        for (const workflow& flow : read_workflows(text, context)) {
            print_warnings(flow.saved);
            for (nf::trigger& each : triggers_in_effect(flow.saved)) {
                each.name = compose("{}: {}", {flow.name, each.name});
                triggers_.push_back(std::move(each));
            }
        }
        return;
    }
    const nf::read_options options{.activation = activation_,
                                   .key = source.key.value_or("nextfire"),
                                   .variables = source.variables,
                                   .format = format,
                                   .zone = default_zone_};
    const nf::saved_trigger saved = about(*source.config, nf::read_trigger(document, options));
    print_warnings(saved);
    triggers_ = triggers_in_effect(saved);
}

nf::zone preview::zone() const {
    return zone_of_first(triggers_, default_zone_);
}

std::optional<nf::instant> preview::step_from(const nf::trigger& trigger, nf::instant time, heading way) const {
    const nf::schedule_context context{.origin = activation_};
    return way == heading::forwards ? trigger.when.next(time, context) : trigger.when.previous(time, context);
}

void preview::walk(nf::instant start, heading way, const std::function<bool(const fire&)>& visit) const {
    std::multimap<nf::instant, const nf::trigger*> pending;
    const auto arm = [&](const nf::trigger& trigger, nf::instant time) {
        if (const std::optional<nf::instant> tick = step_from(trigger, time, way)) {
            pending.emplace(*tick, &trigger);
        }
    };
    for (const nf::trigger& each : triggers_) {
        if (each.enabled) {
            const bool counts_start = way == heading::forwards && each.since == start;
            arm(each, counts_start ? start - std::chrono::milliseconds{1} : start);
        }
    }
    while (!pending.empty()) {
        const nf::instant at = way == heading::forwards ? pending.begin()->first : pending.rbegin()->first;
        const nf::schedule& first = pending.lower_bound(at)->second->when;
        fire found{at, first.own_zone().value_or(default_zone_), first.dst_effect_at(at, {.origin = activation_})};
        while (pending.contains(at)) {
            const nf::trigger& trigger = *pending.extract(pending.lower_bound(at)).mapped();
            if (!trigger.name.empty()) {
                found.triggers.push_back(trigger.name);
            }
            arm(trigger, at);
        }
        if (!visit(found)) {
            return;
        }
    }
}

}  // namespace cli
