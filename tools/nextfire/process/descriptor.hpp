#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace cli {

/// The answer of a system call; if that is negative, throws `std::system_error` with `what` before the cause.
template <class Status>
Status checked(Status status, std::string_view what) {
    if (status < 0) {
        const int cause = errno;
        throw std::system_error{cause, std::generic_category(), std::string{what}};
    }
    return status;
}

/// Owns a file descriptor.
class descriptor {
public:
    explicit descriptor(int number = -1) : number_{number} {}
    descriptor(descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
    ~descriptor() { close(); }

    descriptor& operator=(descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }

    [[nodiscard]] int number() const { return number_; }
    [[nodiscard]] bool is_open() const { return number_ >= 0; }

    void close() {
        if (is_open()) {
            ::close(std::exchange(number_, -1));
        }
    }

private:
    int number_;
};

}  // namespace cli
