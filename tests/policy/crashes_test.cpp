// Which run is given up when processes die.

#include <nextfire/runtime/policy/crashes.hpp>

#include "values.hpp"

namespace crashes_test {

TEST_CASE("a run is allowed the greater of 3 and max_attempts crashes") {
    const auto [max_attempts, expected] = GENERATE(table<int, int>({{1, 3}, {3, 3}, {4, 4}, {100, 100}}));

    CHECK(crash_limit({.max_attempts = max_attempts}) == expected);
}

TEST_CASE("a run is given up at its limit, and never for another's guilt") {
    const auto [crashes, limit, runs, suspects, expected] = GENERATE(table<int, int, std::size_t, std::size_t, bool>({
        {1, 3, 1, 0, false},
        {2, 3, 1, 1, false},
        {3, 3, 1, 1, true},
        {3, 5, 1, 1, false},
        {5, 5, 1, 1, true},
        {3, 3, 2, 2, false},
        {50, 3, 2, 2, false},  // Nothing says which of the two it was.
        {3, 3, 9, 1, false},
        {4, 3, 9, 1, true},   // The only suspect among new runs, one crash later.
        {1, 3, 9, 1, false},  // One of those new runs.
    }));
    CAPTURE(crashes, limit, runs, suspects);

    CHECK(is_to_blame(crashes, limit, {runs, suspects}) == expected);
}

TEST_CASE("the runs that died together hold a backlog up for two seconds in all") {
    const auto [crowd, each] = GENERATE(table<std::size_t, nf::timespan>({{2, 1s}, {8, 250ms}, {2000, 1ms}}));
    CAPTURE(crowd);

    CHECK(plan_trial(2, 3, crowd) == trial_times{each, each});
    CHECK(plan_trial(50, 3, crowd).from_all == each);
}

TEST_CASE("after a first crash, as by a kill or a power cut, they do so for a fifth of a second") {
    CHECK(plan_trial(1, 3, 2) == trial_times{100ms, 100ms});
    CHECK(plan_trial(1, 3, 50) == trial_times{4ms, 4ms});
}

TEST_CASE("a run that died alone holds others up no longer than one of a pair") {
    CHECK(plan_trial(1, 3, 1) == plan_trial(1, 3, 2));
    CHECK(plan_trial(1, 3, 0) == plan_trial(1, 3, 2));
}

TEST_CASE("from the limit on, suspects are set further apart with each crash") {
    for (int crashes = 3; crashes < 12; ++crashes) {
        CAPTURE(crashes);
        CHECK(plan_trial(crashes, 3, 64).from_suspects >= 2 * plan_trial(crashes - 1, 3, 64).from_suspects);
    }
    CHECK(plan_trial(1'000'000, 3, 64).from_suspects > 1h);
    CHECK(plan_trial(1'000'000, 3, 64).from_suspects < 365 * 24h);
}

}  // namespace crashes_test
