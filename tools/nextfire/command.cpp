#include "command.hpp"

namespace cli {
namespace {

std::string read_argument(const field& value) {
    std::string text = value.text();
    if (text.find('\0') != std::string::npos) {
        value.refuse("text with no NUL character");
    }
    return text;
}

std::vector<std::string> read_arguments(const field& command, bool shell) {
    if (shell) {
        if (command.word().empty()) {
            command.refuse(R"(one line for the shell, or leave out "shell")");
        }
        return {"/bin/sh", "-c", read_argument(command)};
    }
    if (!command.value().is_array() || command.value().empty()) {
        command.refuse(R"(a list such as ["ls", "-l"], or add "shell": true)");
    }
    std::vector<std::string> arguments;
    command.for_each([&](const field& argument) { arguments.push_back(read_argument(argument)); });
    return arguments;
}

json output_of(const std::string& printed, const process_observer& observer) {
    nf::result<json> parsed = nf::parse_json(printed, nf::json_comments::refuse);
    if (!parsed && nf::detail::trim(printed).starts_with('{')) {
        observer.log("its output is handed on as text: " + parsed.error().message());
    }
    if (!parsed || !parsed->is_structured()) {
        return {{"stdout", nf::detail::json_string(printed)}};
    }
    return parsed->is_object() ? *std::move(parsed) : json{{"items", *std::move(parsed)}};
}

}  // namespace

command_step read_command_step(const field& config, const std::string& directory) {
    command_step step{.arguments = read_arguments(config["command"], config["shell"].boolean(false)),
                      .directory = directory};
    if (!config["timeout"].missing()) {
        step.timeout = std::chrono::seconds{config["timeout"].integer(1, 31'536'000)};
    }
    return step;
}

nf::result<json> run_command(const command_step& step, const json& input, const process_observer& observer) {
    const process_request request{.arguments = step.arguments,
                                  .input = dump(input) + "\n",
                                  .directory = step.directory,
                                  .timeout = step.timeout,
                                  .max_output_mib = nf::max_json_size >> 20U};
    const nf::result<std::string> printed = run_process(request, observer);
    return printed ? nf::result<json>{output_of(*printed, observer)} : printed.error();
}

}  // namespace cli
