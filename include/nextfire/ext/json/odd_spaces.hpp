#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <nextfire/core/text.hpp>

// Spaces that come along with text from a web page or a word processor, and that no one can see in a message.
namespace nextfire::detail {

struct odd_space {
    std::string_view bytes;
    std::string_view name;
    std::string_view plain;
};

inline constexpr std::array<odd_space, 8> odd_spaces{{{"\xC2\xA0", "a no-break space (U+00A0)", " "},
                                                      {"\xE2\x80\x82", "an en space (U+2002)", " "},
                                                      {"\xE2\x80\x83", "an em space (U+2003)", " "},
                                                      {"\xE2\x80\x89", "a thin space (U+2009)", " "},
                                                      {"\xE2\x80\x8B", "a zero-width space (U+200B)", ""},
                                                      {"\xE2\x80\xAF", "a narrow no-break space (U+202F)", " "},
                                                      {"\xE3\x80\x80", "an ideographic space (U+3000)", " "},
                                                      {"\xEF\xBB\xBF", "a byte order mark (U+FEFF)", ""}}};

/// The odd space that `text` starts with, if any.
inline const odd_space* odd_space_at(std::string_view text) {
    for (const odd_space& each : odd_spaces) {
        if (text.starts_with(each.bytes)) {
            return &each;
        }
    }
    return nullptr;
}

/// `text` with a plain space, or nothing, for each odd one.
inline std::string plain_spaces(std::string_view text) {
    if (std::ranges::none_of(text, is_continuation)) {
        return std::string{text};
    }
    std::string plain;
    while (!text.empty()) {
        const odd_space* odd = odd_space_at(text);
        plain.append(odd ? odd->plain : text.substr(0, 1));
        text.remove_prefix(odd ? odd->bytes.size() : 1);
    }
    return plain;
}

/// `text` without the spaces around it, odd or plain.
inline std::string_view trim_all_spaces(std::string_view text) {
    for (std::size_t size_before = 0; size_before != text.size();) {
        size_before = text.size();
        text = trim(text);
        for (const odd_space& each : odd_spaces) {
            text.remove_prefix(text.starts_with(each.bytes) ? each.bytes.size() : 0);
            text.remove_suffix(text.ends_with(each.bytes) ? each.bytes.size() : 0);
        }
    }
    return text;
}

}  // namespace nextfire::detail
