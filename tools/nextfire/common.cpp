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

std::string failure_text(const std::exception& failure) {
    return exit_status_of(failure) == exit_bad_input ? in_command_terms(failure.what()) : printable(failure.what());
}

int exit_status_of(const std::exception& failure) {
    return dynamic_cast<const nf::exception*>(&failure) != nullptr ? exit_bad_input : exit_failed;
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
        const std::string cause =
            errno == EISDIR ? compose("it is a folder; {}", {one_file_advice}) : std::generic_category().message(errno);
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

std::string_view trim(std::string_view text) {
    constexpr std::string_view spaces = " \t\n\v\f\r";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

}  // namespace cli
