#include "files/step_checks.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "files/machine.hpp"
#include "files/shell_line.hpp"
#include "process/spawn.hpp"

namespace cli {
namespace {

/// A Python step that compiles the code of others, and runs none. 1024 asks for the syntax tree.
constexpr const char* python_checker = R"(
def mistakes_in(code):
    try:
        compile(code, "<code>", "exec")
        statements = compile(code, "<code>", "exec", 1024).body
    except Exception as error:
        line = getattr(error, "lineno", None)
        return [f"line {line}: " * bool(line) + f"{type(error).__name__}: {getattr(error, 'msg', error)}"]
    imports = [each for each in statements if type(each).__name__ in ("Import", "ImportFrom")]
    return [f"line {each.lineno}: import is not allowed; use the names that are offered" for each in imports]

output = {"mistakes": [mistakes_in(code) for code in input_data["codes"]]}
)";

/// Compiles all the Python in one go. That is done in the sandbox, so it also shows whether there is one.
void check_python(findings& found) {
    std::vector<std::string> places;
    json codes = json::array();
    for (const auto& [place, step] : found.steps()) {
        if (const auto* python = std::get_if<python_step>(&step)) {
            places.push_back(place);
            codes.push_back(python->code);
        }
    }
    if (places.empty()) {
        return;
    }
    json mistakes;
    const python_step checker{.code = python_checker, .timeout = std::chrono::minutes{5}, .memory_mib = 4096};
    found.attempt([&] { mistakes = run_python(checker, {{"codes", codes}}, {}).value().at("mistakes"); },
                  places.front());
    for (std::size_t i = 0; i < mistakes.size(); ++i) {
        for (const json& mistake : mistakes[i]) {
            found.add(compose("{}.code: {}", {places.at(i), printable(mistake.get<std::string>())}));
        }
    }
}

void require_expanded(const std::string& path) {
    if (has_unexpanded_part(path)) {
        fail("there is no {}, since $NAME and ~ are not expanded; write the path out", {quote{path}});
    }
}

void require_folder(const std::string& path) {
    require_expanded(path);
    if (!is_folder(path)) {
        fail("there is no folder {} to start in; create it, or name another", {quote{path}});
    }
}

void require_program(const command_step& step, const std::string& program) {
    if (can_start(step, program)) {
        return;
    }
    if (program.find('/') == std::string::npos) {
        if (variable_for(step, "PATH").value_or("").find('$') != std::string::npos) {
            fail("{} is not found, since $NAME is not expanded in PATH; write its folders out", {quote{program}});
        }
        fail("there is no program {} on the PATH; install it, or write its whole path", {quote{program}});
    }
    const std::string path = (std::filesystem::path{step.directory} / program).lexically_normal();
    require_expanded(path);
    std::error_code ignored;
    fail(std::filesystem::is_regular_file(path, ignored) ? "{} may not be run; make it executable with chmod +x"
                                                         : "there is no program {}; install it, or correct the path",
         {quote{path}});
}

/// What the shell makes of `word`, if that is certain: it has nothing to expand but the home folder.
std::optional<std::string> literal_path(std::string_view word, const command_step& step) {
    std::string home;
    for (const std::string_view prefix : {"~/", "$HOME/", "${HOME}/"}) {
        if (word.starts_with(prefix)) {
            home = variable_for(step, "HOME").value_or("");
            word.remove_prefix(prefix.size() - 1);
        }
    }
    const bool is_literal = word.find_first_of("$`'\"\\*?[({<>~") == std::string_view::npos;
    return is_literal ? std::optional{home + std::string{word}} : std::nullopt;
}

/// Looks for the first program of a line, after any `cd`. A later one may be guarded by a test, or be made on the way.
void require_first_program(command_step step, const shell_line& line) {
    for (const std::vector<std::string>& words : line.commands()) {
        const auto first = std::ranges::find_if(
            words, [](const std::string& word) { return !is_assignment(word) || word.starts_with("PATH="); });
        if (first == words.end() || is_assignment(*first)) {
            return;
        }
        const bool changes_folder = *first == "cd" && words.end() - first == 2;
        const std::optional<std::string> path = literal_path(changes_folder ? words.back() : *first, step);
        if (!path || is_built_into_shell(*path)) {
            return;
        }
        if (!changes_folder) {
            require_program(step, *path);
            return;
        }
        step.directory = std::filesystem::path{step.directory} / *path;
        require_folder(step.directory);
    }
}

/// Whether `step` hands a line to one of the system's shells. Any other could be the user's own program.
bool is_for_system_shell(const command_step& step) {
    constexpr std::array<std::string_view, 6> shells{"/bin/sh",     "/bin/bash",     "/bin/dash",
                                                     "/usr/bin/sh", "/usr/bin/bash", "/usr/bin/dash"};
    return step.arguments.size() == 3 && step.arguments[1] == "-c" && std::ranges::count(shells, step.arguments[0]) > 0;
}

/// With -n a shell reads a line and runs none of it, so it needs no keeper, which would cost several times as much.
/// With no environment it reads no start-up file.
void require_shell_syntax(const std::string& shell, const std::string& line) {
    const descriptor input = file_holding(line);
    const descriptor said = file_in_memory();
    const pid_t child = spawn(
        {.program = shell, .arguments = {shell, "-n"}, .descriptors = {input.number(), said.number(), said.number()}});
    int status = 0;
    checked(waitpid(child, &status, 0), "waitpid");
    if (status != 0) {
        std::string complaint(2000, '\0');
        complaint.resize(
            static_cast<std::size_t>(checked(pread(said.number(), complaint.data(), complaint.size(), 0), "read")));
        fail("{}", {complaint.empty() ? shell + " -n refuses the line"
                                      : printable(complaint.substr(0, complaint.find('\n')))});
    }
}

void check_command_step(const command_step& step, const std::string& place, findings& found) {
    const bool has_folder = found.attempt([&] { require_folder(step.directory); }, place);
    if (step.arguments.empty() || !found.attempt([&] { require_program(step, step.arguments[0]); }, place)) {
        return;
    }
    if (is_for_system_shell(step)) {
        found.attempt([&] { require_shell_syntax(step.arguments[0], step.arguments[2]); }, place);
        if (has_folder) {
            found.attempt([&] { require_first_program(step, shell_line{step.arguments[2]}); }, place);
        }
    }
}

}  // namespace

void check_steps(findings& found) {
    for (const auto& [place, step] : found.steps()) {
        if (const auto* command = std::get_if<command_step>(&step)) {
            check_command_step(*command, place, found);
        }
    }
    check_python(found);
}

}  // namespace cli
