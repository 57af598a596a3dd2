#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include <nextfire/runtime/detail/clock_adapter.hpp>
#include <nextfire/runtime/detail/run_source.hpp>

namespace nextfire::detail {

/// Tells steps of the wall clock from the passing of time, by how far it stands from the steady clock.
class clock_watch {
public:
    /// While the clock reads less than `valid_from` it is taken to be not set.
    clock_watch(any_clock& source, instant valid_from) : source_{&source}, valid_from_{valid_from} {
        const clock_reading first = read_closely();
        skew_ = first.wall - first.steady.value_or(first.wall);
        note(first);
    }

    /// Reads the clock. Gives by how much it was stepped since the last look, if it was.
    std::optional<std::chrono::milliseconds> look() {
        clock_reading reading = source_->read();
        std::optional<std::chrono::milliseconds> step;
        if (!reading.steady) {
            step = guess_step(reading.wall);
        } else if (drift(reading) != std::chrono::milliseconds{0}) {
            reading = read_closely();
            step = accept(drift(reading));
        }
        note(reading);
        return step;
    }

    /// The time at the last look.
    [[nodiscard]] const scheduler_time& time() const { return time_; }

    /// How long after the last look the clock will read `later`; negative if it has passed that.
    [[nodiscard]] std::chrono::microseconds until(instant later) const { return bounded_us(later) - last_wall_; }

    /// When a clock that is not set will count as set; `never` if it is.
    [[nodiscard]] instant set_at() const { return time_.is_set ? never : valid_from_; }

private:
    void note(clock_reading reading) {
        last_wall_ = reading.wall;
        time_.now = instant{std::chrono::floor<std::chrono::milliseconds>(reading.wall)};
        time_.ceiling = instant{std::chrono::ceil<std::chrono::milliseconds>(reading.wall)};
        time_.steady = reading.steady.value_or(reading.wall - skew_);
        time_.is_set = time_.now >= valid_from_;
    }

    [[nodiscard]] std::chrono::milliseconds drift(clock_reading reading) const {
        return std::chrono::duration_cast<std::chrono::milliseconds>(reading.wall - *reading.steady - skew_);
    }

    std::optional<std::chrono::milliseconds> accept(std::chrono::milliseconds step) {
        skew_ += step;
        return step == std::chrono::milliseconds{0} ? std::nullopt : std::optional{step};
    }

    /// A thread that is preempted between the two clocks would seem to see a step. A reading that follows close on
    /// the one before it cannot have been.
    clock_reading read_closely() {
        constexpr std::chrono::microseconds close{200};
        constexpr int most_tries = 8;
        clock_reading reading = source_->read();
        for (int tries = 0; reading.steady && tries < most_tries; ++tries) {
            const clock_reading earlier = std::exchange(reading, source_->read());
            if (*reading.steady - *earlier.steady < close) {
                break;
            }
        }
        return reading;
    }

    /// With no steady clock only a step back shows, and a leap of the same size, which is taken to put it right.
    std::optional<std::chrono::milliseconds> guess_step(std::chrono::microseconds wall) {
        const auto moved = std::chrono::floor<std::chrono::milliseconds>(wall - last_wall_);
        if (moved < std::chrono::milliseconds{0}) {
            last_step_back_ = -moved;
            return accept(moved);
        }
        constexpr std::chrono::minutes slack{1};
        if (last_step_back_ > slack && moved >= *last_step_back_ && moved < *last_step_back_ + slack) {
            return accept(*std::exchange(last_step_back_, std::nullopt));
        }
        return std::nullopt;
    }

    any_clock* source_;
    instant valid_from_;
    std::chrono::microseconds skew_{};
    std::chrono::microseconds last_wall_{};
    scheduler_time time_;
    std::optional<std::chrono::milliseconds> last_step_back_;
};

}  // namespace nextfire::detail
