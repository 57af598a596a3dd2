#include "process/printed_lines.hpp"

#include "common.hpp"

namespace cli {

void printed_lines::add(std::string_view bytes) {
    for (const char c : bytes) {
        if (c == '\n' || c == '\r') {
            finish();
        } else if (line_.size() < longest_line) {
            line_ += c;
        }
    }
}

void printed_lines::finish() {
    if (line_.empty()) {
        return;
    }
    if (++count_ <= most_logged_) {
        log_(line_);
    } else if (most_logged_ > 0 && count_ == most_logged_ + 1) {
        log_(compose("(only the first {} lines are logged)", {most_logged_}));
    }
    if (last_.size() == most_kept) {
        last_.pop_front();
    }
    last_.push_back(std::exchange(line_, {}));
}

void printed_lines::log_the_end(std::string_view label) const {
    std::size_t number = count_ - last_.size();
    for (const std::string& line : last_) {
        if (++number > most_logged_) {
            log_(compose("{}{}", {label, line}));
        }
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
