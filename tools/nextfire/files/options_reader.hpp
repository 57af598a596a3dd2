#pragma once

#include <chrono>

#include "files/findings.hpp"

namespace cli {

/// A length of time that is more than none, and at most a year.
std::chrono::milliseconds read_positive_span(const field& value);

/// Lays the keys of the workflow `config` that say how it runs over `job`.
void read_job_options(const field& config, nf::job_options& job, findings& found);

}  // namespace cli
