#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <random>
#include <stdexcept>
#include <utility>

#include <nextfire/nextfire.hpp>

namespace simulation {

/// The one source of a simulation's choices.
class chance {
public:
    explicit chance(unsigned seed) : random_{seed} {}

    std::size_t below(std::size_t limit) { return random_() % limit; }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    /// An iterator to one of the elements, of which there must be some.
    template <class Container>
    auto place_in(Container& elements) {
        return std::next(elements.begin(), static_cast<std::ptrdiff_t>(below(elements.size())));
    }

private:
    std::mt19937 random_;
};

/// Runs most tasks at once. Now and then it throws, or destroys one unrun.
struct unreliable_executor {
    chance* dice = nullptr;

    void execute(nextfire::task work) const {
        const std::size_t roll = dice->below(10);
        if (roll == 0) {
            throw std::runtime_error{"queue full"};
        }
        if (roll != 1) {
            const nextfire::task taken = std::move(work);
            taken();
        }
    }
};

}  // namespace simulation
