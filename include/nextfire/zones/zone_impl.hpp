#pragma once

// What the compiled mode keeps out of its users' source files: the finding and reading of zones.

#include <nextfire/core/compilation.hpp>
#include <nextfire/zones/machine_zone.hpp>
#include <nextfire/zones/zone.hpp>
#include <nextfire/zones/zone_registry.hpp>

namespace nextfire {

NEXTFIRE_DEFINITION result<zone> zone::locate(std::string_view name) {
    return detail::parse_typed_or_pasted(name, locate_plain);
}

NEXTFIRE_DEFINITION result<zone> zone::current() {
    const result<const detail::zone_data*> data = detail::machine_zone();
    if (!data) {
        return data.error();
    }
    return zone{*data};
}

NEXTFIRE_DEFINITION result<void> zone::reload() {
    return detail::reload_zones();
}

NEXTFIRE_DEFINITION result<zone> zone::locate_plain(std::string_view name) {
    detail::diagnosis mistakes{name};
    const zone found{detail::locate_zone(detail::trim(name), mistakes)};
    if (mistakes.failed()) {
        return mistakes.take();
    }
    return found;
}

}  // namespace nextfire
