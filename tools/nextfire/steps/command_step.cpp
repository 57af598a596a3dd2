#include "steps/command_step.hpp"

#include <utility>

namespace cli {
namespace {

step_data output_of(const std::string& printed, const process_observer& observer) {
    const nf::result<json> parsed = nf::parse_json(printed, nf::json_comments::refuse);
    if (!parsed && trim(printed).starts_with('{')) {
        // The cause may quote the output, which is not for the log; so may a place that is a path of keys.
        const std::string& mistake = parsed.error().message();
        const std::string place = mistake.substr(0, mistake.find(':'));
        const bool is_line_and_column = place.starts_with("line ") && place.find(", column ") != std::string::npos;
        observer.log("its output is not valid JSON, so it is handed on as text" +
                     (is_line_and_column ? ": " + place : ""));
    }
    if (!parsed || !parsed->is_structured()) {
        return step_data{json{{"stdout", json_string(printed)}}};
    }
    if (parsed->is_object()) {
        return step_data::from_text(printed);
    }
    return step_data::from_text(R"({"items":)" + printed.substr(printed.find('[')) + '}');
}

}  // namespace

step_result run_command_step(const command_step& step, const step_data& input,
                             std::map<std::string, std::string> variables, const process_observer& observer) {
    variables.insert(step.environment.begin(), step.environment.end());
    // Only by running a program can we tell whether it needs its input. If that is not whole, it gets a blank line.
    const process_request request{.arguments = step.arguments,
                                  .input = step.input ? *step.input : (input.is_whole() ? input.text() : "") + '\n',
                                  .watches_input = !step.input && !input.is_whole(),
                                  .directory = step.directory,
                                  .environment = std::move(variables),
                                  .timeout = step.timeout,
                                  .max_output_mib = nf::max_json_size >> 20U,
                                  .may_overflow = true,
                                  .waits_for_all = step.waits_for_all};
    process_result done = supervise(request, observer);
    if (done.has_killed) {
        const bool has_exited =
            done.ending.outcome == nf::outcome::succeeded || done.ending.outcome == nf::outcome::failed;
        observer.log(has_exited
                         ? "what it left in the background has been killed; wait for that, or start it with setsid"
                         : "its processes that were still running have been killed");
    }
    if (done.has_read_input && done.ending.outcome != nf::outcome::cancelled) {
        return lacking_input();
    }
    if (done.ending.outcome != nf::outcome::succeeded) {
        return {std::move(done.ending)};
    }
    return {.output = done.has_overflowed ? step_data::in_place_of(done.output) : output_of(done.output, observer)};
}

}  // namespace cli
