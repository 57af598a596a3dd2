#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/text.hpp>

// A message is "cause; fix". The parsers write their fixes for a C++ caller with a whole schedule at hand, and such a
// fix is no help to someone who has only a JSON key or a command line.
namespace nextfire::detail {

/// A fix to offer in place of any message's that mentions `clue`.
struct advice {
    std::string_view clue;
    std::string_view fix;
};

/// `message` with the fix of the first of `table` whose clue it holds. Lines after the fix's own are kept.
inline std::string with_advice(std::string_view message, std::initializer_list<advice> table) {
    const std::string_view line = slice(message, 0, message.find('\n'));
    for (const advice& each : table) {
        if (const std::size_t clue = line.find(each.clue); clue != std::string_view::npos) {
            const std::size_t before = line.rfind("; ", clue);
            const std::size_t cause_end = before != std::string_view::npos ? before : line.find("; ", clue);
            return compose("{}; {}{}", {slice(line, 0, cause_end), each.fix, slice(message, line.size())});
        }
    }
    return std::string{message};
}

}  // namespace nextfire::detail
