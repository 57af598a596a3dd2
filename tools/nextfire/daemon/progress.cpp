#include "daemon/progress.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

// A checkpoint is lines of JSON: a header and the data for the position in `steps`, then the same for `on_failure`.
namespace cli {
namespace {

/// A scheduler gives a run up after a few crashes with no new checkpoint, as their likely cause. A step is a process
/// of its own, and can be the cause only by using up the machine, so a checkpoint counts this many attempts as new.
constexpr int most_attempts_as_progress = 20;

std::string text_of(const any_step& step) {
    if (const auto* timer = std::get_if<nf::timer_step>(&step)) {
        return std::to_string(timer->length().count());
    }
    if (const auto* python = std::get_if<python_step>(&step)) {
        return python->code;
    }
    const auto& command = std::get<command_step>(step);
    std::string text = command.input.value_or("");
    for (const std::string& argument : command.arguments) {
        text += '\0' + argument;
    }
    return text;
}

/// A name for each step that stays while others are added, removed or edited. Steps that are alike are numbered.
std::vector<std::string> names_of(const std::vector<any_step>& steps) {
    std::map<std::string, int> uses;
    std::vector<std::string> names;
    for (const any_step& step : steps) {
        const std::string name = compose("{} {}", {type_of(step), std::to_string(nf::stable_hash(text_of(step)))});
        names.push_back(compose("{} {}", {name, ++uses[name]}));
    }
    return names;
}

json header_of(const chain_position& position, const std::vector<any_step>& steps, int attempt) {
    const std::vector<std::string> names = names_of(steps);
    const bool is_waiting = position.timer_start.has_value();
    return {{"finished", position.step > 0 ? names[position.step - 1] : ""},
            {"under_way", position.step < names.size() ? names[position.step] : ""},
            {"timer_start", is_waiting ? nf::to_iso(*position.timer_start) : ""},
            {"is_whole", position.data.is_whole()},
            {"first_attempt", position.first_attempt},
            {"attempt", is_waiting ? attempt : std::min(attempt, position.first_attempt + most_attempts_as_progress)}};
}

/// After the step that finished last or at the one that was under way, whichever is further on.
std::size_t find_step(const json& header, const std::vector<any_step>& steps) {
    const std::vector<std::string> names = names_of(steps);
    const std::string finished_name = header.at("finished");
    const auto finished = std::ranges::find(names, finished_name);
    const auto under_way = std::ranges::find(names, header.at("under_way").get<std::string>());
    if (finished_name.empty()) {
        return 0;
    }
    if (finished == names.end() && under_way == names.end()) {
        fail(
            "the workflow no longer has the step that this run finished last, nor the one after it, so the run "
            "cannot go on; start a new run");
    }
    const auto after_finished = finished == names.end() ? names.begin() : finished + 1;
    const auto place = under_way == names.end() ? after_finished : std::max(after_finished, under_way);
    return static_cast<std::size_t>(place - names.begin());
}

chain_position read_position(const json& header, std::string_view data, const std::vector<any_step>& steps) {
    chain_position position{.step = find_step(header, steps),
                            .data = step_data::from_text(data, header.at("is_whole")),
                            .first_attempt = header.at("first_attempt")};
    const std::string timer_start = header.at("timer_start");
    if (!timer_start.empty() && position.step < steps.size() &&
        std::holds_alternative<nf::timer_step>(steps[position.step])) {
        position.timer_start = nf::parse_instant(timer_start).value();
    }
    return position;
}

failure_handling read_handling(const json& header, std::string_view data, const workflow& flow) {
    return {{.outcome = header.at("timed_out") ? nf::outcome::timed_out : nf::outcome::failed,
             .error = header.at("error"),
             .last_words = header.at("last_words")},
            read_position(header, data, flow.on_failure)};
}

}  // namespace

std::string to_checkpoint(const run_progress& progress, const workflow& flow, int attempt) {
    std::string text = dump(header_of(progress.position, flow.steps, attempt)) + '\n' + progress.position.data.text();
    if (progress.handling) {
        const auto& [failure, position] = *progress.handling;
        json header = header_of(position, flow.on_failure, attempt);
        header["timed_out"] = failure.outcome == nf::outcome::timed_out;
        header["error"] = json_string(failure.error);
        header["last_words"] = json_string(failure.last_words);
        text += '\n' + dump(header) + '\n' + position.data.text();
    }
    return text;
}

run_progress from_checkpoint(std::string_view text, const workflow& flow) try {
    std::istringstream stream{std::string{text}};
    std::vector<std::string> lines;
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(std::move(line));
    }
    lines.resize(4);
    run_progress progress{read_position(json::parse(lines[0]), lines[1], flow.steps)};
    if (!lines[2].empty()) {
        progress.handling = read_handling(json::parse(lines[2]), lines[3], flow);
    }
    return progress;
} catch (const json::exception&) {
    fail("the run's checkpoint was not written by this command, so the run cannot go on; start a new run");
}

}  // namespace cli
