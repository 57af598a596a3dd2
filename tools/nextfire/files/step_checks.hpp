#pragma once

#include "files/findings.hpp"

namespace cli {

/// Adds to `found` what would keep its steps from running on this machine: a missing program or folder, or bad syntax
/// for the shell or for Python. It runs none of them.
void check_steps(findings& found);

}  // namespace cli
