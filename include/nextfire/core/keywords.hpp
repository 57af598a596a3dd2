#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/text.hpp>

namespace nextfire::detail {

/// Words of at most twelve letters. Each packs into one number, which is much quicker to look for than its text.
template <std::size_t Count>
struct keywords {
    std::array<std::string_view, Count> names;
    std::array<std::uint64_t, Count> keys = keys_of(names);

    [[nodiscard]] constexpr std::string_view operator[](std::size_t index) const { return names[index]; }

    /// The index of `word`, in any letter case; `Count` if it is none of these.
    [[nodiscard]] constexpr std::size_t find(std::string_view word) const {
        const std::uint64_t key = key_of(word);
        std::size_t found = Count;
        for (std::size_t index = 0; index < Count; ++index) {  // To the end, which needs no branch to be guessed.
            found = keys[index] == key ? index : found;
        }
        return found;
    }

private:
    /// Five bits for each letter; 0 for what is no such word.
    static constexpr std::uint64_t key_of(std::string_view word) {
        std::uint64_t key = 0;
        for (const char c : word) {
            if (!is_letter(c)) {
                return 0;
            }
            key = key << 5U | (static_cast<unsigned char>(c) & 0x1fU);
        }
        return word.size() <= 12 ? key : 0;
    }

    static constexpr std::array<std::uint64_t, Count> keys_of(const std::array<std::string_view, Count>& words) {
        std::array<std::uint64_t, Count> all{};
        for (std::size_t i = 0; i < Count; ++i) {
            all[i] = key_of(words[i]);
        }
        return all;
    }
};

}  // namespace nextfire::detail
