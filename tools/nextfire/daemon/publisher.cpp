#include "daemon/publisher.hpp"

#include <utility>

namespace cli {
namespace {

std::string partial_publish_text(const std::string& refusal) {
    return "not published in full; the rest follows once the store takes it: " + refusal;
}

}  // namespace

void publisher::start() {
    deployed_.load();
    if (const std::optional<std::string> refusal = deployed_.publish()) {
        put_off(partial_publish_text(*refusal));
    }
}

void publisher::reload() {
    try {
        deployed_.load();
    } catch (const nf::exception& mistake) {
        log_.write_problem("not_published", {},
                           compose("not published, so the workflows go on as they were: {}",
                                   {in_command_terms(mistake.error().message())}));
        return;
    }
    last_problem_.clear();
    publish();
}

void publisher::catch_up() {
    if (!deployed_.is_published() && clock::now() >= next_try_) {
        publish();
    }
}

void publisher::publish() try {
    if (const std::optional<std::string> refusal = deployed_.publish()) {
        put_off(partial_publish_text(*refusal));
    } else if (deployed_.is_published()) {
        log_.write_event("published", {}, "published");
    }
} catch (const nf::exception& failure) {
    put_off("not published yet; it will be once the store works again: " + failure.error().message());
}

void publisher::put_off(const std::string& problem) {
    if (std::exchange(last_problem_, problem) != problem) {
        log_.write_problem("not_published", {}, problem);
    }
    next_try_ = clock::now() + std::chrono::seconds{2};
}

}  // namespace cli
