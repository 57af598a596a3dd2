#include "step_reader.hpp"

#include <algorithm>

namespace cli {
namespace {

/// In the order of the alternatives of `any_step`.
word_list step_types() {
    return {"timer", "python", "command"};
}

bool is_misplaced_trigger(const field& item) {
    const bool names_step = item.has("type") && item["type"].find_choice(step_types());
    return !names_step && (is_start(item) || nf::is_trigger(item));
}

/// Text that can be handed to a program.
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

std::map<std::string, std::string> read_environment(const field& variables) {
    variables.require_object();
    std::map<std::string, std::string> environment;
    for (const auto& variable : variables.value().items()) {
        const std::string& name = variable.key();
        if (name.empty() || name.find_first_of(std::string_view{"=\0", 2}) != std::string::npos) {
            variables[name].fail("this cannot name a variable; write a name with no '=' or NUL character");
        }
        environment[name] = read_argument(variables[name]);
    }
    return environment;
}

command_step read_command_step(const field& config, const std::filesystem::path& directory) {
    command_step step{.arguments = read_arguments(config["command"], config["shell"].boolean(false)),
                      .directory = config["cwd"].blank() ? directory : directory / read_argument(config["cwd"]),
                      .environment = read_environment(config["env"])};
    if (!config["timeout"].missing()) {
        step.timeout = std::chrono::seconds{config["timeout"].integer(1, 31'536'000)};
    }
    return step;
}

}  // namespace

std::string_view type_of(const any_step& link) {
    return step_types()[link.index()];
}

bool is_start(const field& item) {
    return item.is("start") || (item.has("type") && item["type"].is("start"));
}

any_step read_step(const field& config, const std::filesystem::path& directory) {
    if (is_misplaced_trigger(config)) {
        config.fail("this is a trigger, which cannot be a step; move it to 'triggers'");
    }
    config.refuse_misspelt_keys({"type", "description"});
    const std::string_view type = step_types()[config["type"].choice(step_types())];
    if (type == "timer") {
        config.refuse_other_keys({"type", "description", "duration", "unit"});
        return nf::read_timer(config).value();
    }
    if (type == "python") {
        config.refuse_other_keys({"type", "description", "code", "timeout", "memory_mib"});
        return read_python_step(config);
    }
    config.refuse_other_keys({"type", "description", "command", "shell", "timeout", "env", "cwd"});
    return read_command_step(config, directory);
}

}  // namespace cli
