#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <nextfire/core/error.hpp>

namespace nextfire {

/// A value, or the error that stands in its place.
///
/// Asking a failed result for its value, in any way, throws `nextfire::exception` (or aborts, without exceptions).
template <class T>
class [[nodiscard]] result {
public:
    using value_type = T;

    /// A success, from a `T` or anything that converts to one.
    template <class U = T>
        requires(!std::is_same_v<std::remove_cvref_t<U>, result> &&
                 !std::is_same_v<std::remove_cvref_t<U>, nextfire::error> && std::is_convertible_v<U, T>)
    constexpr result(U&& value) : value_{std::in_place, std::forward<U>(value)} {}

    /// A success, made in place from `parts`.
    template <class... Parts>
    constexpr explicit result(std::in_place_t tag, Parts&&... parts) : value_{tag, std::forward<Parts>(parts)...} {}

    /// A failure.
    constexpr result(nextfire::error cause) : error_{std::move(cause)} {}

    /// Whether this is a success.
    [[nodiscard]] constexpr bool has_value() const noexcept { return value_.has_value(); }
    constexpr explicit operator bool() const noexcept { return has_value(); }

    /// The value. A temporary result gives it by value, so `for (auto x : f().value())` does not dangle.
    constexpr T& value() & {
        require_value();
        return *value_;
    }
    constexpr const T& value() const& {
        require_value();
        return *value_;
    }
    constexpr T value() && { return std::move(value()); }

    constexpr T& operator*() & { return value(); }
    constexpr const T& operator*() const& { return value(); }
    constexpr T operator*() && { return std::move(value()); }
    constexpr T* operator->() { return &value(); }
    constexpr const T* operator->() const { return &value(); }

    /// The value, or `fallback` after a failure.
    [[nodiscard]] constexpr T value_or(T fallback) const& {
        if (has_value()) {
            return *value_;
        }
        return fallback;
    }

    /// Why there is no value. After a success its message is empty.
    [[nodiscard]] constexpr const nextfire::error& error() const& noexcept { return error_; }
    [[nodiscard]] constexpr nextfire::error error() && noexcept { return std::move(error_); }

private:
    constexpr void require_value() const {
        if (!has_value()) {
            detail::raise(error_);
        }
    }

    std::optional<T> value_;
    nextfire::error error_;
};

/// Success (`return {};`), or an error.
template <>
class [[nodiscard]] result<void> {
public:
    using value_type = void;

    /// A success.
    constexpr result() = default;

    /// A failure.
    constexpr result(nextfire::error cause) : error_{std::move(cause)}, failed_{true} {}

    /// Whether this is a success.
    [[nodiscard]] constexpr bool has_value() const noexcept { return !failed_; }
    constexpr explicit operator bool() const noexcept { return has_value(); }

    /// Throws after a failure.
    constexpr void value() const {
        if (failed_) {
            detail::raise(error_);
        }
    }

    /// Why it failed. After a success its message is empty.
    [[nodiscard]] constexpr const nextfire::error& error() const& noexcept { return error_; }
    [[nodiscard]] constexpr nextfire::error error() && noexcept { return std::move(error_); }

private:
    nextfire::error error_;
    bool failed_ = false;
};

}  // namespace nextfire
