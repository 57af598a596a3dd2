#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common.hpp"
#include "subcommands/subcommands.hpp"

namespace cli {

/// Which way to look.
enum class heading { forwards, backwards };

/// One instant at which a schedule, or at least one of a file's triggers, fires.
struct fire {
    nf::instant at{};
    nf::zone zone{};
    nf::dst_effect effect = nf::dst_effect::none;
    std::vector<std::string> triggers{};  ///< Those that have a name.
};

/// The schedule or the file that `next` and `explain` were given. Its triggers all have a zone.
class preview {
public:
    /// Throws `nextfire::exception` for bad input.
    explicit preview(const schedule_source& source);

    [[nodiscard]] nf::instant from() const { return from_; }
    [[nodiscard]] const std::vector<nf::trigger>& triggers() const { return triggers_; }

    /// The zone of the first trigger.
    [[nodiscard]] nf::zone zone() const;

    /// Calls `visit` for each fire beyond `start`, in order, until it returns false. Going forwards, a fire at
    /// activation counts too if that is `start`.
    void walk(nf::instant start, heading way, const std::function<bool(const fire&)>& visit) const;

private:
    void read_config(const schedule_source& source);
    [[nodiscard]] std::optional<nf::instant> step_from(const nf::trigger& trigger, nf::instant time, heading way) const;

    nf::zone default_zone_;
    nf::instant from_;
    nf::instant activation_;
    std::vector<nf::trigger> triggers_;
};

}  // namespace cli
