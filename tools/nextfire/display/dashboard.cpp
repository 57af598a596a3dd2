#include "display/dashboard.hpp"

#include <algorithm>

#include "display/table.hpp"
#include "display/wording.hpp"
#include "files/triggers.hpp"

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
    if (status.next_fire) {
        return {"waiting", ink::cyan};
    }
    if (flow.draft) {
        return {"draft", ink::faint};
    }
    return {is_switched_off(flow.saved.triggers) ? "off" : "idle", ink::faint};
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

/// The row of `record` among `runs`; the last if it has left them. A stretch of skips is the same one as it grows.
int row_of(const nf::run_record& record, const std::vector<nf::run_record>& runs) {
    const auto found = std::ranges::find_if(runs, [&](const nf::run_record& each) {
        return each.scheduled_at == record.scheduled_at && each.started_at == record.started_at &&
               each.trigger == record.trigger;
    });
    return static_cast<int>(std::min(found - runs.begin(), std::ssize(runs) - 1));
}

}  // namespace

dashboard::dashboard(const deployment& deployed, nf::basic_scheduler& jobs, event_log& log)
    : deployed_{deployed}, jobs_{jobs}, log_{log} {
    log_.leave_terminal_alone(true);
}

dashboard::~dashboard() {
    log_.leave_terminal_alone(false);
}

operator_request dashboard::take_turn() {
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
        return operator_request::nothing;
    }
}

void dashboard::draw() {
    screen_.wipe();
    const int count = static_cast<int>(deployed_.workflows().size());
    selected_ = std::clamp(selected_, 0, std::max(count - 1, 0));
    if (opened_) {
        opened_->draw(screen_);
        return;
    }
    if (count == 0 || selected_runs().empty()) {
        picked_.reset();
    }

    // Two rows go to the title, one to the headings and two to the foot. Runs get at least a third of the rest.
    // Where that is too little to share, it goes to the list that the keys move in.
    const int body = std::max(screen_.height() - 5, 1);
    const int listed = std::min(count, body < 9 ? body : body * 2 / 3 - 2);
    const bool runs_alone = picked_ && body < 9;
    const int runs = runs_alone ? body : body - listed - 3;
    page_ = std::max(picked_ ? runs : listed, 1);
    draw_title();
    if (!runs_alone) {
        draw_workflows(2, listed);
    }
    if (count > 0 && runs > 0) {
        draw_runs(runs_alone ? 1 : listed + 4, runs);
    }
    draw_foot(listed < count);
}

void dashboard::draw_title() {
    const int width = screen_.width();
    const nf::zone where =
        deployed_.workflows().empty() ? nf::zone::utc() : deployed_.workflows().front().version->get()->zone;
    const std::string time = local_text(jobs_.now(), where);
    const std::string clock = compose("{} {}", {width < 60 ? time.substr(time.size() - 8) : time, where.name()});
    screen_.write(0, 0, width, "nextfire", ink::heading);
    screen_.write(0, std::max(width - terminal::cells(clock), 10), width, clock, ink::faint);
}

void dashboard::draw_foot(bool is_list_cut) {
    const int width = screen_.width();
    std::string place = is_list_cut ? compose("{}/{}  ", {selected_ + 1, deployed_.workflows().size()}) : "";
    std::string keys = width < 80 ? "p pause r resume n now q quit enter runs"
                                  : "up/down select  enter runs  p pause  r resume  n run now  l reload  q quit";
    if (picked_) {
        place = compose("{}/{}  ", {row_of(*picked_, selected_runs()) + 1, selected_runs().size()});
        keys = width < 80 ? "enter open esc back q quit" : "up/down select  enter error and output  esc back  q quit";
    }
    screen_.write(screen_.height() - 2, 0, width, log_.latest(), ink::faint);
    screen_.write(screen_.height() - 1, 0, width, place + keys);
}

