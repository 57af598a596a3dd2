#pragma once

#include <chrono>
#include <memory>
#include <type_traits>
#include <utility>

#include <nextfire/runtime/basic_scheduler.hpp>
#include <nextfire/runtime/clock.hpp>
#include <nextfire/runtime/detail/clock_adapter.hpp>
#include <nextfire/runtime/detail/executor_adapter.hpp>
#include <nextfire/runtime/executor.hpp>
#include <nextfire/runtime/scheduler_options.hpp>
#include <nextfire/runtime/thread_pool.hpp>

namespace nextfire {

/// Runs jobs on their schedules, by `Clock`, in `Executor`. Its calls are those of `basic_scheduler`.
///
/// No tick goes out until it is driven: by `start`, `run`, `run_until` or `poll`.
template <wall_clock Clock = std::chrono::system_clock, executor Executor = thread_pool>
class scheduler : public basic_scheduler {
public:
    /// With a default-constructed clock and executor. Throws `nextfire::exception` for bad options, or for a store
    /// that another scheduler has.
    scheduler() : scheduler{scheduler_options{}} {}
    explicit scheduler(const scheduler_options& options) : scheduler{Clock{}, Executor{}, options} {}

    /// With the given ones.
    scheduler(Clock clock, Executor runner, const scheduler_options& options = {})
        : basic_scheduler{std::make_unique<detail::clock_adapter<Clock>>(std::forward<Clock>(clock)),
                          std::make_unique<detail::executor_adapter<Executor>>(std::forward<Executor>(runner)), options,
                          default_valid_from} {}

private:
    // A machine with no battery starts in 1970, and learns the time a little later.
    static constexpr instant default_valid_from = std::is_same_v<Clock, std::chrono::system_clock>
                                                      ? instant{std::chrono::sys_days{std::chrono::year{2020} / 1 / 1}}
                                                      : (instant::min)();
};

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/runtime/host/basic_scheduler_impl.hpp>
#endif
