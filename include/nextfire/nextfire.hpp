#pragma once

// Everything but the extensions: next-fire math and the scheduler. It needs only the standard library and threads.

#include <nextfire/core/require_cpp20.hpp>

#include <nextfire/runtime/concurrency_gate.hpp>
#include <nextfire/runtime/scheduler.hpp>
#include <nextfire/runtime/timer_queue.hpp>
#include <nextfire/schedule.hpp>
