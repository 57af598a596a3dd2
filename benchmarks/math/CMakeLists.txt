find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(ICAL_LIBRARY ical REQUIRED)

nextfire_benchmark(math nextfire::date_tz ${CCTZ_LIBRARY} ${ICAL_LIBRARY})
