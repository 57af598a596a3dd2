#include <array>
#include <chrono>
#include <iostream>

#include "display/wording.hpp"
#include "subcommands/preview.hpp"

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

std::chrono::local_days local_day(nf::instant time, const nf::zone& where) {
    return std::chrono::floor<std::chrono::days>(where.wall_time_at(time));
}

std::chrono::year_month month_of(nf::instant time, const nf::zone& where) {
    const std::chrono::year_month_day date{local_day(time, where)};
    return date.year() / date.month();
}

bool fires_on(const preview& schedule, std::chrono::local_days day) {
    const nf::instant midnight = schedule.zone().lookup(day).first;
    const std::optional<fire> first = first_fire(schedule, midnight - std::chrono::milliseconds{1});
    return first && local_day(first->at, schedule.zone()) == day;
}

std::chrono::year_month read_month(const std::string& text) {
    const nf::result<nf::instant> first = nf::parse_instant(text + "-01");
    if (!first) {
        fail("--month: {} is not a month; write it as 2027-03", {quote{text}});
    }
    return month_of(*first, nf::zone::utc());
}

void print_calendar(const preview& schedule, std::chrono::year_month month) {
    using namespace std::chrono;
    constexpr std::array names{"January", "February", "March",     "April",   "May",      "June",
                               "July",    "August",   "September", "October", "November", "December"};
    std::cout << names.at(unsigned{month.month()} - 1) << ' ' << int{month.year()} << ", " << schedule.zone().name()
              << ". It fires on the days in [ ].\n Mo  Tu  We  Th  Fr  Sa  Su\n";
    const local_days first_day{month / 1};
    const local_days last_day{month / last};
    std::string week(static_cast<std::size_t>((weekday{first_day} - Monday).count()) * 4, ' ');
    for (local_days date = first_day; date <= last_day; date += days{1}) {
        const unsigned number{year_month_day{date}.day()};
        week += compose(fires_on(schedule, date) ? "[{}{}]" : " {}{} ", {number < 10 ? " " : "", number});
        if (date == last_day || weekday{date} == Sunday) {
            std::cout << week.substr(0, week.find_last_not_of(' ') + 1) << '\n';
            week.clear();
        }
    }
}

}  // namespace

int explain_command(const explain_arguments& arguments) {
    const preview schedule{arguments.source};
    const std::optional<fire> next = first_fire(schedule, schedule.from());
    const std::chrono::year_month shown =
        arguments.month ? read_month(*arguments.month) : month_of(next ? next->at : schedule.from(), schedule.zone());
    for (const nf::trigger& each : schedule.triggers()) {
        std::cout << (each.name.empty() ? "" : printable(each.name) + ": ") << each.when.describe()
                  << (each.enabled ? "\n" : " (switched off)\n");
    }
    std::cout << "Next: " << (next ? local_text(next->at, schedule.zone()) : "never") << "\n\n";
    print_calendar(schedule, shown);
    return 0;
}

}  // namespace cli
