#include "files/crontab_names.hpp"

#include <algorithm>
#include <map>

#include "files/shell_line.hpp"

namespace cli {
namespace {

std::string short_hash(std::string_view text) {
    std::string digits;
    for (std::uint64_t hash = nf::stable_hash(text); digits.size() < 8; hash /= 16) {
        digits += std::string_view{"0123456789abcdef"}[hash % 16];
    }
    return digits;
}

/// The file name in `word`, in characters that need no quotes on a command line.
std::string label_of(std::string_view word) {
    constexpr std::size_t longest = 40;
    std::string label{word.substr(word.rfind('/') + 1)};
    std::erase_if(label,
                  [](char c) { return c != '.' && c != '-' && name_characters.find(c) == std::string_view::npos; });
    return label.erase(0, label.find_first_of(name_characters)).substr(0, longest);
}

/// The first program that is not just preparing the way, or else the last that is. No argument is taken, since one
/// could be a password.
std::string main_program(std::string_view command) {
    const auto leads_up = [](const std::string& word) {
        return is_assignment(word) || is_among(word, " ! { do else exec if nohup then time ");
    };
    const shell_line line{command};
    std::string label = "job";
    for (const std::vector<std::string>& words : line.commands()) {
        const auto program = std::ranges::find_if_not(words, leads_up);
        if (program == words.end() || program->find_first_of(" \t") != std::string::npos ||
            label_of(*program).empty()) {
            continue;
        }
        label = label_of(*program);
        if (!is_among(*program, " cd command export for sleep source test ")) {
            break;
        }
    }
    return label;
}

const std::map<std::string, std::string>& variables_of(const workflow& job) {
    return std::get<command_step>(job.steps.front()).environment;
}

/// Adds to each twin's name a hash of those of its variables that not all of them have.
void name_by_variables(const std::vector<workflow*>& twins) {
    std::map<std::pair<const std::string, std::string>, std::size_t> holders;
    for (const workflow* twin : twins) {
        for (const auto& variable : variables_of(*twin)) {
            ++holders[variable];
        }
    }
    for (workflow* twin : twins) {
        std::string own;
        for (const auto& variable : variables_of(*twin)) {
            own += holders[variable] == twins.size() ? "" : variable.first + "=" + variable.second + "\n";
        }
        twin->name += own.empty() ? "" : "-" + short_hash(own);
    }
}

}  // namespace

std::optional<std::string> pinned_name(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (!line.starts_with('#') || colon == std::string_view::npos) {
        return std::nullopt;
    }
    const json key = trim(line.substr(1, colon - 1));
    const std::string_view name = trim(line.substr(colon + 1));
    return field{key}.is("name") && !name.empty() ? std::optional{std::string{name}} : std::nullopt;
}

std::string name_of_cron_job(std::string_view schedule, std::string_view command) {
    return main_program(command) + "-" + short_hash(compose("{} {}", {schedule, shell_line{command}.evenly_spaced()}));
}

void tell_twins_apart(std::vector<workflow>& jobs) {
    std::map<std::string, std::vector<workflow*>> by_name;
    for (workflow& job : jobs) {
        by_name[job.name].push_back(&job);
    }
    for (const auto& [name, twins] : by_name) {
        name_by_variables(twins);
    }
    std::map<std::string, int> uses;
    for (workflow& job : jobs) {
        int& use = ++uses[job.name];
        while (use > 1 && by_name.contains(compose("{}-{}", {job.name, use}))) {
            ++use;  // A comment has given that name to another job.
        }
        job.name += use == 1 ? "" : compose("-{}", {use});
        job.saved.options.name = job.name;
    }
}

}  // namespace cli
