#pragma once

#include <string_view>
#include <vector>

#include "files/findings.hpp"

namespace cli {

/// Whether `text`, from the file at `path`, is meant as a crontab rather than as JSON.
bool is_crontab(std::string_view text, std::string_view path);

/// A workflow of one command for each job of a crontab. They are of use only if `found` gets no mistake.
std::vector<workflow> read_crontab(std::string_view text, const workflow_context& context, findings& found);

}  // namespace cli
