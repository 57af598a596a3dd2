#pragma once

#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/zones/aliases.hpp>
#include <nextfire/zones/posix_rule.hpp>
#include <nextfire/zones/windows_zone.hpp>
#include <nextfire/zones/zone_registry.hpp>
#include <nextfire/zones/zone_source.hpp>

// Finds the zone that the machine is set to, in the order in which the C library looks.

namespace nextfire::detail {

/// The name that `path` has in a zone directory, after following links; empty if it lies in none.
inline std::string linked_zone_name(std::string path) {
#if !defined(_WIN32)
    if (char* target = ::realpath(path.c_str(), nullptr)) {
        path = target;
        std::free(target);
    }
#endif
    constexpr std::string_view folder = "/zoneinfo/";
    const std::size_t at = path.rfind(folder);
    return at == std::string::npos ? "" : path.substr(at + folder.size());
}

/// The names of all zones, with white space between them. Of those that have the same rules, the one that people know
/// comes first: the machine's own note of its zone, then IANA's list of places, then whatever is not a link.
inline std::string zone_names_by_preference(const char* directory) {
    std::string names;
    read_file("/etc/timezone", names);
    std::string places;
    read_file(compose("{}/zone1970.tab", {directory}), places);
    for (scanner in{places}; !in.done();) {
        const std::string_view line = slice(in.rest(), 0, in.rest().find('\n'));
        in.skip(line.size());
        in.skip_spaces();
        scanner columns{line};
        const bool is_comment = columns.word().starts_with('#');
        columns.word();
        append(names, is_comment ? "" : " {}", {columns.word()});
    }
    const std::string all = all_zone_names(directory);
    scanner in{all};
    for (std::string_view name = in.word(); !name.empty(); name = in.word()) {
        append(names, find_alias(zone_links, name).name.empty() ? " {}" : "", {name});
    }
    return compose("{} {}", {names, all});
}

/// The first of `names` whose zone has `offsets`; empty if none has.
inline std::string name_with_offsets(const offset_table& offsets, std::string_view names) {
    scanner in{names};
    for (std::string_view name = in.word(); !name.empty(); name = in.word()) {
        std::string bytes;
        offset_table candidate;
        if (read_zone_bytes(zone_directory(), name, bytes) && tzif_reader{bytes}.read(candidate) == nullptr &&
            candidate.agrees_with(offsets)) {
            return std::string{name};
        }
    }
    return {};
}

/// The name of the zone whose file is `path`, a link to it, or a copy of it. If there is none, the path is its name.
inline std::string name_of_zone_file(const std::string& path) {
    std::string bytes;
    offset_table offsets;
    if (!read_file(path, bytes) || tzif_reader{bytes}.read(offsets) != nullptr) {
        return path;
    }
    std::string name = name_with_offsets(offsets, linked_zone_name(path));
    name = name.empty() ? name_with_offsets(offsets, zone_names_by_preference(zone_directory())) : name;
    return name.empty() ? path : name;
}

/// The zone of a `TZ` that names no installed zone, if the C library still makes sense of it.
inline std::optional<const zone_data*> zone_without_file(std::string_view setting) {
    if (posix_rule rule; posix_rule_parser{setting}.parse_setting(rule)) {
        return needs_rule_as_name(rule) ? zone_from_rule(setting, rule) : fixed_zone(rule.standard_offset);
    }
    const std::string_view target = find_alias(zone_links, setting).target;
    const std::string_view name = target.empty() ? setting : target;
    if (name.empty() || name == "Etc/UTC" || name == "Etc/GMT") {
        return nullptr;
    }
    return std::nullopt;
}

/// The zone that `setting`, a value of `TZ`, stands for: a name, a path, or a POSIX rule.
inline result<const zone_data*> zone_from_setting(std::string_view setting) {
    setting = bare_setting(setting);
    const std::string path = own_zone_file();
    const std::string name = path.empty() ? std::string{setting} : name_of_zone_file(path);
    // A rule goes before `locate_zone`, since in TZ "UTC+3" lies west of Greenwich.
    if (std::string unused; !read_zone_bytes(zone_directory(), name, unused)) {
        if (const std::optional<const zone_data*> data = zone_without_file(name)) {
            return *data;
        }
    }
    diagnosis mistakes{name};
    const zone_data* data = name == path ? load_own_file(name, mistakes) : locate_zone(name, mistakes);
    if (mistakes.failed()) {
        return make_error("cannot load the machine's time zone: {}", {mistakes.take().message()});
    }
    return data;
}

#if defined(_WIN32)
inline result<const zone_data*> system_zone() {
    windows_zone setting{};
    const std::string name = setting.read() ? setting.name() : "";
    diagnosis mistakes{name};
    const zone_data* data =
        setting.ignores_summer ? fixed_zone(static_cast<int>(-60 * setting.bias)) : locate_zone(name, mistakes);
    if (mistakes.failed()) {
        // Not by setting TZ: the C runtime reads that in its own way, and `localtime` would go wrong.
        return make_error(
            "Windows calls its time zone {}, which has no known IANA name; use zone::locate with one such as "
            "Europe/Berlin",
            {quote{name}});
    }
    return data;
}
#else
inline result<const zone_data*> system_zone() {
    // A machine without this file, as many containers are, runs on UTC.
    std::string unused;
    return read_file(system_zone_file, unused) ? zone_from_setting(system_zone_file) : nullptr;
}
#endif

inline result<const zone_data*> machine_zone() {
    const char* setting = std::getenv("TZ");
    return setting ? zone_from_setting(setting) : system_zone();
}

}  // namespace nextfire::detail
