// The math as small devices and old hosts build it: no exceptions, no RTTI, and other people's macros in the way.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// NOLINTBEGIN(bugprone-macro-parentheses, modernize-macro-to-enum)
#define min(a, b) a
#define max(a, b) b
#define near
#define far
#define small char
#define interface struct
#undef unix
#undef linux
#define unix 1
#define linux 1
// NOLINTEND(bugprone-macro-parentheses, modernize-macro-to-enum)

#include <nextfire/schedule.hpp>
#include <nextfire/schedule/fire_count.hpp>

namespace nf = nextfire;
using namespace nf::literals;
using namespace std::chrono;

constexpr nf::instant start = nf::parse_instant("2027-03-14T06:00:00Z").value();

static_assert(nf::next_fire("30 2 * * *"_cron, start) == sys_days{2027y / March / 15} + 2h + 30min);
static_assert(nf::previous_fire("0 0 29 2 *"_cron, start) == sys_days{2024y / February / 29});
static_assert(nf::next_fire("0 9 * * fri#3"_cron, start, nf::zone::utc()) == sys_days{2027y / March / 19} + 9h);
static_assert(nf::next_fire(nf::every(15).minutes(), start) == start + 15min);
static_assert(!nf::next_fire("0 0 30 2 *"_cron, start));
static_assert(nf::cron::parse("0 0 12 ? * 2", {.dialect = nf::dialect::quartz}).value() == "0 12 * * mon"_cron);
static_assert(!nf::cron::parse("0 24 * * *"));

static_assert(sizeof(nf::cron) <= 80);
static_assert(sizeof(nf::zone) == sizeof(void*) && sizeof(nf::schedule) == sizeof(void*));
static_assert(sizeof(nf::detail::rule_entry) <= 120);

int main() {
    const nf::result<nf::schedule> when = nf::schedule::parse("CRON_TZ=America/New_York 30 2 * * *");
    const bool is_right = when && when->next(start) == start + 1h && !nf::schedule::parse("0 24 * * *");
    return is_right ? 0 : 1;
}
