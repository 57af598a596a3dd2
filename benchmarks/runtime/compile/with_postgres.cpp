#include <cstdio>

#include <nextfire/ext/postgres.hpp>

int main() {
    nextfire::scheduler<> jobs{{.store = nextfire::postgres_store::open("postgresql:///app").value()}};
    jobs.add("CRON_TZ=Europe/Berlin 0 9 * * mon-fri", [] { std::puts("tick"); }, {.name = "report"});
    jobs.run();
}
