#include <cstddef>
#include <cstdint>

#include <nextfire/schedule.hpp>
#include <nextfire/schedule/fire_count.hpp>

#include "require.hpp"

namespace nf = nextfire;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    const std::uint64_t hash = nf::detail::stable_hash(text);
    const nf::parse_options options{.dialect = static_cast<nf::dialect>(hash % 4 == 0 ? hash / 4 % 5 : 0),
                                    .key = "job",
                                    .min_period = std::chrono::minutes{hash % 61 == 0 ? hash / 61 % 3000 : 0}};
    const nf::result<nf::schedule> when = nf::schedule::parse(text, options);
    if (!when) {
        require_helpful(when.error(), text);
        return 0;
    }

    const nf::result<nf::schedule> again = nf::schedule::parse(when->to_string());
    require(again && *again == *when && again->hash() == when->hash(), "its text parses to an equal schedule");
    require(!when->describe().empty(), "it has a description");

    const nf::instant some_time{std::chrono::milliseconds{hash % 4'000'000'000'000}};
    const nf::instant start = hash % 16 == 1 ? nf::instant::min() : some_time;
    const nf::schedule_context context{.origin = start};
    const std::optional<nf::instant> fire = when->next(start, context);
    require(!fire || *fire > start, "next is strictly later");
    require(when->previous(fire.value_or(nf::instant::max()), context) ==
                when->previous(start + std::chrono::milliseconds{1}, context),
            "previous finds no fire that next passed over");
    require(!fire || when->previous(*fire + std::chrono::milliseconds{1}, context) == fire,
            "previous finds next's fire");
    require(!fire || nf::detail::count_fires(*when, start + std::chrono::milliseconds{1}, *fire, context, 9) == 1,
            "a count up to next's fire finds that one");
    return 0;
}
