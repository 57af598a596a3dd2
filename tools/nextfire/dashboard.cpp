#include "dashboard.hpp"

#include <algorithm>

#include "table.hpp"

namespace cli {
namespace {

/// Room for the mark of the selected workflow.
constexpr int margin = 2;

table_cell state_cell(const workflow& flow, const nf::job_status& status) {
    if (status.running > 0) {
        return {status.running > 1 ? compose("running {}", {status.running}) : "running", ink::purple};
    }
    if (status.state == nf::job_state::paused) {
        return {"paused", ink::yellow};
    }
    return status.next_fire ? table_cell{"waiting", ink::cyan} : table_cell{flow.draft ? "draft" : "idle", ink::faint};
}

table_cell outcome_cell(const nf::run_record& record) {
    const bool went_wrong = record.outcome == nf::outcome::failed || record.outcome == nf::outcome::timed_out;
    const ink other = went_wrong ? ink::red : ink::yellow;
    return {outcome_text(record), record.outcome == nf::outcome::succeeded ? ink::green : other};
}

/// In whole seconds, rounded up, so that it reads 0 only when the run is due.
std::string countdown_text(std::chrono::milliseconds left) {
    const auto whole = std::max(std::chrono::ceil<std::chrono::seconds>(left), std::chrono::seconds{0});
    return whole < std::chrono::minutes{1} ? compose("{}s", {whole.count()}) : span_text(whole);
}

std::string schedule_text(const workflow& flow) {
    std::string text;
    for (const nf::trigger& each : flow.saved.triggers) {
        if (each.enabled || flow.draft) {
            text += (text.empty() ? "" : "; ") + each.when.describe();
        }
    }
    return text.empty() ? "By hand" : text;
}

}  // namespace

dashboard::dashboard(const deployment& deployed, nf::basic_scheduler& jobs, event_log& log)
    : deployed_{deployed}, jobs_{jobs}, log_{log} {
    log_.leave_terminal_alone(true);
}

dashboard::~dashboard() {
    log_.leave_terminal_alone(false);
}

request dashboard::take_turn() {
    try {
        draw();
    } catch (const nf::exception& failure) {
        screen_.wipe();
        screen_.write(0, 0, screen_.width(), compose("The store does not answer: {}", {failure.what()}), ink::red);
        screen_.write(screen_.height() - 1, 0, screen_.width(), "q quit");
    }
    try {
        return press(screen_.show_and_read(std::chrono::milliseconds{200}));
    } catch (const nf::exception& failure) {
        log_.write(compose("nothing was changed: {}", {failure.what()}));
        return request::nothing;
    }
}

void dashboard::draw() {
    const int count = static_cast<int>(deployed_.workflows().size());
    const int width = screen_.width();
    const int height = screen_.height();
    selected_ = std::clamp(selected_, 0, std::max(count - 1, 0));
    screen_.wipe();

    const nf::zone where = count == 0 ? nf::zone::utc() : deployed_.workflows().front().version->get()->zone;
    const std::string time = local_text(jobs_.now(), where);
    const std::string clock = compose("{} {}", {width < 60 ? time.substr(time.size() - 8) : time, where.name()});
    screen_.write(0, 0, width, "nextfire", ink::heading);
    screen_.write(0, std::max(width - terminal::cells(clock), 10), width, clock, ink::faint);

    // Two rows go to the title, one to the headings and two to the foot. Runs get at least a third of the rest.
    const int body = std::max(height - 5, 1);
    const int listed = std::min(count, body < 9 ? body : body * 2 / 3 - 2);
    draw_workflows(2, listed);
    if (count > 0 && body - listed > 3) {
        draw_runs(listed + 4, body - listed - 3);
    }

    const std::string place = listed < count ? compose("{}/{}  ", {selected_ + 1, count}) : "";
    const char* keys =
        width < 76 ? "p pause r resume n now q quit" : "up/down select  p pause  r resume  n run now  l reload  q quit";
    screen_.write(height - 2, 0, width, log_.latest(), ink::faint);
    screen_.write(height - 1, 0, width, place + keys);
}

void dashboard::draw_workflows(int top, int rows) {
    const int first = std::max(selected_ - rows + 1, 0);
    std::vector<table_row> lines;
    for (int i = first; i < first + rows; ++i) {
        const deployed_workflow& deployed = deployed_.workflows()[static_cast<std::size_t>(i)];
        const std::shared_ptr<const workflow> flow = deployed.version->get();
        const nf::job_status status = jobs_.status(deployed.job).value_or(nf::job_status{});
        const std::vector<nf::run_record>& runs = history_of(status);
        lines.push_back({{flow->name, i == selected_ ? ink::heading : ink::plain},
                         state_cell(*flow, status),
                         {status.next_fire ? local_text(*status.next_fire, flow->zone) : "-"},
                         {status.next_fire ? countdown_text(*status.next_fire - jobs_.now()) : "-"},
                         runs.empty() ? table_cell{"-"} : outcome_cell(runs.front()),
                         {schedule_text(*flow), ink::faint}});
    }
    draw_table(screen_, top, margin,
               {{"WORKFLOW", 14, 0},
                {"STATE", 0, 1},
                {"NEXT RUN", 0, 3},
                {"IN", 0, 2},
                {"LAST RUN", 0, 4},
                {"SCHEDULE", 20, 5}},
               lines);
    screen_.write(top + 1 + selected_ - first, 0, 1, rows > 0 ? ">" : "", ink::heading);
}

void dashboard::draw_runs(int top, int rows) {
    const deployed_workflow& deployed = deployed_.workflows()[static_cast<std::size_t>(selected_)];
    const std::shared_ptr<const workflow> flow = deployed.version->get();
    const std::vector<nf::run_record>& runs = history_of(jobs_.status(deployed.job).value_or(nf::job_status{}));
    screen_.write(top, 0, screen_.width(), (runs.empty() ? "No runs yet of " : "Recent runs of ") + flow->name,
                  ink::heading);

    std::vector<table_row> lines;
    for (const nf::run_record& record : runs) {
        if (std::ssize(lines) == rows) {
            break;
        }
        const std::string time = local_text(record.scheduled_at, flow->zone);
        lines.push_back({{screen_.width() < 70 ? time.substr(time.size() - 8) : time},
                         {cause_text(record)},
                         outcome_cell(record),
                         {duration_text(record)},
                         {record.error, ink::red}});
    }
    draw_table(screen_, top + 1, margin,
               {{"TIME", 0, 0}, {"TRIGGER", 8, 3}, {"STATUS", 0, 1}, {"TOOK", 0, 2}, {"ERROR", 16, 4}}, lines);
}

request dashboard::press(int key) {
    if (key == 'q' || key == terminal::hung_up) {
        return request::quit;
    }
    if (key == 'l') {
        return request::publish;
    }
    if (deployed_.workflows().empty()) {
        return request::nothing;
    }
    const deployed_workflow& deployed = deployed_.workflows()[static_cast<std::size_t>(selected_)];
    if (key == terminal::up || key == 'k') {
        --selected_;
    } else if (key == terminal::down || key == 'j') {
        ++selected_;
    } else if (key == 'p' && jobs_.pause(deployed.job)) {
        log_.write(deployed.version->get()->name, "paused");
    } else if (key == 'r' && jobs_.resume(deployed.job)) {
        log_.write(deployed.version->get()->name, "resumed");
    } else if (key == 'n') {
        jobs_.run_now(deployed.job);
    }
    return request::nothing;
}

const std::vector<nf::run_record>& dashboard::history_of(const nf::job_status& status) {
    known_history& known = histories_[status.id.slot];
    if (known.job != status.id || known.ended != status.counts.total()) {
        known = {status.id, status.counts.total(), jobs_.history(status.id)};
        std::ranges::reverse(known.records);
    }
    return known.records;
}

}  // namespace cli
