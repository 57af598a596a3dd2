// Whole schedules, parsed from text as users have them.

#include "workload.hpp"

namespace workload {
namespace {

constexpr auto previous = [](const nf::schedule& when, nf::instant start) { return checksum_of(when.previous(start)); };

constexpr auto parse = [](const std::string& text, nf::instant /*start*/) {
    return static_cast<std::int64_t>(nf::schedule::parse(text, {.key = "job"}).has_value());
};

constexpr auto describe = [](const nf::schedule& when, nf::instant /*start*/) {
    return static_cast<std::int64_t>(when.describe().size());
};

constexpr auto to_string = [](const nf::schedule& when, nf::instant /*start*/) {
    return static_cast<std::int64_t>(when.to_string().size());
};

constexpr auto ten_fires = [](const nf::schedule& when, nf::instant start) {
    auto fire = when.fires(start).begin();
    for (int taken = 1; taken < 10; ++taken) {
        ++fire;
    }
    return checksum_of(*fire);
};

/// "0 0 * * *; 7 1 * * *; ...": daily rules at scattered times.
std::string union_of(int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += (i == 0 ? "" : "; ") + std::to_string(i * 7 % 60) + " " + std::to_string(i % 24) + " * * *";
    }
    return text;
}

void add_kinds(const texts& in_new_york) {
    add_next("intervals",
             {"@every 90m", "@every 250ms from 2020-01-01T00:00:00Z", "@every 1d from 2025-06-01T09:00:00Z"});
    add_next("one-shots", {"@once 2027-03-01T09:00:00Z", "CRON_TZ=Europe/Berlin @once 2029-03-01T09:00:00"});
    add_next("a union of 4", {"CRON_TZ=America/New_York " + union_of(4)});
    add_next("a union of 64", {"CRON_TZ=America/New_York " + union_of(64)});
    add_next("the mix in a window", around("", in_new_york, " starting 2026-01-01 ending 2040-12-31"));
    add_next("a daily span", {"CRON_TZ=America/New_York */5 * * * mon-fri during 09:30-16:00"});
    add_next("the mix less 10 dates", around("", in_new_york, " except " + dates(10, 3)));
    add_next("the mix less 1,000 dates", around("", in_new_york, " except " + dates(1000, 3)));
    add_next("the mix less a rule's days", around("", in_new_york, " except days * * * nov thu#4"));
    add_next("the mix with a DST policy", around("", in_new_york, " gap skip fold last"));
}

void add_many_zones(const texts& mix) {
    // Built on first use, since another benchmark times the first load of these zones.
    const auto next_in_some_zone = [](const nf::schedule& when, nf::instant start) {
        static const std::vector<nf::zone> zones = [] {
            std::vector<nf::zone> all;
            for (const std::string& name : zone_names()) {
                all.push_back(nf::zone::locate(name).value());
            }
            return all;
        }();
        const auto some = static_cast<std::uint32_t>(start.time_since_epoch().count() / 1000) % zones.size();
        return checksum_of(when.next(start, {.default_zone = zones[some]}));
    };
    add("schedule::next, the mix in all zones", parse_all<nf::schedule>(mix), next_in_some_zone);
}

void add_others(const texts& others) {
    texts valid;
    std::vector<nf::schedule> parsed;
    for (const std::string& text : others) {
        if (const auto when = nf::schedule::parse(text, {.key = "job"})) {
            valid.push_back(text);
            parsed.push_back(*when);
        }
    }
    if (!valid.empty()) {
        add("schedule::parse, your expressions", valid, parse);
        add("schedule::next, your expressions", parsed, next_of_schedule);
        add("schedule::previous, your expressions", parsed, previous);
    }
}

}  // namespace

void add_schedule_benchmarks(const texts& mix, const texts& others) {
    const texts in_new_york = around("CRON_TZ=America/New_York ", mix);
    add_next("the mix, UTC", mix);
    add_next("the mix, New York", in_new_york);
    add("schedule::previous, the mix, UTC", parse_all<nf::schedule>(mix), previous);
    add("schedule::previous, the mix, New York", parse_all<nf::schedule>(in_new_york), previous);
    add("schedule::fires, the first ten", parse_all<nf::schedule>(in_new_york), ten_fires);
    add_kinds(in_new_york);
    add_many_zones(mix);
    add("schedule::parse, the mix", mix, parse);
    add("schedule::parse, the mix with a zone", in_new_york, parse);
    add("schedule::parse, frequency rules", texts{"every 15 minutes", "every 2 weeks on mon,thu at 09:30"}, parse);
    add("schedule::to_string, the mix", parse_all<nf::schedule>(mix), to_string);
    add("schedule::describe, the mix", parse_all<nf::schedule>(mix), describe);
    add_others(others);
}

}  // namespace workload
