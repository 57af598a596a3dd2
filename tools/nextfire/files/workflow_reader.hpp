#pragma once

#include <vector>

#include "files/findings.hpp"

namespace cli {

/// Whether `document` holds workflows, rather than only triggers.
bool holds_workflows(const json& document);

/// The workflows of a JSON file. They are of use only if `found` gets no mistake.
std::vector<workflow> read_json_workflows(const json& document, const workflow_context& context, findings& found);

}  // namespace cli
