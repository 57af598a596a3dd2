#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <nextfire/runtime/executor.hpp>
#include <nextfire/runtime/thread_pool.hpp>

namespace nextfire::detail {

inline constexpr std::size_t longest_batch = 16;

/// What the scheduler can tell about an executor from its type.
struct executor_traits {
    std::size_t batch_size = 1;    ///< The most tasks to hand over in one call.
    std::size_t concurrency = 64;  ///< See the concept `executor`.
    bool is_inline = false;
    bool is_own_pool = false;  ///< It runs none of the user's code in `execute`, and a refusal is temporary.

    /// Whether one task may make several attempts. An executor of the user's gets a task for each.
    [[nodiscard]] bool reuses_tasks() const { return is_inline || is_own_pool; }

    /// The most tasks that it is to hold before they begin.
    [[nodiscard]] std::size_t most_queued() const { return reuses_tasks() ? concurrency : SIZE_MAX; }
};

/// A scheduler's `Executor`, with its type erased.
class any_executor {
public:
    virtual ~any_executor() = default;
    virtual void execute(std::span<task> batch) = 0;
    [[nodiscard]] virtual executor_traits traits() const = 0;
};

template <class Executor>
class executor_adapter final : public any_executor {
public:
    explicit executor_adapter(Executor runner) : executor_{std::forward<Executor>(runner)} {}

    void execute(std::span<task> batch) override {
        if constexpr (takes_batches) {
            executor_.execute_all(batch);
        } else {
            executor_.execute(std::move(batch.front()));
        }
    }

    [[nodiscard]] executor_traits traits() const override {
        executor_traits known{.batch_size = takes_batches ? longest_batch : 1U,
                              .is_inline = std::is_same_v<std::remove_cvref_t<Executor>, inline_executor>,
                              .is_own_pool = std::is_same_v<std::remove_cvref_t<Executor>, thread_pool>};
        if constexpr (requires { executor_.concurrency(); }) {
            known.concurrency = static_cast<std::size_t>(executor_.concurrency());
        }
        return known;
    }

private:
    static constexpr bool takes_batches =
        requires(Executor& runner, std::span<task> batch) { runner.execute_all(batch); };

    Executor executor_;
};

}  // namespace nextfire::detail
