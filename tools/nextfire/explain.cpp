#include <iostream>

#include "preview.hpp"

namespace cli {
namespace {

std::optional<fire> first_fire(const preview& schedule, nf::instant after) {
    std::optional<fire> first;
    schedule.walk(after, heading::forwards, [&](const fire& found) {
        first = found;
        return false;
    });
    return first;
}

std::int64_t local_day(nf::instant time, const nf::zone& where) {
    return std::chrono::floor<std::chrono::days>(where.wall_time_at(time)).time_since_epoch().count();
}

bool fires_on(const preview& schedule, std::int64_t day) {
    const nf::instant midnight = nf::detail::lookup_ms(schedule.zone(), day * nf::detail::ms_per_day).first;
    const std::optional<fire> first = first_fire(schedule, midnight - std::chrono::milliseconds{1});
    return first && local_day(first->at, schedule.zone()) == day;
}

nf::detail::civil_date read_month(const std::string& text) {
    const nf::result<nf::instant> first = nf::parse_instant(text + "-01");
    if (!first) {
        nf::detail::raise("--month: {} is not a month; write it as 2027-03", {quote{text}});
    }
    return nf::detail::date_of(local_day(*first, nf::zone::utc()));
}

void print_calendar(const preview& schedule, int year, int month) {
    std::cout << nf::detail::month_names[static_cast<std::size_t>(month - 1)] << ' ' << year << ", "
              << schedule.zone().name() << ". It fires on the days in [ ].\n Mo  Tu  We  Th  Fr  Sa  Su\n";
    const std::int64_t first_day = nf::detail::day_number(nf::detail::civil_date{year, month, 1});
    const int length = nf::detail::month_length(year, month);
    std::string week(static_cast<std::size_t>((nf::detail::weekday_of(first_day) + 6) % 7) * 4, ' ');
    for (int day = 1; day <= length; ++day) {
        week += compose(fires_on(schedule, first_day + day - 1) ? "[{}{}]" : " {}{} ", {day < 10 ? " " : "", day});
        if (day == length || nf::detail::weekday_of(first_day + day - 1) == 0) {
            std::cout << week.substr(0, week.find_last_not_of(' ') + 1) << '\n';
            week.clear();
        }
    }
}

}  // namespace

int explain_command(const explain_arguments& arguments) {
    const preview schedule{arguments.source};
    const std::optional<fire> next = first_fire(schedule, schedule.from());
    const nf::detail::civil_date shown =
        arguments.month ? read_month(*arguments.month)
                        : nf::detail::date_of(local_day(next ? next->at : schedule.from(), schedule.zone()));
    for (const nf::trigger& each : schedule.triggers()) {
        std::cout << (each.name.empty() ? "" : printable(each.name) + ": ") << each.when.describe()
                  << (each.enabled ? "\n" : " (switched off)\n");
    }
    std::cout << "Next: " << (next ? local_text(next->at, schedule.zone()) : "never") << "\n\n";
    print_calendar(schedule, shown.year, shown.month);
    return 0;
}

}  // namespace cli
