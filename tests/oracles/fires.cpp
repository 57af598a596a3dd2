// For each line "TEXT <tab> AFTER <tab> COUNT" on standard input, prints the first fires after that time, in UTC.
// It prints a complaint instead if the schedule disagrees with itself.

#include <cstddef>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include <nextfire/schedule.hpp>

namespace {

namespace nf = nextfire;

/// Whether a search from between each two of `fires` finds both.
bool is_found_from_between(const nf::schedule& when, const std::vector<nf::instant>& fires) {
    for (std::size_t i = 1; i < fires.size(); ++i) {
        const nf::instant middle = fires[i - 1] + (fires[i] - fires[i - 1]) / 2;
        if (when.next(middle) != fires[i] || when.previous(middle) != fires[i - 1] ||
            when.previous(fires[i]) != fires[i - 1]) {
            return false;
        }
    }
    return true;
}

std::string answer(const std::string& text, nf::instant after, std::size_t count) {
    const nf::result<nf::schedule> when = nf::schedule::parse(text);
    if (!when) {
        return "invalid: " + when.error().message();
    }
    if (nf::schedule::parse(when->to_string()).value_or({}) != *when) {
        return "its text reads back as another schedule: " + when->to_string();
    }
    std::vector<nf::instant> fires;
    std::string shown;
    for (auto fire = when->next(after); fire && fires.size() < count; fire = when->next(*fire)) {
        fires.push_back(*fire);
        shown += nf::to_iso(*fire) + " ";
    }
    return is_found_from_between(*when, fires) ? shown : "next and previous disagree among " + shown;
}

}  // namespace

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream columns{line};
        std::string text;
        std::string after;
        std::size_t count = 0;
        std::getline(columns, text, '\t') >> after >> count;
        std::cout << answer(text, nf::parse_instant(after).value(), count) << '\n';
    }
}
