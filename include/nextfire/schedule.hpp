#pragma once

// Next-fire math: rules, zones and schedules. It needs the standard library alone, starts no thread, and builds
// with -fno-exceptions -fno-rtti. For the scheduler too, include <nextfire/nextfire.hpp>.

#include <nextfire/core/require_cpp20.hpp>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/version.hpp>
#include <nextfire/rules/business_calendar.hpp>
#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>
#include <nextfire/rules/rrule.hpp>
#include <nextfire/schedule/next_fire.hpp>
#include <nextfire/schedule/schedule.hpp>
#include <nextfire/zones/zone.hpp>
