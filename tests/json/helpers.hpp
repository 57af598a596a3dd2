#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/ext/json.hpp>

#include "support/catch.hpp"

namespace nf = nextfire;
using namespace std::chrono_literals;
using nlohmann::json;

using simulation = nf::scheduler<nf::manual_clock, nf::inline_executor>;

inline nf::instant at(std::string_view text) {
    return nf::parse_instant(text).value();
}

/// A Wednesday, at a time that lies on no grid.
inline nf::instant activation() {
    return at("2027-03-10T10:07:12.345Z");
}

inline nf::read_options usual_options() {
    return {.activation = activation(), .key = "flow 7", .variables = {{"hour", "9"}, {"unit", "week"}, {"n", "3"}}};
}

inline nf::saved_trigger saved_from(std::string_view text, const nf::read_options& options = usual_options()) {
    return nf::read_trigger(text, options).value();
}

/// Why `text` is refused; empty if it is not.
inline std::string refusal(std::string_view text, const nf::read_options& options = usual_options()) {
    return nf::read_trigger(text, options).error().message();
}

/// What `text` is warned of, a line for each.
inline std::string warnings(std::string_view text, const nf::read_options& options = usual_options()) {
    std::string lines;
    for (const std::string& warning : saved_from(text, options).warnings) {
        lines += (lines.empty() ? "" : "\n") + warning;
    }
    return lines;
}

/// The usual options, for a scheduler whose zone is `name`.
inline nf::read_options in_zone(std::string_view name) {
    nf::read_options options = usual_options();
    options.zone = nf::zone::locate(name).value();
    return options;
}

/// The first trigger's first three fires after activation, in UTC and without the year or the seconds if they are
/// 2027 and 00: "03-10T10:10 03-10T10:15 03-10T10:20".
inline std::string fires(std::string_view text, const nf::read_options& options = usual_options()) {
    const nf::schedule when = saved_from(text, options).triggers.at(0).when;
    std::string list;
    std::optional<nf::instant> fire = when.next(options.activation, {options.zone});
    for (int i = 0; i < 3 && fire; ++i, fire = when.next(*fire, {options.zone})) {
        const std::string iso = nf::to_iso(*fire);
        const std::size_t first = iso.starts_with("2027-") ? 5 : 0;
        list += (i == 0 ? "" : " ") + iso.substr(first, iso.size() - first - (iso.ends_with(":00Z") ? 4 : 1));
    }
    return list;
}

/// A saved trigger in a simulated scheduler, with the output of each of its runs.
struct deployed {
    explicit deployed(std::string_view text, nf::zone default_zone = {})
        : saved{saved_from(text)}, jobs{clock, {}, {.zone = default_zone}} {
        id = jobs.add(saved.triggers, [this](const nf::run& run) { keep(run); }, saved.options);
    }

    void keep(const nf::run& run) {
        outputs.push_back(nf::output(saved, run));
        if (stays_busy) {
            unfinished.push_back(run.defer());
        }
    }

    [[nodiscard]] nf::job_status status() const { return jobs.status(id).value(); }

    nf::saved_trigger saved;
    nf::manual_clock clock{activation()};
    std::vector<json> outputs;
    bool stays_busy = false;  ///< If set, runs end only when their token in `unfinished` does.
    simulation jobs;
    std::vector<nf::completion> unfinished;
    nf::job_id id;
};

/// How many runs there are when the scheduler first looks at the clock `late` after the first tick of `text`.
inline std::size_t runs_when_late(std::string_view text, std::chrono::seconds late) {
    deployed flow{text};
    flow.jobs.on_event([](const nf::event& /*missed*/) {});
    flow.clock.advance_to(flow.status().next_fire.value() + late);
    flow.jobs.poll();
    return flow.outputs.size();
}

inline auto starts_with(const std::string& beginning) {
    return Catch::Matchers::StartsWith(beginning);
}
