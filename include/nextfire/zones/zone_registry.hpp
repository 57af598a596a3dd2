#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/zones/aliases.hpp>
#include <nextfire/zones/offset_table.hpp>
#include <nextfire/zones/tzif.hpp>
#include <nextfire/zones/zone_advice.hpp>
#include <nextfire/zones/zone_data.hpp>
#include <nextfire/zones/zone_source.hpp>

// Each zone is loaded once and is never changed or freed. So a `zone` is a bare pointer, which any thread may copy,
// and the lists here need no lock: they only grow, at the front, where newer data hides older.

namespace nextfire::detail {

inline std::array<std::atomic<const zone_data*>, 256> loaded_zones{};

inline std::atomic<const zone_data*>& zone_list_for(std::string_view name) {
    std::size_t hash = 0;
    for (const char c : name) {
        hash = hash * 31 + (static_cast<unsigned char>(c) | 0x20U);
    }
    return loaded_zones[hash % loaded_zones.size()];
}

/// The newest data for `name`, in any letter case, from `directory`.
inline const zone_data* find_loaded(std::string_view directory, std::string_view name) {
    const zone_data* data = zone_list_for(name).load(std::memory_order_acquire);
    while (data && !(equal_ignoring_case(data->name, name) && data->directory == directory)) {
        data = data->older;
    }
    return data;
}

/// Makes `loaded` the newest data of its name, unless that has the same offsets already.
inline const zone_data* publish(zone_data& loaded) {
    const zone_data* known = find_loaded(loaded.directory, loaded.name);
    if (known && known->offsets.has_same_offsets(loaded.offsets)) {
        return known;
    }
    auto* kept = new zone_data{std::move(loaded)};
    std::atomic<const zone_data*>& list = zone_list_for(kept->name);
    while (!list.compare_exchange_weak(kept->older, kept)) {
    }
    return kept;
}

/// A zone that follows `rule` for all time.
inline const zone_data* zone_from_rule(std::string_view name, const posix_rule& rule) {
    if (const zone_data* known = find_loaded({}, name)) {
        return known;
    }
    zone_data loaded{.name = std::string{name}};
    loaded.offsets.start(rule.standard_offset, 0, rule.has_summer());
    loaded.offsets.finish(rule, -end_of_time);
    return publish(loaded);
}

/// A zone that is always `offset` seconds east of UTC.
inline const zone_data* fixed_zone(int offset) {
    std::string name;
    append_offset(name, offset);
    return offset == 0 ? nullptr : zone_from_rule(name, {.standard_offset = offset, .summer_offset = offset});
}

/// A value of `TZ` without the colon that it may start with.
constexpr std::string_view bare_setting(std::string_view setting) {
    return slice(setting, setting.starts_with(':') ? 1 : 0);
}

/// Whether a zone that follows `rule` has no name as a fixed offset, and so is named by the rule's text.
constexpr bool needs_rule_as_name(const posix_rule& rule) {
    return rule.has_summer() || rule.standard_offset % 60 != 0;
}

/// The machine's zone, if `name` is the POSIX rule in `TZ`: a stored schedule may name it before anything has asked for
/// `zone::current()`. No other rule is a name, since text from outside could then fill the memory with zones.
inline const zone_data* zone_from_own_rule(std::string_view name) {
    const char* setting = std::getenv("TZ");
    posix_rule rule;
    const bool is_own =
        setting != nullptr && bare_setting(setting) == name && posix_rule_parser{name}.parse_setting(rule);
    return is_own && needs_rule_as_name(rule) ? zone_from_rule(name, rule) : nullptr;
}

/// Reads "+05:30", "-0800" or "+9". `name` is the whole text.
inline const zone_data* read_fixed_zone(std::string_view name, scanner in, diagnosis& mistakes) {
    const bool is_west = !in.take('+') && in.take('-');
    const int hours = in.digits(in.rest().size() == 1 || in.rest().find(':') == 1 ? 1 : 2);
    const int minutes = in.take(':') || !in.done() ? in.digits(2) : 0;
    if (!in.done() || hours < 0 || hours > 23 || minutes < 0 || minutes > 59) {
        mistakes.fail(name, "{} is not an offset from UTC; write it as +05:30 or UTC-08:00, at most 23:59",
                      {quote{name}});
        return nullptr;
    }
    return fixed_zone((hours * 3600 + minutes * 60) * (is_west ? -1 : 1));
}

/// Parses and publishes the bytes of a zone. A fault in them is noted at `where`.
inline const zone_data* load_zone(const char* directory, std::string_view proper, std::string_view bytes,
                                  std::string_view where, diagnosis& mistakes) {
    zone_data loaded{.name = std::string{proper}, .directory = directory};
    if (const char* fault = tzif_reader{bytes}.read(loaded.offsets)) {
        mistakes.fail(where, "the file of time zone {} in {} is damaged or unusable: {}; {}",
                      {quote{proper}, quote{directory}, fault,
                       proper.starts_with("right/") ? "leave out 'right/'" : "reinstall tzdata"});
        return nullptr;
    }
    return publish(loaded);
}

inline constexpr const char* system_zone_file = "/etc/localtime";

/// The path of the file that the machine's zone is set to; empty if `TZ` has a name or a rule.
inline std::string own_zone_file() {
    const char* setting = std::getenv("TZ");
    const std::string_view bare = setting ? bare_setting(setting) : system_zone_file;
    if (bare == "localtime") {  // The zone directory has it as a link.
        return system_zone_file;
    }
    return std::string{bare.starts_with('/') ? bare : ""};
}

/// The zone in the file `path`, which is `own_zone_file`, with that path as its name. As with a rule, no other is a
/// name.
inline const zone_data* load_own_file(std::string_view path, diagnosis& mistakes) {
    std::string bytes;
    zone_data loaded{.name = std::string{path}};
    const char* fault = read_file(loaded.name, bytes) ? tzif_reader{bytes}.read(loaded.offsets) : "it cannot be read";
    if (fault) {
        mistakes.fail(path, "{} is no usable zone file: {}; point it at a file in {}",
                      {quote{path}, fault, zone_directory()});
    }
    return fault ? nullptr : publish(loaded);
}

/// The zone that is spelled exactly `name`, if there is one. A fault in it is noted at `where`.
inline const zone_data* find_or_load(const char* directory, std::string_view name, std::string_view where,
                                     diagnosis& mistakes) {
    const zone_data* known = find_loaded(directory, name);
    std::string bytes;
    return known != nullptr || !read_zone_bytes(directory, name, bytes)
               ? known
               : load_zone(directory, name, bytes, where, mistakes);
}

inline const zone_data* load_by_name(const char* directory, std::string_view name, diagnosis& mistakes) {
    const std::string_view from_windows = is_zone_name(name) ? "" : find_alias(windows_zone_names, name).target;
    if (const zone_data* data = find_or_load(directory, from_windows.empty() ? name : from_windows, name, mistakes);
        data != nullptr || mistakes.failed()) {
        return data;
    }
    if (const zone_data* known = find_loaded({}, name)) {
        return known;
    }
    if (const zone_data* own = zone_from_own_rule(name)) {
        return own;
    }
    if (!name.empty() && name == own_zone_file()) {
        return load_own_file(name, mistakes);
    }
    const std::string names = all_zone_names(directory);
    const std::string_view listed = proper_name(names, name);
    const zone_alias link = find_alias(zone_links, name);
    if (const zone_data* data = find_or_load(directory, listed.empty() ? link.name : listed, name, mistakes)) {
        return data;
    }
    if (!listed.empty()) {
        mistakes.fail(name, "cannot read the file of time zone {} in {}; check its permissions",
                      {quote{listed}, quote{directory}});
    }
    if (const std::string_view target = link.name.empty() ? from_windows : link.target;
        !target.empty() && !names.empty()) {
        mistakes.fail(name, "{} stands for {}, which is not in {}; install or update tzdata",
                      {quote{name}, target, quote{directory}});
    }
    blame_zone_name(name, names, directory, mistakes);
    return nullptr;
}

/// The zone called `name`, which is a view into the text of `mistakes`. Check `mistakes` afterwards.
inline const zone_data* locate_zone(std::string_view name, diagnosis& mistakes) {
    const scanner after_utc{slice(name, starts_ignoring_case(name, "UTC") ? 3 : 0)};
    if (after_utc.done() && !name.empty()) {
        return nullptr;
    }
    if (after_utc.peek() == '+' || after_utc.peek() == '-') {
        return read_fixed_zone(name, after_utc, mistakes);
    }
    const char* directory = zone_directory();
    const zone_data* known = find_loaded(directory, name);
    return known ? known : load_by_name(directory, name, mistakes);
}

/// Reads again the file of each zone that was loaded from the present directory.
inline result<void> reload_zones() {
    const char* directory = zone_directory();
    std::string faults;
    for (const std::atomic<const zone_data*>& list : loaded_zones) {
        for (const zone_data* data = list.load(); data; data = data->older) {
            if (find_loaded(directory, data->name) != data) {
                continue;
            }
            diagnosis mistakes{data->name};
            if (std::string bytes; read_zone_bytes(directory, data->name, bytes)) {
                load_zone(directory, data->name, bytes, data->name, mistakes);
            } else {
                mistakes.fail(data->name, "the file of time zone {} is gone from {}",
                              {quote{data->name}, quote{directory}});
            }
            if (mistakes.failed()) {
                append(faults, faults.empty() ? "{}" : "; {}", {mistakes.take().message()});
            }
        }
    }
    return faults.empty() ? result<void>{} : make_error("{} (the rules loaded before stay in use)", {faults});
}

}  // namespace nextfire::detail
