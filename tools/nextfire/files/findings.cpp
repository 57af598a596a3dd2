#include "files/findings.hpp"

#include <algorithm>

namespace cli {

void findings::add(std::string mistake) {
    if (!is_full()) {
        mistakes_.push_back(std::move(mistake));
    }
}

bool findings::attempt(const std::function<void()>& read, std::string_view place) {
    if (is_full()) {
        return false;
    }
    try {
        read();
        return true;
    } catch (const nf::exception& mistake) {
        add(compose(place.empty() ? "{}{}" : "{}: {}", {place, mistake.error().message()}));
        return false;
    }
}

bool findings::allow_keys(const field& object, const word_list& known, std::span<const nf::advice> hints) {
    if (!attempt([&] { object.require_object(); })) {
        return false;
    }
    for (const auto& member : object.value().items()) {
        const std::string_view key = member.key();
        const auto hint = std::ranges::find(hints, key, &nf::advice::clue);
        attempt([&] {
            if (hint != hints.end() && std::ranges::count(known, key) == 0) {
                object[key].fail("unknown key; {}", {hint->fix});
            }
            object.refuse_other_key(key, known);
        });
    }
    return true;
}

}  // namespace cli
