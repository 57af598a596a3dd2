#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process/descriptor.hpp"
#include "process/descriptor_limit.hpp"

// Nothing can run in a process that gets SIGKILL, so each step's program has a *keeper* for a parent: this executable
// again, under another name. It holds one end of a socket, and when the other closes it kills all that the program
// has started.
namespace cli {

/// What a keeper has for `argv[0]`. It leaves out "nextfire", so that `pkill nextfire` spares the keepers.
inline constexpr std::string_view keeper_name = "nf-keeper";

/// What a keeper is to run.
struct keeper_orders {
    std::vector<std::string> arguments{};    ///< The first is looked up on the PATH of `environment`, or else on ours.
    std::vector<std::string> environment{};  ///< Each as NAME=VALUE.
    std::string directory{};                 ///< Empty for here.
    std::vector<int> descriptors{};          ///< They become the program's 0, 1, 2 and so on.
    std::optional<int> held{};               ///< A descriptor that stays open for as long as the program lives.
    bool waits_for_all = false;              ///< Whether it lasts until all that it has started has ended.
    rlim_t descriptor_limit = original_descriptor_limit().rlim_cur;  ///< Its soft one.
};

/// How a kept program ended.
struct keeper_report {
    std::string failure{};       ///< Empty for exit status 0. Otherwise "exit status 3", or why it could not start.
    bool was_signalled = false;  ///< Whether it seems to have got SIGTERM, SIGINT or SIGHUP from outside nextfire.
    bool has_killed = false;     ///< Whether the keeper had to kill processes that were still running.
};

/// A program under its keeper. Destroying this object kills it, as does the death of this process.
class kept_program {
public:
    /// Throws `std::system_error` if the keeper cannot be started.
    explicit kept_program(const keeper_orders& orders);

    /// What to poll for the report.
    [[nodiscard]] int socket() const { return socket_.number(); }

    /// Sends the program's process group SIGTERM. All that it has started is killed within two seconds.
    void end_early() const;

    /// The report, once the program and its process group are gone. It is given once.
    [[nodiscard]] std::optional<keeper_report> take_report() const;

private:
    descriptor socket_;
};

/// The whole life of a keeper. Returns its exit status.
int keeper_main();

}  // namespace cli
