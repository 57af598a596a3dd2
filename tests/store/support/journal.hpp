#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace store_support {

/// What the processes of member.cpp have done, in order.
class journal {
public:
    struct entry {
        std::string what;  ///< "start", "end", "stopped", "lease_lost" or "store_failed".
        int process = 0;
        std::string job;
        std::int64_t tick = 0;
        int attempt = 0;
    };

    explicit journal(std::string path) : path_{std::move(path)} {}

    [[nodiscard]] const std::string& path() const { return path_; }

    /// All that has been written by now.
    const std::vector<entry>& entries() {
        std::ifstream file{path_};
        file.seekg(read_so_far_);
        for (std::string line; std::getline(file, line) && !file.eof();) {
            entry next;
            std::istringstream{line} >> next.what >> next.process >> next.job >> next.tick >> next.attempt;
            ++totals_[next.what];
            entries_.push_back(std::move(next));
            read_so_far_ += std::ssize(line) + 1;
        }
        return entries_;
    }

    std::size_t count(const std::string& what) {
        entries();
        return totals_[what];
    }

    std::vector<entry> all(const std::string& what, const std::string& job) {
        std::vector<entry> found = entries();
        std::erase_if(found, [&](const entry& each) { return each.what != what || each.job != job; });
        return found;
    }

    /// How many starts were of a tick that had started before, and how many of those had no higher attempt.
    std::pair<std::size_t, std::size_t> repeats() {
        std::map<std::pair<std::string, std::int64_t>, int> attempts;
        std::pair<std::size_t, std::size_t> found;
        for (const entry& each : entries()) {
            if (each.what == "start") {
                const int before = std::exchange(attempts[{each.job, each.tick}], each.attempt);
                found.first += before > 0 ? 1U : 0U;
                found.second += before >= each.attempt ? 1U : 0U;
            }
        }
        return found;
    }

    /// The most runs that each job had at once. Only for runs that all ended.
    std::map<std::string, int> peaks() {
        std::map<std::string, int> running;
        std::map<std::string, int> most;
        for (const entry& each : entries()) {
            running[each.job] += (each.what == "start" ? 1 : 0) - (each.what == "end" ? 1 : 0);
            most[each.job] = std::max(most[each.job], running[each.job]);
        }
        return most;
    }

private:
    std::string path_;
    std::streamoff read_so_far_ = 0;
    std::vector<entry> entries_;
    std::map<std::string, std::size_t> totals_;
};

}  // namespace store_support
