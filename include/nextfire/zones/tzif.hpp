#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/text.hpp>
#include <nextfire/zones/offset_table.hpp>
#include <nextfire/zones/posix_rule.hpp>

namespace nextfire::detail {

/// Reads a zone file in the TZif format of RFC 9636, versions 1 to 4, fat or slim.
class tzif_reader {
public:
    explicit tzif_reader(std::string_view bytes) : rest_{bytes} {}

    /// Fills `table`. Returns null, or what is wrong with the file.
    const char* read(offset_table& table) {
        const char* fault = read_block(4);
        if (!fault && version_ != '\0') {  // The data comes again with 64-bit times, and then the footer.
            fault = read_block(8);
            fault = fault ? fault : read_footer();
        }
        return fault ? fault : fill(table);
    }

private:
    static constexpr const char* cut_short = "it is cut short";
    static constexpr std::size_t header_size = 44;
    static constexpr std::size_t type_size = 6;

    static std::uint32_t unsigned_at(const char* bytes) {
        const auto byte = [&](int i) { return std::uint32_t{static_cast<unsigned char>(bytes[i])}; };
        return byte(0) << 24U | byte(1) << 16U | byte(2) << 8U | byte(3);
    }

    static std::int32_t signed_at(const char* bytes) { return static_cast<std::int32_t>(unsigned_at(bytes)); }

    const char* read_block(std::size_t time_size) {
        if (!rest_.starts_with("TZif")) {
            return rest_.size() < 4 ? cut_short : "it is not in the TZif format";
        }
        if (rest_.size() < header_size) {
            return cut_short;
        }
        const auto count = [&](std::size_t index) { return std::uint64_t{unsigned_at(&rest_[20 + 4 * index])}; };
        const std::uint64_t indicators = count(0) + count(1);
        const std::uint64_t leap_seconds = count(2);
        const std::uint64_t changes = count(3);
        const std::uint64_t types = count(4);
        const std::uint64_t size = header_size + changes * (time_size + 1) + types * type_size + count(5) +
                                   leap_seconds * (time_size + 4) + indicators;
        if (size > rest_.size()) {
            return cut_short;
        }
        if (leap_seconds != 0) {
            return "it counts leap seconds, which the system clock does not";
        }
        version_ = rest_[4];
        if (types == 0 || changes > offset_table::max_listed_changes || (version_ != '\0' && version_ < '2')) {
            return "its header is impossible";
        }
        time_size_ = time_size;
        change_count_ = static_cast<std::size_t>(changes);
        type_count_ = static_cast<std::size_t>(types);
        times_ = rest_.data() + header_size;
        rest_.remove_prefix(static_cast<std::size_t>(size));
        return nullptr;
    }

    const char* read_footer() {
        const std::size_t end = rest_.find('\n', 1);
        if (end == std::string_view::npos) {
            return cut_short;
        }
        has_rule_ = end > 1;
        const bool is_valid =
            rest_.front() == '\n' && (!has_rule_ || posix_rule_parser{slice(rest_, 1, end)}.parse(rule_));
        return is_valid ? nullptr : "the rule in its footer is malformed";
    }

    [[nodiscard]] std::int64_t time_of(std::size_t change) const {
        const char* bytes = times_ + change * time_size_;
        return time_size_ == 4
                   ? signed_at(bytes)
                   : static_cast<std::int64_t>(std::uint64_t{unsigned_at(bytes)} << 32U | unsigned_at(bytes + 4));
    }

    [[nodiscard]] std::size_t type_of(std::size_t change) const {
        return static_cast<unsigned char>(times_[change_count_ * time_size_ + change]);
    }

    [[nodiscard]] int offset_of(std::size_t type) const {
        return signed_at(times_ + change_count_ * (time_size_ + 1) + type * type_size);
    }

    const char* fill(offset_table& table) const {
        for (std::size_t type = 0; type < type_count_; ++type) {
            if (offset_of(type) <= -max_offset || offset_of(type) >= max_offset) {
                return "it holds an impossible offset";
            }
        }
        // With no changes listed, the footer governs all time.
        int offset = change_count_ == 0 && has_rule_ ? rule_.standard_offset : offset_of(0);
        std::int64_t listed_until = 1 - end_of_time;
        table.start(offset, change_count_, rule_.has_summer());
        for (std::size_t i = 0; i < change_count_; ++i) {
            const std::int64_t time = time_of(i);
            if (type_of(i) >= type_count_ || (i > 0 && time <= time_of(i - 1)) ||
                time > offset_table::last_listed_time) {
                return "its list of changes is malformed";
            }
            listed_until = (std::max)(listed_until, time);
            offset = offset_of(type_of(i));
            table.add(listed_until, offset);
        }
        if (has_rule_ && offset != rule_.standard_offset && offset != rule_.summer_offset) {
            return "its footer contradicts its last change";
        }
        table.finish(rule_, listed_until);
        return nullptr;
    }

    std::string_view rest_;
    const char* times_ = nullptr;  // The times of the changes, then their types, then the types' offsets.
    std::size_t time_size_ = 0;
    std::size_t change_count_ = 0;
    std::size_t type_count_ = 0;
    posix_rule rule_;
    bool has_rule_ = false;
    char version_ = '\0';
};

}  // namespace nextfire::detail
