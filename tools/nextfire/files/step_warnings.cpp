#include "files/step_warnings.hpp"

#include <algorithm>
#include <filesystem>

#include "files/machine.hpp"
#include "files/shell_line.hpp"

namespace cli {
namespace {

bool knows_bash_syntax(const std::string& shell) {
    std::error_code is_no_path;
    const std::filesystem::path real = std::filesystem::canonical(shell, is_no_path);
    return is_among((is_no_path ? std::filesystem::path{shell} : real).filename().string(), " bash zsh ");
}

/// Whether a `>&` in `unquoted` is followed by anything but a descriptor.
bool duplicates_to_file(std::string_view unquoted) {
    for (std::size_t at = unquoted.find(">&"); at != std::string_view::npos; at = unquoted.find(">&", at + 1)) {
        const std::string_view target = trim(unquoted.substr(at + 2));
        if (target.find_first_of("0123456789-$") != 0) {
            return true;
        }
    }
    return false;
}

bool calls(const shell_line& line, std::string_view program) {
    return std::ranges::any_of(line.commands(), [program](const std::vector<std::string>& words) {
        const auto first = std::ranges::find_if_not(
            words, [](const std::string& word) { return is_among(word, " ! { do elif else if then until while "); });
        return first != words.end() && std::string_view{*first}.substr(first->starts_with('(') ? 1 : 0) == program;
    });
}

/// The names that stand in `text` as `{{name}}`.
std::vector<std::string> template_names(std::string_view text) {
    std::vector<std::string> names;
    for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
        text = trim(text.substr(open + 2));
        const std::string_view name = text.substr(0, text.find_first_not_of(name_characters));
        if (!name.empty() && trim(text.substr(name.size())).starts_with("}}")) {
            names.emplace_back(name);
        }
    }
    return names;
}

/// The first `{{name}}` that seems meant as a variable, since Python's f-strings and Go's templates have such too.
std::optional<std::string> misplaced_variable(const any_step& step,
                                              const std::map<std::string, std::string>& variables) {
    const auto* command = std::get_if<command_step>(&step);
    std::string text;
    if (command != nullptr) {
        text = dump({command->arguments, command->environment, command->directory});
    } else if (const auto* python = std::get_if<python_step>(&step)) {
        text = python->code;
    }
    for (const std::string& name : template_names(text)) {
        if (variables.contains(name) || (command != nullptr && !is_among(name, " else end "))) {
            return name;
        }
    }
    return std::nullopt;
}

/// Whether only a shell would make sense of an argument. Those after `-c` may get to one.
bool has_argument_for_shell(const command_step& step) {
    for (const std::string& argument : step.arguments) {
        if (is_among(argument, " -c -ec -lc ")) {
            break;
        }
        if (is_among(argument, " > >> < | || && & 2> 2>&1 &> ") || seems_to_expand(argument, step)) {
            return true;
        }
    }
    return false;
}

std::vector<std::string> warnings_of_command(const command_step& step) {
    std::vector<std::string> warnings;
    if (step.arguments.size() == 3 && step.arguments[0] == "/bin/sh" && step.arguments[1] == "-c") {
        warnings = warnings_of_bash_syntax(step.arguments[2], step.arguments[0], R"(write ["bash", "-c", "..."])");
    } else if (has_argument_for_shell(step)) {
        // An argument may be a password, so none is quoted.
        warnings.emplace_back(R"(no shell reads the list, so $NAME, ~, > and | are passed as they are; )"
                              R"(write one line, with "shell": true)");
    }
    for (const auto& [name, value] : step.environment) {
        if (seems_to_expand(value, step)) {
            warnings.push_back(compose("$NAME and ~ are not expanded in {}; write the value out", {quote{name}}));
        }
    }
    if (has_unexpanded_part(step.directory)) {
        warnings.emplace_back("$NAME and ~ are not expanded in 'cwd'; write the path out");
    }
    return warnings;
}

}  // namespace

bool seems_to_expand(std::string_view value, const command_step& step) {
    if (value.starts_with("~/")) {
        return true;
    }
    for (std::size_t at = value.find('$'); at != std::string_view::npos; at = value.find('$')) {
        value.remove_prefix(at + (value.substr(at).starts_with("${") ? 2 : 1));
        const std::string name{value.substr(0, value.find_first_not_of(name_characters))};
        if (name == "PATH" || name == "HOME" || name.starts_with("NEXTFIRE_") || variable_for(step, name)) {
            return true;
        }
    }
    return false;
}

std::vector<std::string> warnings_of_bash_syntax(std::string_view line, const std::string& shell,
                                                 std::string_view fix) {
    const shell_line parsed{line};
    std::vector<std::string> warnings;
    const auto warn_if = [&](bool is_there, std::string_view effect) {
        if (is_there && !knows_bash_syntax(shell)) {
            warnings.push_back(compose("{} is not bash, so {}; {}", {printable(shell), effect, fix}));
        }
    };
    warn_if(parsed.unquoted().find("&>") != std::string::npos,
            "&> and &>> put the command in the background, and its exit status is lost");
    warn_if(duplicates_to_file(parsed.unquoted()), ">& with a file fails");
    warn_if(calls(parsed, "source"), "'source' fails");
    warn_if(calls(parsed, "[["), "'[[' fails");
    return warnings;
}

std::vector<std::string> warnings_of_step(const any_step& step, const std::map<std::string, std::string>& variables) {
    const auto* command = std::get_if<command_step>(&step);
    std::vector<std::string> warnings = command != nullptr ? warnings_of_command(*command) : std::vector<std::string>{};
    if (const std::optional<std::string> name = misplaced_variable(step, variables)) {
        warnings.push_back(compose("{} is passed as it is, since variables apply only to triggers; write the value out",
                                   {quote{"{{" + *name + "}}"}}));
    }
    return warnings;
}

}  // namespace cli
