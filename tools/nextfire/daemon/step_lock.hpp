#pragma once

#include <fcntl.h>

#include <string>

#include "common.hpp"
#include "process/descriptor.hpp"

namespace cli {

/// Keeps a run's step from starting beside one that a killed nextfire left, and that its keeper is still ending.
///
/// It is a lock on the run's own byte of an empty file. The keeper shares it, so it lasts as long as the step does.
class step_lock {
public:
    /// Creates the file if need be. Throws `std::system_error`.
    step_lock(const std::string& path, nf::run_id run)
        : file_{checked(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), "cannot open " + printable(path))},
          run_{run} {}

    step_lock(const step_lock&) = delete;
    step_lock& operator=(const step_lock&) = delete;

    /// The keeper may take a moment longer to exit.
    ~step_lock() { static_cast<void>(set(F_UNLCK)); }

    /// False if an earlier process's keeper has it.
    [[nodiscard]] bool try_lock() const { return set(F_WRLCK) || errno != EAGAIN; }

    /// What the keeper has to hold.
    [[nodiscard]] int number() const { return file_.number(); }

private:
    [[nodiscard]] bool set(short type) const {
        const struct flock byte{.l_type = type, .l_whence = SEEK_SET, .l_start = run_.value, .l_len = 1, .l_pid = 0};
        return fcntl(file_.number(), F_OFD_SETLK, &byte) == 0;
    }

    descriptor file_;
    nf::run_id run_;
};

}  // namespace cli
