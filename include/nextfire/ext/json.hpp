#pragma once

// Workflow products' triggers, on nlohmann/json. See docs/formats.md.

#include <nextfire/core/require_cpp20.hpp>

#include <nextfire/ext/json/client.hpp>    // What a client gives, as JSON
#include <nextfire/ext/json/field.hpp>     // json_field, read_document
#include <nextfire/ext/json/message.hpp>   // compose, quote, printable
#include <nextfire/ext/json/parse.hpp>     // parse_json
#include <nextfire/ext/json/status.hpp>    // Status, upcoming fires, history and events as JSON
#include <nextfire/ext/json/timer.hpp>     // read_timer, start_timer
#include <nextfire/ext/json/tools.hpp>     // tool_definitions, call_tool
#include <nextfire/ext/json/triggers.hpp>  // read_trigger, output
