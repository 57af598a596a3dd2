#include "process/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>

#include <algorithm>

#include "common.hpp"

namespace cli {
namespace {

/// `texts` as a list that ends with a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1, nullptr);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

/// Copies of `numbers` that lie above all their targets, so that putting one in place overwrites no other.
std::vector<descriptor> out_of_the_way(const std::vector<int>& numbers) {
    std::vector<descriptor> copies;
    copies.reserve(numbers.size());
    for (const int number : numbers) {
        copies.emplace_back(checked(fcntl(number, F_DUPFD_CLOEXEC, static_cast<int>(numbers.size())), "dup"));
    }
    return copies;
}

}  // namespace

pid_t spawn(spawn_request request) {
    const std::vector<descriptor> sources = out_of_the_way(request.descriptors);
    posix_spawn_file_actions_t files{};
    posix_spawn_file_actions_init(&files);
    int target = 0;
    for (const descriptor& source : sources) {
        posix_spawn_file_actions_adddup2(&files, source.number(), target++);
    }
    posix_spawn_file_actions_addclosefrom_np(&files, target);

    // A child inherits blocked and ignored signals, and ours would make it deaf to SIGTERM and SIGPIPE.
    sigset_t none{};
    sigset_t all{};
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, request.blocks_signals ? &all : &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    pid_t id = 0;
    const int failure = posix_spawnp(&id, request.program.c_str(), &files, &attributes,
                                     pointers_to(request.arguments).data(), pointers_to(request.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0) {
        throw std::system_error{failure, std::generic_category(), compose("cannot run {}", {quote{request.program}})};
    }
    return id;
}

std::vector<std::string> own_environment() {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        variables.emplace_back(*variable);
    }
    return variables;
}

descriptor file_in_memory() {
    return descriptor{checked(memfd_create("nextfire", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create")};
}

descriptor file_holding(std::string_view content) {
    descriptor file = file_in_memory();
    while (!content.empty()) {
        const ssize_t written = checked(write(file.number(), content.data(), content.size()), "write");
        content.remove_prefix(static_cast<std::size_t>(written));
    }
    // Sealed, or a sandboxed child could fill it past its limit on memory.
    checked(fcntl(file.number(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW), "fcntl");
    lseek(file.number(), 0, SEEK_SET);
    return file;
}

}  // namespace cli
