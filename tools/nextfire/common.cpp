#include "common.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace cli {

void fail(const char* pattern, nf::pieces values) {
    throw nf::exception{nf::error{compose(pattern, values)}};
}

std::string file_name(std::string_view path) {
    return path == "-" ? "standard input" : printable(path);
}

std::string in_command_terms(std::string_view message) {
    return nf::with_advice(
        message, {{"set parse_options", "pass --key TEXT, or write a number"},
                  {"pass one, such as", "pass --key TEXT"},
                  {"call run_now",
                   "write it in a crontab to run at each start, or "
                   R"(give a workflow the trigger {"frequency": "once"} to run at its first deployment)"},
                  {"give it a value", "pass --var NAME=VALUE, or write the value here"},
                  {"through postgres_store", "stop that one, or give each the same postgresql:// URL as its --store"},
                  {"<nextfire/zones/", "install tzdata, or set TZDIR"}});
}

std::string read_text_file(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened{
        path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose};
    std::FILE* const file = path == "-" ? stdin : opened.get();
    std::string text;
    std::array<char, 65'536> block{};
    while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0 && text.size() <= nf::max_json_size) {
        text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    }
    if (file == nullptr || std::ferror(file) != 0) {
        const std::string cause = std::generic_category().message(errno);
        fail("cannot read {}: {}", {printable(path), cause});
    }
    return text;
}

std::string dump(const json& value) {
    std::string text = value.dump(-1, ' ', false, json::error_handler_t::replace);
    return printable(text) == text ? text : value.dump(-1, ' ', true, json::error_handler_t::replace);
}

json json_string(std::string_view text) {
    return json::parse(dump(text));
}

json tool_failure(const nf::error& cause) {
    return {{"ok", false}, {"error", json_string(cause.message())}};
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view spaces = " \t\n\v\f\r";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string padded(std::int64_t number, std::size_t width) {
    const std::string digits = std::to_string(number);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
}

std::string precise_text(nf::instant time) {
    const auto second = std::chrono::floor<std::chrono::seconds>(time);
    std::string text = nf::to_iso(second);
    return text.insert(text.size() - 1, "." + padded((time - second).count(), 3));
}

std::string local_text(nf::instant time, const nf::zone& where) {
    constexpr std::array weekdays{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    const std::chrono::weekday day{std::chrono::floor<std::chrono::days>(where.wall_time_at(time))};
    const std::string iso = nf::to_iso(time, where);
    const std::size_t split = iso.find('T');
    return compose("{} {} {}", {weekdays.at(day.c_encoding()), iso.substr(0, split), iso.substr(split + 1, 8)});
}

std::string span_text(std::chrono::milliseconds span) {
    const std::int64_t seconds = span.count() / 1000;
    if (seconds < 1) {
        return compose("{} ms", {span.count()});
    }
    if (seconds < 60) {
        return compose("{}.{} s", {seconds, span.count() / 100 % 10});
    }
    if (seconds < 3600) {
        return compose("{}m {}s", {seconds / 60, padded(seconds % 60)});
    }
    if (seconds < 86'400) {
        return compose("{}h {}m", {seconds / 3600, padded(seconds / 60 % 60)});
    }
    return compose("{}d {}h", {seconds / 86'400, seconds / 3600 % 24});
}

std::string cause_text(const nf::run_record& record) {
    return record.manual ? "manual" : compose(record.backfill ? "backfill of {}" : "{}", {record.trigger});
}

std::string outcome_text(const nf::run_record& record) {
    return compose(record.ticks > 1 ? "{} {}" : "{}", {to_string(record.outcome), record.ticks});
}

std::string duration_text(const nf::run_record& record) {
    return record.attempt > 0 ? span_text(record.duration) : "-";
}

}  // namespace cli
