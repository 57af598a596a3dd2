#pragma once

#include <sys/resource.h>

#include <algorithm>

#include "process/descriptor.hpp"

namespace cli {

/// The limits on descriptors that this process was started with. Steps get these, since `select` takes only 1,024.
inline rlimit original_descriptor_limit() {
    static const rlimit original = [] {
        rlimit limit{};
        checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
        return limit;
    }();
    return original;
}

/// Sets the soft limit as near to `wanted` as the hard one allows, and returns it.
inline rlim_t set_descriptor_limit(rlim_t wanted) {
    rlimit limit = original_descriptor_limit();
    limit.rlim_cur = std::min(wanted, limit.rlim_max);
    checked(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
    return limit.rlim_cur;
}

}  // namespace cli