void dashboard::draw_workflows(int top, int rows) {
    const int first = std::max(selected_ - rows + 1, 0);
    std::vector<table_row> lines;
    for (int i = first; i < first + rows; ++i) {
        const deployed_workflow& deployed = deployed_.workflows()[static_cast<std::size_t>(i)];
        const std::shared_ptr<const workflow> flow = deployed.version->get();
        const nf::job_status status = jobs_.status(deployed.job).value_or(nf::job_status{});
        const std::vector<nf::run_record>& runs = history_of(status);
        lines.push_back(
            {{flow->name, i == selected_ ? ink::heading : ink::plain},
             state_cell(*flow, status),
             {status.next_fire ? local_text(*status.next_fire, flow->zone) : "-"},
             {status.next_fire ? countdown_text(*status.next_fire - jobs_.now()) : "-"},
             runs.empty() ? table_cell{"-"} : outcome_cell(runs.front()),
             {schedules_text(flow->saved.triggers, flow->at_start ? "At start-up" : "By hand"), ink::faint}});
    }
    draw_table(screen_, top, margin,
               {{"WORKFLOW", 14, 0},
                {"STATE", 0, 1},
                {"NEXT RUN", 0, 4},
                {"IN", 0, 2},
                {"LAST RUN", 0, 3},
                {"SCHEDULE", 20, 5}},
               lines);
    screen_.write(top + 1 + selected_ - first, 0, 1, rows > 0 ? ">" : "", picked_ ? ink::faint : ink::heading);
}

void dashboard::draw_runs(int top, int rows) {
    const std::shared_ptr<const workflow> flow = selected().version->get();
    const std::vector<nf::run_record>& runs = selected_runs();
    screen_.write(top, 0, screen_.width(), (runs.empty() ? "No runs yet of " : "Recent runs of ") + flow->name,
                  ink::heading);

    const int picked = picked_ ? row_of(*picked_, runs) : -1;
    const int first = std::max(picked - rows + 1, 0);
    std::vector<table_row> lines;
    for (int i = first; i < std::min(first + rows, static_cast<int>(runs.size())); ++i) {
        const nf::run_record& record = runs[static_cast<std::size_t>(i)];
        const std::string time = local_text(record.scheduled_at, flow->zone);
        lines.push_back(
            {{screen_.width() < 70 ? time.substr(time.size() - 8) : time, i == picked ? ink::heading : ink::plain},
             {cause_text(record)},
             outcome_cell(record),
             {duration_text(record)},
             {record.error.substr(0, record.error.find_first_of("\r\n")), ink::red}});
    }
    draw_table(screen_, top + 1, margin,
               {{"TIME", 0, 0}, {"TRIGGER", 8, 3}, {"STATUS", 0, 1}, {"TOOK", 0, 2}, {"ERROR", 16, 4}}, lines);
    if (picked_) {
        screen_.write(top + 2 + picked - first, 0, 1, ">", ink::heading);
    }
}

operator_request dashboard::press(int key) {
    // In a pager q only closes the page, and a slip of that habit must not end the daemon.
    if (opened_ && (key == 'q' || key == terminal::back)) {
        opened_.reset();
    } else if (key == 'q' || key == terminal::hung_up) {
        return operator_request::quit;
    } else if (opened_) {
        opened_->press(key);
    } else if (key == 'l') {
        return operator_request::publish;
    } else if (key != terminal::none && !deployed_.workflows().empty()) {
        navigate(key);
        control(key);
    }
    return operator_request::nothing;
}

void dashboard::navigate(int key) {
    if (!picked_ && key != terminal::enter) {
        selected_ = moved(selected_, key, page_, static_cast<int>(deployed_.workflows().size()));
        return;
    }
    const std::vector<nf::run_record>& runs = selected_runs();
    if (key == terminal::back || runs.empty()) {
        picked_.reset();
        return;
    }
    const int row = picked_ ? moved(row_of(*picked_, runs), key, page_, static_cast<int>(runs.size())) : 0;
    const nf::run_record& run = runs[static_cast<std::size_t>(row)];
    if (picked_ && key == terminal::enter) {
        const std::shared_ptr<const workflow> flow = selected().version->get();
        opened_.emplace(flow->name, run, flow->zone);
    }
    picked_ = run;
}

void dashboard::control(int key) {
    const nf::job_id job = selected().job;
    const std::shared_ptr<const workflow> flow = selected().version->get();
    if (key == 'p' && jobs_.pause(job)) {
        log_.write(flow->name, "paused");
    } else if (key == 'r' && jobs_.resume(job)) {
        const nf::job_status status = jobs_.status(job).value_or(nf::job_status{});
        log_.write(flow->name, "resumed; " + outlook_text(status, flow->saved.triggers));
    } else if (key == 'n') {
        jobs_.run_now(job);
    }
}

const deployed_workflow& dashboard::selected() const {
    return deployed_.workflows()[static_cast<std::size_t>(selected_)];
}

const std::vector<nf::run_record>& dashboard::selected_runs() {
    return history_of(jobs_.status(selected().job).value_or(nf::job_status{}));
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
