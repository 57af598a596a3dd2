#include "files/findings.hpp"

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

bool findings::allow_keys(const field& object, const word_list& known) {
    if (!attempt([&] { object.require_object(); })) {
        return false;
    }
    for (const auto& member : object.value().items()) {
        attempt([&] { object.refuse_other_key(member.key(), known); });
    }
    return true;
}

}  // namespace cli
