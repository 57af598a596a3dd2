#pragma once

#include <cstddef>
#include <string>

#include "harness.hpp"

namespace bench {

/// How many jobs graphile-worker runs at once, and so how many nextfire does beside it.
inline constexpr int peer_concurrency = 24;

/// Has graphile.cjs take one of its measures, on the server that the stores are on.
inline seconds time_graphile(const std::string& measure, std::size_t size) {
    store_support::process node{{"env", std::string{"NODE_PATH="} + NEXTFIRE_GRAPHILE_MODULES, "node",
                                 NEXTFIRE_GRAPHILE_SCRIPT, store_support::scratch_postgres::instance().url(), measure,
                                 std::to_string(size), std::to_string(peer_concurrency)}};
    const std::string milliseconds = node.read_line();
    require(node.finish(), "graphile-worker failed; the target graphile_worker installs it");
    return std::chrono::duration<double, std::milli>{std::stod(milliseconds)};
}

}  // namespace bench
