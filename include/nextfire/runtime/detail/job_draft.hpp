#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include <nextfire/runtime/job_callable.hpp>
#include <nextfire/runtime/policy/limits.hpp>

namespace nextfire::detail {

/// A job on its way into a scheduler, which moves from its work only if it accepts it.
struct job_draft {
    std::span<const trigger> triggers{};
    const job_options* options = nullptr;
    job_function work{};
    const handler_call* call = nullptr;  ///< Null for a job in code.
};

inline error name_in_use(std::string_view name) {
    return make_error(
        "a job named {} exists already; choose another name, or change that one with update(), or a client's put()",
        {quote{name}});
}

/// As `check_job`, for jobs that are added together and so need names that differ.
inline result<void> check_batch(std::span<const job_definition> definitions) {
    std::set<std::string_view> names;
    for (const auto& [triggers, call, options] : definitions) {
        if (options.name.empty()) {
            return make_error("job {} of the batch has no name; give it one in its options", {names.size() + 1});
        }
        if (!names.insert(options.name).second) {
            return make_error("two jobs of the batch are named {}; give each its own name", {quote{options.name}});
        }
        if (const result<void> checked = check_job(triggers, options, &call); !checked) {
            return make_error("job {}: {}", {quote{options.name}, checked.error().message()});
        }
    }
    return {};
}

}  // namespace nextfire::detail
