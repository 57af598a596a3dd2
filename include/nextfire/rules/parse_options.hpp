#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/pasted_text.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>

namespace nextfire {

/// The flavours of cron. They differ in their fields, in the number of Sunday, and in how the day fields combine.
enum class dialect : std::uint8_t {
    standard,  ///< 5 fields, 6 with seconds first, or 7 with a year last. Sunday is 0 or 7. Either day field matches.
    posix,     ///< As `standard`, with 5 fields only.
    spring,    ///< 6 fields, seconds first. Sunday is 0 or 7. Both day fields must match.
    quartz,    ///< 6 or 7 fields, seconds first. Sunday is 1. One day field is `?`.
    aws        ///< 6 fields, the year last, bare or in `cron(...)`. Sunday is 1. One day field is `?`.
};

/// How a text is read.
struct parse_options {
    /// The flavour of cron, for a rule that does not name its own with `as quartz`.
    nextfire::dialect dialect = nextfire::dialect::standard;

    /// What `H` picks its value from, usually the job's name. While it is empty, `H` is an error.
    std::string_view key{};

    /// Refuse a text that can fire twice within less than this, as the wall clock measures it.
    std::chrono::milliseconds min_period{};
};

namespace detail {

inline constexpr std::array<std::string_view, 5> dialect_names = {"standard", "posix", "spring", "quartz", "aws"};

constexpr bool read_dialect(std::string_view name, diagnosis& mistakes, dialect& out) {
    if (const std::size_t index = index_of(name, dialect_names); index < dialect_names.size()) {
        out = static_cast<dialect>(index);
        return true;
    }
    return mistakes.fail(name, "{} is not a cron dialect; write standard, posix, spring, quartz or aws", {quote{name}});
}

constexpr bool check_size(std::string_view text, diagnosis& mistakes) {
    return text.size() <= max_text_size ||
           mistakes.fail(slice(text, max_text_size), "the text is {} bytes long, and the limit is 64 KiB ({} bytes)",
                         {text.size(), max_text_size});
}

}  // namespace detail

/// The dialect's name, as the enumerator spells it.
[[nodiscard]] constexpr std::string_view to_string(dialect flavour) {
    return detail::dialect_names[static_cast<std::size_t>(flavour)];
}

/// The dialect called `name`, in any letter case.
constexpr result<dialect> parse_dialect(std::string_view name) {
    detail::diagnosis mistakes{name};
    dialect flavour{};
    if (!detail::read_dialect(detail::trim(name), mistakes, flavour)) {
        return mistakes.take();
    }
    return flavour;
}

}  // namespace nextfire
