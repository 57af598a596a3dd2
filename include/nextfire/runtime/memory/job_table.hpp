#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <nextfire/runtime/memory/job.hpp>

namespace nextfire::detail {

/// Every job, by id and by name. A job never moves, so a worker may call it with no lock held.
class job_table {
public:
    /// A new job with no trigger and no work. Its name is empty or not in use. If this throws, nothing has changed.
    job& insert(const job_options& options) {
        job& added = free_place();
        added.options = &acquire(options);
        try {
            added.name_key = options.name.empty() ? nullptr : &names_.emplace(options.name, &added).first->first;
        } catch (...) {
            release(*std::exchange(added.options, nullptr));
            throw;
        }
        added.id = {free_slots_.back(), added.id.generation + 1};
        free_slots_.pop_back();
        return added;
    }

    /// If this throws, nothing has changed.
    void set_options(job& owner, const job_options& options) {
        release(*std::exchange(owner.options, &acquire(options)));
        if (owner.activity) {
            owner.activity->history.set_limit(static_cast<std::size_t>(options.history));
        }
    }

    /// Makes the job's id stale and its name free, while its runs go on.
    void retire(job& gone) noexcept {
        if (gone.name_key && !gone.removed) {
            auto entry = names_.extract(*gone.name_key);
            gone.name_key = gone.activity ? &(gone.activity->former_name = std::move(entry.key())) : nullptr;
        }
        gone.removed = true;
    }

    /// Frees the job's place. Returns its work, for the caller to destroy where no lock is held.
    job_function erase(job& gone) noexcept {
        retire(gone);
        release(*gone.options);
        job_function work = std::move(gone.work);
        const job_id id = gone.id;
        gone = job{};
        gone.id = id;
        // A place that has run out of generations is never used again, so that no id is.
        if (id.generation + 1 < first_stored_generation) {
            free_slots_.push_back(id.slot);
        }
        return work;
    }

    job& operator[](std::uint32_t slot) const { return (*chunks_[slot / chunk_size])[slot % chunk_size]; }

    /// The job, even if it is removed and only waits for its runs to end.
    [[nodiscard]] job* find_lingering(job_id id) const {
        job* found = id.slot < slots_ ? &(*this)[id.slot] : nullptr;
        return found && found->options && found->id == id ? found : nullptr;
    }

    [[nodiscard]] job* find(job_id id) const {
        job* found = find_lingering(id);
        return found && !found->removed ? found : nullptr;
    }

    [[nodiscard]] job* find(const std::string& name) const {
        const auto found = names_.find(name);
        return found == names_.end() ? nullptr : found->second;
    }

    /// Calls `visit(job)` for every job, lingering ones included. `visit` may erase the job that it is given.
    template <class Visitor>
    void each(Visitor visit) const {
        for (std::uint32_t slot = 0; slot < slots_; ++slot) {
            if ((*this)[slot].options) {
                visit((*this)[slot]);
            }
        }
    }

    /// Whether any job has a priority of its own.
    [[nodiscard]] bool has_priorities() const { return prioritised_ > 0; }

    /// `when`, or an equal schedule that a recent job has. Most jobs of a large host share a few schedules, and one
    /// copy of each saves a third of their memory and keeps it in the cache.
    schedule share(schedule when) {
        if (slots_ < chunk_size) {
            return when;
        }
        recent_.resize(recent_size);
        schedule& recent = recent_[when.hash() % recent_size];
        if (!(recent == when)) {
            recent = std::move(when);
        }
        return recent;
    }

    /// Call when the zone data has changed: the schedules kept for sharing hold the old.
    void forget_shared() { recent_.clear(); }

private:
    static constexpr std::uint32_t chunk_size = 64;
    static constexpr std::size_t recent_size = 4096;

    const job_options& acquire(job_options options) {
        options.name.clear();
        const auto shared = options_.try_emplace(std::move(options), 0).first;
        ++shared->second;
        prioritised_ += shared->first.priority != 0 ? 1U : 0U;
        return shared->first;
    }

    void release(const job_options& options) noexcept {
        prioritised_ -= options.priority != 0 ? 1U : 0U;
        const auto shared = options_.find(options);
        if (--shared->second == 0) {
            options_.erase(shared);
        }
    }

    /// The place at the back of `free_slots_`, which always has room for every place, so that `erase` cannot fail.
    job& free_place() {
        if (free_slots_.empty()) {
            free_slots_.reserve(std::bit_ceil(std::size_t{slots_} + 1));
            if (slots_ == chunks_.size() * chunk_size) {
                chunks_.push_back(std::make_unique<std::array<job, chunk_size>>());
            }
            free_slots_.push_back(slots_++);
        }
        return (*this)[free_slots_.back()];
    }

    std::vector<std::unique_ptr<std::array<job, chunk_size>>> chunks_;
    std::uint32_t slots_ = 0;
    std::vector<std::uint32_t> free_slots_;
    std::unordered_map<std::string, job*> names_;
    std::map<job_options, std::size_t> options_;  // With how many jobs have each.
    std::size_t prioritised_ = 0;
    std::vector<schedule> recent_;
};

}  // namespace nextfire::detail
