#include <string>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace math_support;

TEST_CASE("pasted text gives the same schedule as clean text") {
    const std::string text =
        GENERATE("0\u00a09\u00a0*\u00a0*\u00a01-5", "\ufeff0 9 * * 1-5\u200b", "0\u202f9\u2009*\u3000* 1\u00ad-5",
                 "0 9 * * 1\u20135", "0 9 * * 1\u22125", "\"0 9 * * 1-5\"", " '0 9 * * 1-5'\r\n", "`0 9 * * 1-5`",
                 "\u201c0 9 * * 1\u20145\u201d", "0 9 * * 1-5 # it's the r\u00e9sum\u00e9; see #3",
                 "# backup\r\n0 9 * * 1-5\r\n", "\"0 9 * * 1-5\"\t#1 of 2", "'0 9 * * 1-5 # nightly'",
                 "0\n 9 * * 1-5 # only iCalendar has folded lines");
    CAPTURE(text);
    CHECK(nf::schedule::parse(text).value() == nf::schedule{"0 9 * * 1-5"});
    CHECK(nf::cron::parse(text).value() == nf::cron::parse("0 9 * * 1-5").value());
}

TEST_CASE("every parser takes pasted text") {
    CHECK(nf::frequency::parse("\u2018every\u00a02 days\u2019").value() == nf::every(2).days());
    CHECK(nf::rrule::parse("FREQ=MONTHLY;BYDAY=\u20131FR").value() ==
          nf::rrule::parse("FREQ=MONTHLY;BYDAY=-1FR").value());
    CHECK(nf::schedule{"OnCalendar=*\u2013*\u201301 # rent"} == nf::schedule{"OnCalendar=monthly"});
    CHECK(nf::schedule{"0 9 * * fri#3; # first\n@daily # second"} == nf::schedule{"0 9 * * fri#3; @daily"});
    CHECK(zone_named("\"Europe/Berlin\u200b\"") == zone_named("Europe/Berlin"));
    CHECK(at("2027\u201103\u201114\u00a009:00") == at("2027-03-14T09:00"));
}

TEST_CASE("a mistake in pasted text has its place there, and a stray character is named by its code point") {
    const refusal row = GENERATE(values<refusal>({
        {"\u201c0\u00a0\u200b24 * * *\u201d", 5, "hour 24"},
        {"0 9 \uff0a * *", 5, "U+FF0A"},
        {"0 9 * * *\ufe0f", 10, "U+FE0F"},
        {"every day at 09:00 \U0001f600", 20, "U+1F600"},
        {"@daily in Europe/Z\u00fcrich", 19, "U+00FC is not plain ASCII; did you mean Europe/Zurich?"},
        {"0 9 * * \xe9", 9, "the byte \\xe9 is not UTF-8"},
        {"'0 9 * * *", 1, "quotes"},
        {"0 9 * * fri #3", 13, "#3"},
        {"# nothing", 1, "the rule is empty"},
    }));
    CAPTURE(row.text);
    check_refused(nf::schedule::parse(row.text), row.column, row.words);
}
