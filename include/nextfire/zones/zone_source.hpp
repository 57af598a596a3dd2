#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#if __has_include(<dirent.h>)
#include <dirent.h>
#endif

#include <nextfire/core/compose.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/zones/aliases.hpp>

// Where the bytes of a zone come from: the system's zone directory, or else data built into the program.

namespace nextfire::detail {

/// Zone data inside the program, for machines that have no zone files.
struct embedded_zones {
    /// Every name in its proper case, with white space between them.
    std::string_view names;

    /// The TZif bytes of one of those names.
    std::string (*read)(std::string_view name);
};

/// An opt-in header points this at its data. It is asked for each name that the zone directory lacks.
inline std::atomic<const embedded_zones*> fallback_zones{nullptr};

#if defined(_WIN32)
// No file can have this name. Any user of a Windows machine could create \usr\share and plant zones there.
inline constexpr const char* system_zone_directory = "<built-in data>";
#else
inline constexpr const char* system_zone_directory = "/usr/share/zoneinfo";
#endif

/// `TZDIR`, or else the system's directory.
inline const char* zone_directory() {
    const char* chosen = std::getenv("TZDIR");
    return chosen && *chosen != '\0' ? chosen : system_zone_directory;
}

/// Reads a file, or of a huge one as much as no zone file needs. False if it is missing or is a directory.
inline bool read_file(const std::string& path, std::string& bytes) {
    constexpr std::size_t chunk = 4096;
    constexpr std::size_t most = 256 * chunk;
    std::FILE* file = std::fopen(path.c_str(), "rb");
    if (!file) {
        return false;
    }
    std::setvbuf(file, nullptr, _IONBF, 0);  // It saves a system call and a copy.
    std::size_t size = 0;
    do {
        bytes.resize(size + chunk);
        size += std::fread(&bytes[size], 1, chunk, file);
    } while (size == bytes.size() && size < most);
    bytes.resize(size);
    const bool is_read = std::ferror(file) == 0;
    std::fclose(file);
    return is_read;
}

/// Whether `name` has the form of an IANA name. With no dot and no leading slash, it cannot leave the directory.
inline bool is_zone_name(std::string_view name) {
    char before = '/';
    for (const char c : name) {
        const bool is_inner = is_digit(c) || c == '_' || c == '-' || c == '+' || c == '/';
        if (!is_letter(c) && (!is_inner || before == '/')) {
            return false;
        }
        before = c;
    }
    // These two are in the directory, but are links to the machine's own settings.
    return before != '/' && name.size() <= 100 && !equal_ignoring_case(name, "localtime") &&
           !equal_ignoring_case(name, "posixrules");
}

/// Appends the name of each zone in the folder `prefix` of `directory`, and a space. False if that is no folder.
// NOLINTNEXTLINE(misc-no-recursion)
inline bool list_folder([[maybe_unused]] const char* directory, [[maybe_unused]] const std::string& prefix,
                        [[maybe_unused]] int depth, [[maybe_unused]] std::string& names) {
#if __has_include(<dirent.h>)
    DIR* folder = depth < 3 ? ::opendir(compose("{}/{}", {directory, prefix}).c_str()) : nullptr;
    if (!folder) {
        return false;
    }
    while (const dirent* entry = ::readdir(folder)) {
        const char* leaf = &entry->d_name[0];
        const std::string name = compose("{}{}", {prefix, leaf});
        // Zones start with a capital; the tables and the posix/ and right/ copies beside them do not.
        if (to_lower(*leaf) != *leaf && is_zone_name(name) &&
            !list_folder(directory, compose("{}/", {name}), depth + 1, names)) {
            append(names, "{} ", {name});
        }
    }
    ::closedir(folder);
    return true;
#else
    return false;
#endif
}

/// The names of all zones, with white space between them.
inline std::string all_zone_names(const char* directory) {
    std::string names;
    list_folder(directory, {}, 0, names);
    if (const embedded_zones* embedded = fallback_zones.load()) {
        append(names, "{}", {embedded->names});
    }
    return names;
}

/// The one of `names` that is `name` in some letter case; empty if none is.
inline std::string_view proper_name(std::string_view names, std::string_view name) {
    scanner in{names};
    std::string_view candidate = in.word();
    while (!candidate.empty() && !equal_ignoring_case(candidate, name)) {
        candidate = in.word();
    }
    return candidate;
}

/// Reads the zone that is spelled exactly `name`. Some systems install IANA's links apart, so a link needs no file.
inline bool read_zone_bytes(const char* directory, std::string_view name, std::string& bytes) {
    if (!is_zone_name(name)) {
        return false;
    }
    if (read_file(compose("{}/{}", {directory, name}), bytes)) {
        return true;
    }
    if (const zone_alias link = find_alias(zone_links, name);
        link.name == name && read_file(compose("{}/{}", {directory, link.target}), bytes)) {
        return true;
    }
    const embedded_zones* embedded = fallback_zones.load();
    if (!embedded || proper_name(embedded->names, name) != name) {
        return false;
    }
    bytes = embedded->read(name);
    return true;
}

}  // namespace nextfire::detail
