#include "process/printed_lines.hpp"

#include <algorithm>

#include "common.hpp"

namespace cli {

void printed_lines::add(std::string_view bytes) {
    for (const char c : bytes) {
        if (c == '\n' || c == '\r') {
            finish();
        } else if (line_.size() + 1 < most_bytes_kept) {
            line_ += c;
        }
    }
}

void printed_lines::finish() {
    if (line_.empty()) {
        return;
    }
    if (++count_ <= most_logged_) {
        log_(line_.substr(0, longest_logged));
    } else if (most_logged_ > 0 && count_ == most_logged_ + 1) {
        log_(compose("(only the first {} lines are logged)", {most_logged_}));
    }
    keep(std::exchange(line_, {}));
}

void printed_lines::keep(std::string line) {
    bytes_kept_ += line.size() + 1;
    last_.push_back(std::move(line));
    while (bytes_kept_ > most_bytes_kept) {
        bytes_kept_ -= last_.front().size() + 1;
        last_.pop_front();
    }
}

void printed_lines::log_the_end(std::string_view label) const {
    const std::size_t unlogged = count_ - std::min(count_, most_logged_);
    const std::size_t wanted = std::min({unlogged, last_lines_logged, last_.size()});
    for (std::size_t i = last_.size() - wanted; i < last_.size(); ++i) {
        log_(compose("{}{}", {label, last_[i].substr(0, longest_logged)}));
    }
}

std::string printed_lines::end() const {
    std::string text;
    for (const std::string& line : last_) {
        text += line + '\n';
    }
    return text;
}

}  // namespace cli
