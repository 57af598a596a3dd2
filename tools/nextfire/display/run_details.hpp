#pragma once

#include <string>
#include <vector>

#include "common.hpp"

namespace cli {

/// An error or an output of a run, ready to show.
struct run_detail {
    std::string title{};
    std::vector<std::string> lines{};  ///< With tabs as spaces, and other control characters spelt out.
    bool is_error = false;
};

/// The errors of a run's attempts, in order, and then its output. It leaves out those that are empty.
std::vector<run_detail> details_of(const nf::run_record& record);

}  // namespace cli
