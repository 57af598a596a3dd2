// Laws that hold for every schedule, tried on seeded random ones.

#include <algorithm>
#include <functional>
#include <set>
#include <vector>

#include <nextfire/schedule/fire_count.hpp>

#include "random_schedule.hpp"
#include "support/math.hpp"

namespace nf = nextfire;
using namespace std::chrono;
using namespace math_support;

namespace {

using fire_list = std::vector<nf::instant>;

/// The fires after `first`, up to and including `until`.
fire_list walk_forwards(const nf::schedule& when, nf::instant first, nf::instant until) {
    fire_list fires;
    for (auto fire = when.next(first); fire && *fire <= until; fire = when.next(*fire)) {
        fires.push_back(*fire);
    }
    return fires;
}

fire_list walk_backwards(const nf::schedule& when, nf::instant first, nf::instant until) {
    fire_list fires;
    for (auto fire = when.previous(until + 1ms); fire && *fire > first; fire = when.previous(*fire)) {
        fires.push_back(*fire);
    }
    std::reverse(fires.begin(), fires.end());
    return fires;
}

/// A schedule with one more random limit, and a plain statement of which fires that limit keeps.
struct limited {
    nf::schedule when;
    std::function<bool(nf::instant)> keeps;
};

limited add_limit(random_schedules& random, const nf::schedule& when, nf::zone place, nf::instant start) {
    const auto date_at = [=](nf::instant time) { return floor<days>(place.wall_time_at(time)); };
    const nf::instant some_time = floor<minutes>(start) + minutes{random.number(0, 4 * 1440)};
    const local_days some_date = date_at(some_time);
    switch (random.number(0, 7)) {
        case 0:
            return {when.starting(some_time), [=](nf::instant time) { return time >= some_time; }};
        case 1:
            return {when.starting(some_date), [=](nf::instant time) { return date_at(time) >= some_date; }};
        case 2:
            return {when.ending(some_date), [=](nf::instant time) { return date_at(time) <= some_date; }};
        case 3:
            return {when.except(some_date), [=](nf::instant time) { return date_at(time) != some_date; }};
        case 4:
            return {when.except(some_time, some_time + 9h),
                    [=](nf::instant time) { return time < some_time || time > some_time + 9h; }};
        case 5: {
            const auto rule =
                nf::cron::parse(random.one_of({"0 9 * * sat,sun", "* * */2 * *", "0 0 L * sunL"})).value();
            return {when.except_days(rule),
                    [=](nf::instant time) { return *rule.next(date_at(time) - 1s) >= date_at(time) + days{1}; }};
        }
        case 6: {
            const nf::frequency rule = nf::every(random.number(25, 90)).hours();
            return {when.except_days(rule),
                    [=](nf::instant time) { return *rule.next(date_at(time) - 1s) >= date_at(time) + days{1}; }};
        }
        default: {
            const minutes first{15 * random.number(0, random.one_of({16, 95}))};
            const minutes until{15 * random.number(0, random.one_of({16, 95}))};
            return {when.during(first, until), [=](nf::instant time) {
                        const milliseconds shown = place.wall_time_at(time) - date_at(time);
                        return first <= until ? shown >= first && shown <= until : shown >= first || shown <= until;
                    }};
        }
    }
}

/// Places each matching wall time by asking the zone about it: slow, and unlike the library's search.
fire_list place_one_by_one(const nf::schedule& in_utc, nf::zone place, nf::dst_policy policy, nf::instant first,
                           nf::instant until) {
    std::set<nf::instant> fires;
    for (const nf::instant wall : walk_forwards(in_utc, first - days{2}, until + days{2})) {
        const nf::wall_time_facts facts = place.lookup(nf::zone::utc().wall_time_at(wall));
        if (facts.kind == nf::wall_time_kind::gap && policy.gap == nf::in_gap::shift) {
            fires.insert(wall - place.offset_at(facts.first - 1s));
        } else if (facts.kind != nf::wall_time_kind::gap || policy.gap == nf::in_gap::run_at_end) {
            fires.insert(policy.fold == nf::in_fold::last ? facts.last : facts.first);
            fires.insert(policy.fold == nf::in_fold::first ? facts.first : facts.last);
        }
    }
    return {fires.upper_bound(first), fires.upper_bound(until)};
}

/// Rolls each fire by itself, a day at a time.
fire_list roll_one_by_one(const nf::schedule& in_utc, nf::roll_convention roll, const nf::business_calendar& calendar,
                          nf::instant first, nf::instant until) {
    const auto nearest = [&](nf::instant time, days stride) {
        while (!calendar.is_business_day(floor<days>(time))) {
            time += stride;
        }
        return time;
    };
    const auto month_of = [](nf::instant time) { return year_month_day{floor<days>(time)}.month(); };
    std::set<nf::instant> fires;
    for (const nf::instant fire : walk_forwards(in_utc, first - days{20}, until + days{20})) {
        const nf::instant next = nearest(fire, days{1});
        const bool goes_back = roll == nf::roll_convention::preceding ||
                               (roll == nf::roll_convention::modified_following && month_of(next) != month_of(fire));
        fires.insert(goes_back ? nearest(fire, days{-1}) : next);
    }
    return {fires.upper_bound(first), fires.upper_bound(until)};
}

nf::schedule draw_schedule(random_schedules& random, nf::instant start, std::optional<nf::zone> usual) {
    std::vector<nf::schedule> parts;
    do {
        const nf::zone place = usual && !random.one_in(4) ? *usual : random.zone();
        nf::schedule one = nf::schedule{random.any_rule()}.with_dst(random.policy());
        while (random.one_in(2)) {
            one = add_limit(random, one, place, start).when;
        }
        one = one.shift(milliseconds{random.one_of({0, 0, 0, 0, 250, -600'000, 100'000'000})});
        parts.push_back(random.one_in(4) ? one : one.in(place));
    } while (random.one_in(3));
    return nf::any_of(parts);
}

/// About one draw in a thousand never fires, in so tangled a way that it is refused as too slow to search.
nf::schedule any_schedule(random_schedules& random, nf::instant start, std::optional<nf::zone> usual = {}) {
    try {
        return draw_schedule(random, start, usual);
    } catch (const nf::exception& refused) {
        CHECK(refused.error().message() == nf::detail::too_slow_to_search);
        return draw_schedule(random, start, usual);
    }
}

}  // namespace

TEST_CASE("every DST policy places each wall time as the zone's facts about it say, in both directions") {
    random_schedules random{1};
    for (int round = 0; round < 600; ++round) {
        const std::string text = random.one_in(2) ? random.daily_cron() : random.wall_rule();
        if (text.find('Z') != std::string::npos) {
            continue;  // An instant in it does not move with the zone.
        }
        const nf::schedule rule = text + (random.one_in(5) ? random.roll() : "");
        const nf::zone place = random.zone();
        const nf::dst_policy policy{static_cast<nf::in_gap>(random.number(1, 3)),
                                    static_cast<nf::in_fold>(random.number(1, 3))};
        const nf::schedule when = rule.in(place).with_dst(policy);
        const nf::instant start = random.time_near_change(place);
        CAPTURE(when, start);

        const fire_list expected = place_one_by_one(rule, place, policy, start, start + days{3});
        REQUIRE(walk_forwards(when, start, start + days{3}) == expected);
        REQUIRE(walk_backwards(when, start, start + days{3}) == expected);
    }
}

TEST_CASE("a roll gives the fires that rolling each one does, in both directions") {
    random_schedules random{10};
    for (int round = 0; round < 150; ++round) {
        const nf::instant start = random.time_near_change(random.zone());
        const sys_days holiday = floor<days>(start) + days{random.number(-5, 5)};
        const auto calendar = nf::business_calendar{}
                                  .weekend(Saturday, weekday{static_cast<unsigned>(random.number(0, 6))})
                                  .holidays(holiday, holiday + days{random.number(0, 9)});
        const auto roll = static_cast<nf::roll_convention>(random.number(0, 2));
        const nf::schedule rule = random.wall_rule();
        const nf::schedule when = rule.roll(roll, calendar);
        CAPTURE(when, start);

        const fire_list expected = roll_one_by_one(rule, roll, calendar, start, start + days{10});
        REQUIRE(walk_forwards(when, start, start + days{10}) == expected);
        REQUIRE(walk_backwards(when, start, start + days{10}) == expected);
    }
}

TEST_CASE("a shift moves each fire by as much, in both directions") {
    random_schedules random{11};
    for (int round = 0; round < 150; ++round) {
        const nf::instant start = random.time_near_change(random.zone());
        const nf::schedule when = any_schedule(random, start);
        const milliseconds shift{random.number(-200'000'000, 200'000'000)};
        fire_list expected = walk_forwards(when, start, start + days{2});
        std::for_each(expected.begin(), expected.end(), [&](nf::instant& fire) { fire += shift; });
        CAPTURE(when, start, shift.count());

        REQUIRE(walk_forwards(when.shift(shift), start + shift, start + days{2} + shift) == expected);
        REQUIRE(walk_backwards(when.shift(shift), start + shift, start + days{2} + shift) == expected);
    }
}

TEST_CASE("an excluded frequency rule removes each day on which it matches") {
    random_schedules random{12};
    for (int round = 0; round < 200; ++round) {
        const nf::frequency rule = nf::frequency::parse(random.frequency()).value();
        const nf::instant start = at(random.one_of({"1970-01-01", "2004-01-20", "2027-12-01"}));
        fire_list expected = walk_forwards("0 12 * * *", start, start + days{100});
        std::erase_if(expected, [&](nf::instant noon) { return nf::next_fire(rule, noon - 12h - 1s) < noon + 12h; });
        CAPTURE(rule.to_string(), start);

        REQUIRE(walk_forwards(nf::schedule{"0 12 * * *"}.except_days(rule), start, start + days{100}) == expected);
    }
}

TEST_CASE("limits remove exactly the fires that they name, in both directions") {
    random_schedules random{2};
    for (int round = 0; round < 700; ++round) {
        const nf::zone place = random.zone();
        const nf::instant start = random.time_near_change(place);
        nf::schedule when = nf::schedule{random.any_rule()}.in(place).with_dst(random.policy());
        fire_list expected = walk_forwards(when, start, start + days{5});
        do {
            const limited narrowed = add_limit(random, when, place, start);
            when = narrowed.when;
            std::erase_if(expected, std::not_fn(narrowed.keeps));
        } while (random.one_in(2));
        CAPTURE(when, start);

        REQUIRE(walk_forwards(when, start, start + days{5}) == expected);
        REQUIRE(walk_backwards(when, start, start + days{5}) == expected);
    }
}

TEST_CASE("a daily span that keeps few fires or none loses none of them over the years") {
    random_schedules random{8};
    for (int round = 0; round < 40; ++round) {
        const nf::zone place = random.zone();
        const std::string time =
            std::to_string(random.one_of({0, 30})) + " " + std::to_string(random.one_of({0, 1, 2, 23}));
        const nf::schedule rule =
            nf::schedule{random.one_of<std::string>({time + " * * sun", time + " 8,28 * *", "every 9 days at 02:30",
                                                     "every 217 hours", "@every 1w from 1999-01-01T06:00Z",
                                                     time + " 8,28 * * roll following weekend fri,sat",
                                                     "DTSTART:19990103T020000 RRULE:FREQ=WEEKLY;INTERVAL=3",
                                                     "DTSTART:19990103T020000 RRULE:FREQ=HOURLY;INTERVAL=217"})}
                .in(place);
        const hours kept{random.number(0, 3)};
        const nf::instant start = at("2000-01-01");
        const nf::instant end = at("2090-01-01");
        fire_list expected = walk_forwards(rule, start, end);
        std::erase_if(expected,
                      [&](nf::instant fire) { return place.wall_time_at(fire).time_since_epoch() % days{1} != kept; });
        const nf::schedule when = rule.during(kept, kept);
        CAPTURE(when);

        REQUIRE(walk_forwards(when, start, end) == expected);
        REQUIRE(walk_backwards(when, start, end) == expected);
    }
}

TEST_CASE("a union fires when any of its rules does, once for each instant") {
    random_schedules random{3};
    for (int round = 0; round < 150; ++round) {
        const nf::instant start = random.time_near_change(random.zone());
        const nf::schedule a = any_schedule(random, start);
        const nf::schedule b = any_schedule(random, start);
        CAPTURE(a, b, start);

        std::set<nf::instant> expected;
        for (const nf::schedule& part : {a, b}) {
            const fire_list fires = walk_forwards(part, start, start + days{2});
            expected.insert(fires.begin(), fires.end());
        }
        REQUIRE(walk_forwards(nf::any_of({a, b, a}), start, start + days{2}) ==
                fire_list{expected.begin(), expected.end()});
    }
}

TEST_CASE("counting fires gives as many as visiting them") {
    random_schedules random{9};
    for (int round = 0; round < 1500; ++round) {
        const nf::zone place = random.zone();
        const nf::instant start = random.time_near_change(place);
        const nf::schedule when = any_schedule(random, start, place);
        const nf::instant end = start + milliseconds{random.number(0, random.one_of({9'000'000, 300'000'000}))};
        const std::size_t visited = walk_forwards(when, start - 1ms, end).size();
        const auto most = static_cast<std::size_t>(random.number(0, 200));
        CAPTURE(when, start, end);

        REQUIRE(nf::detail::count_fires(when, start, end, {}, UINT64_MAX) == visited);
        REQUIRE(nf::detail::count_fires(when, start, end, {}, most) == std::min(visited, most));
    }
}

TEST_CASE("fires strictly increase, and previous undoes next") {
    random_schedules random{4};
    for (int round = 0; round < 600; ++round) {
        const nf::instant start = random.time_near_change(random.zone());
        const nf::schedule when = any_schedule(random, start);
        CAPTURE(when, start);

        const auto first = when.next(start);
        const auto second = first ? when.next(*first) : std::nullopt;
        REQUIRE((!first || *first > start));
        REQUIRE(when.previous(first.value_or(nf::instant::max())) == when.previous(start + 1ms));
        REQUIRE((!second || (*second > *first && when.previous(*second) == first)));
    }
}

TEST_CASE("a schedule's text parses to an equal schedule, with the same hash, text and fires") {
    random_schedules random{5};
    for (int round = 0; round < 1500; ++round) {
        const nf::instant start = random.time_near_change(random.zone());
        const nf::schedule when = any_schedule(random, start);
        const nf::schedule again{when.to_string()};

        REQUIRE(again == when);
        REQUIRE(again.hash() == when.hash());
        REQUIRE(again.to_string() == when.to_string());
        REQUIRE(again.ending(start + days{400}).next(start) == when.ending(start + days{400}).next(start));
        REQUIRE(again.describe() == when.describe());
    }
}

TEST_CASE("extreme instants are safe, and fires stay in the years 1970 to 9999") {
    const nf::instant first = at("1970-01-01");
    const nf::instant end = at("9999-12-31T23:59:59.999Z");
    random_schedules random{6};
    for (int round = 0; round < 150; ++round) {
        const nf::schedule when = any_schedule(random, random.time_near_change(random.zone()));
        CAPTURE(when);

        REQUIRE(when.next(nf::instant::min()) == when.next(first - 1ms));
        REQUIRE(when.next(nf::instant::min()).value_or(first) >= first);
        REQUIRE(when.previous(nf::instant::max()) == when.previous(end + 1ms));
        REQUIRE(when.previous(nf::instant::max()).value_or(end) <= end);
        for (const nf::instant late : {end, end + 1ms, nf::instant::max()}) {
            REQUIRE_FALSE(when.next(late));
        }
        for (const nf::instant early : {first, first - 1ms, nf::instant::min()}) {
            REQUIRE_FALSE(when.previous(early));
        }
    }
}

TEST_CASE("min_period refuses a cron rule just when two of its fires are closer") {
    random_schedules random{7};
    for (int round = 0; round < 200; ++round) {
        const std::string text = random.daily_cron() + (random.one_in(2) ? "" : "; " + random.daily_cron());
        const fire_list fires = walk_forwards(text, at("2027-01-01"), at("2027-01-04"));
        milliseconds closest = milliseconds::max();
        for (std::size_t i = 1; i < fires.size(); ++i) {
            closest = std::min(closest, fires[i] - fires[i - 1]);
        }
        CAPTURE(text);

        REQUIRE(nf::schedule::parse(text, {.min_period = closest}));
        REQUIRE_FALSE(nf::schedule::parse(text, {.min_period = closest + 1ms}));
    }
}
