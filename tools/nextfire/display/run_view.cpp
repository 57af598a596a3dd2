#include "display/run_view.hpp"

#include <algorithm>
#include <utility>

#include "display/run_details.hpp"
#include "display/wording.hpp"

namespace cli {

run_view::run_view(std::string_view workflow_name, const nf::run_record& record, const nf::zone& where)
    : title_{compose("{}: {}", {workflow_name, outcome_text(record)})} {
    lines_.push_back({compose("Scheduled {} ({})", {local_text(record.scheduled_at, where), cause_text(record)})});
    if (record.attempt > 0) {
        lines_.push_back({compose("Started   {}, attempt {}, took {}",
                                  {local_text(record.started_at, where), record.attempt, duration_text(record)})});
    }
    const std::vector<run_detail> details = details_of(record);
    for (const run_detail& detail : details) {
        lines_.insert(lines_.end(), {{}, {detail.title, ink::heading}});
        for (const std::string& line : detail.lines) {
            lines_.push_back({line, detail.is_error ? ink::red : ink::plain});
        }
    }
    if (details.empty()) {
        lines_.insert(lines_.end(), {{}, {"No error and no output", ink::faint}});
    }
}

void run_view::draw(terminal& screen) {
    wrap_to(screen.width());
    const int count = static_cast<int>(rows_.size());
    page_ = std::max(screen.height() - 2, 1);  // Less the title and the foot.
    first_ = std::clamp(first_, 0, std::max(count - page_, 0));
    const int last = std::min(first_ + page_, count);

    screen.write(0, 0, width_, title_, ink::heading);
    for (int i = first_; i < last; ++i) {
        const table_cell& row = rows_[static_cast<std::size_t>(i)];
        screen.write(1 + i - first_, 0, width_, row.text, row.look);
    }
    const std::string place = count > page_ ? compose("{}-{}/{}  ", {first_ + 1, last, count}) : "";
    const char* keys = width_ < 76 ? "esc back" : "up/down scroll  space/b page  g/G top/end  esc back";
    screen.write(screen.height() - 1, 0, width_, place + keys, ink::faint);
}

void run_view::press(int key) {
    first_ = moved(first_, key, page_, static_cast<int>(rows_.size()));
}

void run_view::wrap_to(int width) {
    if (width == std::exchange(width_, width)) {
        return;
    }
    rows_.clear();
    for (const table_cell& line : lines_) {
        for (std::string& part : terminal::wrap(line.text, width)) {
            rows_.push_back({std::move(part), line.look});
        }
    }
}

}  // namespace cli
