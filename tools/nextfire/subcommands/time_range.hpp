#pragma once

#include <optional>

#include "common.hpp"
#include "subcommands/subcommands.hpp"

namespace cli {

/// A range of time with both ends included. An end that was not given is open.
struct time_range {
    std::optional<nf::instant> from{};
    std::optional<nf::instant> to{};
    nf::zone zone{};  ///< The one that it was read in.
};

/// Reads times with no offset in `--zone`, or else in `fallback`. A date alone as `--to` takes in that whole day.
time_range read_time_range(const range_arguments& typed, const nf::zone& fallback);

}  // namespace cli
