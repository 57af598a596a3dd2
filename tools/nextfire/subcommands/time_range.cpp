#include "subcommands/time_range.hpp"

namespace cli {

time_range read_time_range(const range_arguments& typed, const nf::zone& fallback) {
    time_range range{.zone = typed.zone ? about("--zone", nf::zone::locate(*typed.zone)) : fallback};
    if (typed.from) {
        range.from = about("--from", nf::parse_instant(*typed.from, range.zone));
    }
    if (typed.to) {
        const nf::instant as_written = about("--to", nf::parse_instant(*typed.to, range.zone));
        range.to = nf::parse_instant(compose("{}T23:59:59.999", {trim(*typed.to)}), range.zone).value_or(as_written);
    }
    if (range.from && range.to && *range.from > *range.to) {
        fail("--from {} is later than --to {}; write the earlier time first", {quote{*typed.from}, quote{*typed.to}});
    }
    return range;
}

}  // namespace cli
