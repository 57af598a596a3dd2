// The compiled mode: all that the headers leave out when NEXTFIRE_SEPARATE_COMPILATION is defined.
//
// Compile it once, with that macro. Define NEXTFIRE_WITH_SQLITE or NEXTFIRE_WITH_POSTGRES too, for those stores.

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#error "define NEXTFIRE_SEPARATE_COMPILATION, here and wherever nextfire is included"
#endif

#include <nextfire/rules/rrule_impl.hpp>
#include <nextfire/schedule/schedule_impl.hpp>
#include <nextfire/zones/zone_impl.hpp>

#include <nextfire/runtime/host/basic_scheduler_impl.hpp>
#include <nextfire/runtime/host/thread_pool_impl.hpp>
#include <nextfire/store/client_impl.hpp>
#include <nextfire/store/make_store_impl.hpp>

#if defined(NEXTFIRE_WITH_SQLITE)
#include <nextfire/ext/sqlite/store_impl.hpp>
#endif

#if defined(NEXTFIRE_WITH_POSTGRES)
#include <nextfire/ext/postgres/store_impl.hpp>
#endif
