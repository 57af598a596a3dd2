#include "files/step_reader.hpp"

#include "files/options_reader.hpp"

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

void read_environment(const field& variables, command_step& step, findings& found) {
    variables.require_object();
    for (const auto& variable : variables.value().items()) {
        found.attempt([&] {
            const std::string& name = variable.key();
            if (name.empty() || name.find_first_of(std::string_view{"=\0", 2}) != std::string::npos) {
                variables[name].fail("this cannot name a variable; write a name with no '=' or NUL character");
            }
            step.environment[name] = read_argument(variables[name]);
        });
    }
}

command_step read_command_step(const field& config, const std::filesystem::path& directory, findings& found) {
    found.allow_keys(config, {"type", "description", "command", "shell", "timeout", "env", "cwd"});
    command_step step{.directory = directory};
    found.attempt([&] { step.arguments = read_arguments(config["command"], config["shell"].boolean(false)); });
    found.attempt([&] { read_environment(config["env"], step, found); });
    if (const field folder = config["cwd"]; !folder.blank()) {
        found.attempt([&] { step.directory = directory / read_argument(folder); });
    }
    if (const field timeout = config["timeout"]; !timeout.missing()) {
        found.attempt([&] { step.timeout = std::chrono::ceil<std::chrono::seconds>(read_positive_span(timeout)); });
    }
    return step;
}

any_step read_step(const field& config, const std::filesystem::path& directory, findings& found) {
    if (is_misplaced_trigger(config)) {
        config.fail("this is a trigger, which cannot be a step; move it to 'triggers'");
    }
    if (!config.has("type")) {
        config.refuse_misspelt_keys({"type"});
    }
    const std::string_view type = step_types()[config["type"].choice(step_types())];
    if (type == "command") {
        return read_command_step(config, directory, found);
    }
    if (type == "timer") {
        const std::size_t mistakes_before = found.mistakes().size();
        found.allow_keys(config, {"type", "description", "duration", "unit"});
        // The library would tell of a misspelt key a second time.
        return found.mistakes().size() == mistakes_before ? nf::read_timer(config).value() : nf::timer_step{};
    }
    found.allow_keys(config, {"type", "description", "code", "timeout", "memory_mib"});
    python_step step{.code = config["code"].word().empty() ? "" : config["code"].text()};
    found.attempt([&] { step = read_python_step(config); });
    return step;
}

}  // namespace

std::string_view type_of(const any_step& link) {
    return step_types()[link.index()];
}

bool is_start(const field& item) {
    return item.is("start") || (item.has("type") && item["type"].is("start"));
}

std::vector<any_step> read_steps(const field& list, const std::filesystem::path& directory, findings& found) {
    std::vector<any_step> steps;
    list.for_each([&](const field& config) {
        if (found.attempt([&] { steps.push_back(read_step(config, directory, found)); })) {
            found.keep({config.path(), steps.back()});
        }
    });
    return steps;
}

}  // namespace cli
