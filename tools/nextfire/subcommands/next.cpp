#include <algorithm>
#include <iostream>

#include "display/wording.hpp"
#include "subcommands/preview.hpp"

namespace cli {
namespace {

/// "-05:00", with seconds if it has any.
std::string offset_text(const fire& found) {
    const std::chrono::hh_mm_ss offset{found.zone.offset_at(found.at)};
    return compose(offset.seconds().count() == 0 ? "{}{}:{}" : "{}{}:{}:{}",
                   {offset.is_negative() ? "-" : "+", padded(offset.hours().count()), padded(offset.minutes().count()),
                    padded(offset.seconds().count())});
}

std::string fire_line(const fire& found, bool with_names) {
    std::string line =
        compose("{}  {} {}", {nf::to_iso(found.at), local_text(found.at, found.zone), offset_text(found)});
    if (found.effect != nf::dst_effect::none) {
        line += found.effect == nf::dst_effect::moved ? "  (moved by DST)" : "  (repeated by DST)";
    }
    for (std::size_t i = 0; with_names && i < found.triggers.size(); ++i) {
        line += (i == 0 ? "  " : ", ") + printable(found.triggers[i]);
    }
    return line;
}

json fire_object(const fire& found) {
    json object{{"at", nf::to_iso(found.at)},
                {"local", nf::to_iso(found.at, found.zone)},
                {"zone", found.zone.name()},
                {"dst", nullptr},
                {"triggers", found.triggers}};
    if (found.effect != nf::dst_effect::none) {
        object["dst"] = found.effect == nf::dst_effect::moved ? "moved" : "repeated";
    }
    return object;
}

const char* why_no_fire(const preview& schedule, bool previous) {
    if (std::ranges::none_of(schedule.triggers(), &nf::trigger::enabled)) {
        return "no trigger is enabled";
    }
    return previous ? "there is no earlier fire" : "there is no later fire";
}

}  // namespace

int next_command(const next_arguments& arguments) {
    const preview schedule{arguments.source};
    int printed = 0;
    std::cout << (arguments.as_json ? "[" : "");
    schedule.walk(schedule.from(), arguments.previous ? heading::backwards : heading::forwards, [&](const fire& found) {
        if (printed == arguments.count) {
            return false;
        }
        if (arguments.as_json) {
            std::cout << (printed == 0 ? "\n  " : ",\n  ") << dump(fire_object(found));
        } else {
            std::cout << fire_line(found, schedule.triggers().size() > 1) << '\n';
        }
        ++printed;
        return true;
    });
    std::cout << (arguments.as_json ? "\n]\n" : "");
    if (printed == 0 && arguments.count > 0) {
        std::cerr << "nextfire: " << why_no_fire(schedule, arguments.previous) << '\n';
    }
    return 0;
}

}  // namespace cli
