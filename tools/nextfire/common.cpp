#include "common.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace cli {

std::string in_command_terms(std::string_view message) {
    return nf::detail::with_advice(
        message,
        {{"parse_options", "pass --key TEXT, or write a number"},
         {"pass one, such as", "pass --key TEXT"},
         {"run_now", R"(to run a workflow at its first deployment, give it the trigger {"frequency": "once"})"},
         {"give it a value", "pass --var NAME=VALUE, or write the value here"},
         {"<nextfire/zones/", "install tzdata, or set TZDIR"}});
}

std::string read_json_text(const std::string& path) {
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
        nf::detail::raise("cannot read {}: {}", {printable(path), cause});
    }
    return text;
}

json read_json_file(const std::string& path) {
    return about(path, nf::parse_json(read_json_text(path)));
}

std::string dump(const json& value) {
    std::string text = value.dump(-1, ' ', false, json::error_handler_t::replace);
    return printable(text) == text ? text : value.dump(-1, ' ', true, json::error_handler_t::replace);
}

std::string local_text(nf::instant time, const nf::zone& where) {
    const std::int64_t wall = nf::detail::wall_ms(time, where);
    const int weekday = nf::detail::weekday_of(nf::detail::floor_div(wall, nf::detail::ms_per_day));
    const std::string iso = nf::detail::javascript_time(wall);
    const std::size_t split = iso.find('T');
    return compose("{} {} {}", {nf::detail::weekday_names[static_cast<std::size_t>(weekday)].substr(0, 3),
                                iso.substr(0, split), iso.substr(split + 1, 8)});
}

std::string span_text(std::chrono::milliseconds span) {
    using nf::detail::padded;
    const std::int64_t seconds = span.count() / 1000;
    if (seconds < 1) {
        return compose("{} ms", {span.count()});
    }
    if (seconds < 60) {
        return compose("{}.{} s", {seconds, span.count() / 100 % 10});
    }
    if (seconds < 3600) {
        return compose("{}m {}s", {seconds / 60, padded{seconds % 60}});
    }
    if (seconds < 86'400) {
        return compose("{}h {}m", {seconds / 3600, padded{seconds / 60 % 60}});
    }
    return compose("{}d {}h", {seconds / 86'400, seconds / 3600 % 24});
}

std::string cause_text(const nf::run_record& record) {
    return record.manual ? "manual" : record.trigger;
}

std::string outcome_text(const nf::run_record& record) {
    return compose(record.ticks > 1 ? "{} {}" : "{}", {to_string(record.outcome), record.ticks});
}

std::string duration_text(const nf::run_record& record) {
    return record.attempt > 0 ? span_text(record.duration) : "-";
}

}  // namespace cli
