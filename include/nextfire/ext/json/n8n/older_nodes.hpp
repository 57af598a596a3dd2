#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string>

#include <nextfire/ext/json/n8n/cron_expression.hpp>
#include <nextfire/ext/json/n8n/parameters.hpp>

// The two nodes that the Schedule Trigger replaced. n8n still runs them, and many saved workflows have one.
namespace nextfire::detail::n8n {

/// Reads one item of a Cron node's `triggerTimes.item`, such as {"mode": "everyWeek", "hour": 8}.
class cron_item_reader {
public:
    cron_item_reader(const json_field& item, const trigger_scope& scope)
        : item_{item, {"mode", "hour", "minute", "dayOfMonth", "weekday", "cronExpression", "value", "unit"}, scope},
          scope_{scope} {}

    schedule read() {
        const word_list modes{"everyMinute", "everyHour", "everyDay", "everyWeek", "everyMonth", "everyX", "custom"};
        const auto chosen = item_.read("mode").choice<mode>(modes, mode::every_day);
        schedule when = read_as(chosen);
        item_.warn_of_unread_keys(compose("with mode {}", {quote{modes[static_cast<std::size_t>(chosen)]}}));
        return when;
    }

private:
    enum class mode { every_minute, every_hour, every_day, every_week, every_month, every_x, custom };

    schedule read_as(mode chosen) {
        switch (chosen) {
            case mode::every_minute:
                return "* * * * *";
            case mode::every_hour:
                return checked_rule("{} * * * *", {minute()});
            case mode::every_day:
                return checked_rule("{} {} * * *", {minute(), hour()});
            case mode::every_week:
                return checked_rule("{} {} * * {}", {minute(), hour(), read_weekday(item_.read("weekday"), 1)});
            case mode::every_month:
                return checked_rule("{} {} {} * *", {minute(), hour(), item_.read("dayOfMonth").integer(1, 31, 1)});
            case mode::every_x:
                return every_x();
            case mode::custom:
                break;
        }
        const json_field expression = item_.read("cronExpression");
        return expression.missing() ? "* * * * * *" : read_expression(expression, scope_);
    }

    /// A step of cron's, which starts again each hour or day. For hours, n8n picks the minute at random.
    schedule every_x() {
        const json_field value = item_.read("value");
        const bool is_minutes = item_.read("unit").choice<std::size_t>({"minutes", "hours"}, 1) == 0;
        const std::string text =
            compose(is_minutes ? "*/{} * * * *" : "0 */{} * * *", {value.integer(1, max_frequency_count, 2)});
        return read_expression(value.holding(text), scope_);
    }

    int minute() { return item_.read("minute").integer(0, 59, 0); }
    int hour() { return item_.read("hour").integer(0, 23, 14); }

    parameters item_;
    const trigger_scope& scope_;
};

/// The schedule of an Interval node, which counts elapsed time from `activation`.
inline schedule read_interval_node(parameters& node, instant activation) {
    using namespace std::chrono;
    constexpr std::array<seconds, 3> lengths{seconds{1}, minutes{1}, hours{1}};
    constexpr milliseconds longest_period{0x7fff'ffff};  // The limit of JavaScript's timers.

    const seconds unit = lengths[node.read("unit").choice<std::size_t>({"seconds", "minutes", "hours"}, 0)];
    return each_period_after(activation,
                             unit * node.read("interval").integer(1, static_cast<int>(longest_period / unit), 1));
}

}  // namespace nextfire::detail::n8n
