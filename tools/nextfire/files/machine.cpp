#include "files/machine.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace cli {
namespace {

/// What `getpwnam_r` or `getpwuid_r` finds for `key`.
template <class Key>
std::optional<account> find_account(int (*look_up)(Key, passwd*, char*, std::size_t, passwd**), Key key) {
    std::vector<char> storage(16'384);
    passwd entry{};
    passwd* found = nullptr;
    look_up(key, &entry, storage.data(), storage.size(), &found);
    return found == nullptr ? std::nullopt : std::optional{account{entry.pw_name, entry.pw_dir}};
}

bool is_executable_file(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<account> own_account() {
    return find_account(getpwuid_r, geteuid());
}

bool is_user(const std::string& name) {
    return find_account(getpwnam_r, name.c_str()).has_value();
}

std::optional<std::string> variable_for(const command_step& step, const std::string& name) {
    if (const auto own = step.environment.find(name); own != step.environment.end()) {
        return own->second;
    }
    const char* inherited = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
    return inherited == nullptr ? std::nullopt : std::optional<std::string>{inherited};
}

bool can_start(const command_step& step, const std::string& program) {
    const std::filesystem::path start{step.directory};
    if (program.find('/') != std::string::npos) {
        return is_executable_file(start / program);
    }
    std::istringstream folders{variable_for(step, "PATH").value_or("/bin:/usr/bin")};
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (is_executable_file(start / folder / program)) {
            return true;
        }
    }
    return false;
}

bool has_unexpanded_part(const std::filesystem::path& path) {
    const auto is_unexpanded = [](const std::filesystem::path& part) {
        return part.native().starts_with('~') || part.native().starts_with('$');
    };
    std::error_code ignored;
    return std::ranges::any_of(path, is_unexpanded) && !std::filesystem::exists(path, ignored);
}

bool is_folder(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

}  // namespace cli
