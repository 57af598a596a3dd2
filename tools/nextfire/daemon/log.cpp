#include "daemon/log.hpp"

#include <unistd.h>

#include <utility>

#include "display/wording.hpp"

namespace cli {
namespace {

/// `fields` are those of the JSON line beyond its time and its message.
std::string log_line(log_format format, std::string_view text, json fields) {
    const std::string time = precise_text(nf::now());
    if (format == log_format::text) {
        return compose("{} {}\n", {time, printable(text)});
    }
    fields.emplace("level", "info");
    fields["time"] = time;
    fields["message"] = json_string(text);
    return dump(fields) + '\n';
}

std::string about_workflow(std::string_view name, std::string_view text) {
    return name.empty() ? std::string{text} : compose("job '{}': {}", {name, text});
}

json workflow_fields(std::string_view name) {
    return name.empty() ? json::object() : json{{"workflow", json_string(name)}};
}

bool is_empty_text(const json& value) {
    return value.is_string() && value.get_ref<const std::string&>().empty();
}

json event_fields(const nf::event& event) {
    const json whole = event;
    json fields = workflow_fields(event.job_name);
    fields["event"] = whole["kind"];
    fields["level"] = event.is_problem() && event.kind != nf::event_kind::store_recovered ? "error" : "info";
    if (event.run != nf::run_id{}) {
        fields["run_id"] = event.run;
    }
    const json& record = whole["record"];
    for (const char* key : {"scheduled_at", "trigger", "attempt", "outcome", "duration_ms", "ticks", "error"}) {
        if (record.contains(key) && !record[key].is_null() && !is_empty_text(record[key])) {
            fields[key] = record[key];
        }
    }
    return fields;
}

}  // namespace

event_log::event_log(log_format format)
    : format_{format}, lines_{[format](std::size_t count) {
          return log_line(format, compose("{} lines were dropped, since the log was not being read", {count}),
                          {{"level", "error"}, {"dropped", count}});
      }} {}

void event_log::write(std::string_view text) {
    add(text, json::object());
}

void event_log::write(std::string_view name, std::string_view text) {
    add(about_workflow(name, text), workflow_fields(name));
}

void event_log::write(const nf::run& run, std::string_view step, std::string_view text) {
    json fields = workflow_fields(run.job_name);
    fields.update({{"run_id", run.id}, {"attempt", run.attempt}, {"step", step}});
    add(about_workflow(run.job_name, compose("{}: {}", {step, text})), std::move(fields));
}

void event_log::write(const nf::event& event) {
    add(event.to_string(), format_ == log_format::json_lines ? event_fields(event) : json{});
}

void event_log::write_event(std::string_view event, std::string_view name, std::string_view text) {
    json fields = workflow_fields(name);
    fields["event"] = event;
    add(about_workflow(name, text), std::move(fields));
}

void event_log::write_problem(std::string_view event, std::string_view name, std::string_view text) {
    json fields = workflow_fields(name);
    fields.update({{"event", event}, {"level", "error"}});
    add(about_workflow(name, text), std::move(fields));
}

void event_log::leave_terminal_alone(bool alone) {
    const std::scoped_lock lock{mutex_};
    quiet_ = alone && isatty(STDERR_FILENO) != 0;
    if (quiet_) {
        lines_.flush();  // Or lines that are still on their way would land on the picture.
    }
}

std::string event_log::latest() const {
    const std::scoped_lock lock{mutex_};
    return latest_;
}

void event_log::add(std::string_view text, json fields) {
    const std::scoped_lock lock{mutex_};
    latest_ = printable(text);
    if (!quiet_) {
        lines_.push(log_line(format_, text, std::move(fields)));
    }
}

}  // namespace cli
