#include <cstdio>

#include <nextfire/ext/sqlite.hpp>

int main() {
    nextfire::scheduler<> jobs{{.store = nextfire::sqlite_store::open("jobs.db").value()}};
    jobs.add("CRON_TZ=Europe/Berlin 0 9 * * mon-fri", [] { std::puts("tick"); }, {.name = "report"});
    jobs.run();
}
