#include "display/run_details.hpp"

#include <optional>
#include <sstream>
#include <utility>

namespace cli {
namespace {

std::string with_tabs_expanded(std::string line) {
    constexpr std::size_t tab_width = 8;
    for (std::size_t at = line.find('\t'); at != std::string::npos; at = line.find('\t', at)) {
        line.replace(at, 1, tab_width - at % tab_width, ' ');
    }
    return line;
}

std::vector<std::string> printable_lines(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) {
        if (line.ends_with('\r')) {
            line.pop_back();
        }
        lines.push_back(printable(with_tabs_expanded(std::move(line))));
    }
    return lines;
}

/// What a command printed, if `output` only wraps that.
std::optional<std::string> stdout_in(const std::string& output) {
    const json value = json::parse(output, nullptr, false);
    for (const auto& [key, notice] : {std::pair{"stdout", ""}, {"end_of_stdout", "(the start was not kept)\n"}}) {
        if (value.size() == 1 && value.contains(key) && value.at(key).is_string()) {
            return notice + value.at(key).get<std::string>();
        }
    }
    return std::nullopt;
}

/// The same, even if the record has kept only the start of it; or else `output` as it is.
std::string unwrapped(const std::string& output) {
    if (json::accept(output)) {
        return stdout_in(output).value_or(output);
    }
    const std::optional<std::string> start = stdout_in(output.substr(0, output.rfind("\\n")) + R"("})");
    return start ? *start + "\n(the rest was not kept)" : output;
}

}  // namespace

std::vector<run_detail> details_of(const nf::run_record& record) {
    std::vector<run_detail> details;
    details.reserve(record.earlier_errors.size() + 2);
    for (const std::string& error : record.earlier_errors) {
        details.push_back({"Earlier error", printable_lines(error), true});
    }
    details.push_back({"Error", printable_lines(record.error), true});
    details.push_back({"Output", printable_lines(unwrapped(record.output))});
    std::erase_if(details, [](const run_detail& each) { return each.lines.empty(); });
    return details;
}

}  // namespace cli
