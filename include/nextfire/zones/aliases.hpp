#pragma once

#include <cstddef>
#include <string_view>

#include <nextfire/core/text.hpp>
#include <nextfire/zones/alias_table.hpp>

namespace nextfire::detail {

/// Another name for a zone.
struct zone_alias {
    std::string_view name;  ///< In its proper case.
    std::string_view target;
};

/// The row of `table` for `name`, in any letter case. Both its parts are empty if there is none.
inline zone_alias find_alias(std::string_view table, std::string_view name) {
    while (!table.empty()) {
        const std::string_view line = slice(table, 0, table.find('\n'));
        const std::size_t equals = line.find('=');
        if (equal_ignoring_case(slice(line, 0, equals), name)) {
            return {slice(line, 0, equals), slice(line, equals + 1)};
        }
        table.remove_prefix(line.size() + 1);
    }
    return {};
}

}  // namespace nextfire::detail
