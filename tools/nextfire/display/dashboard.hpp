#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/deployment.hpp"
#include "daemon/signals.hpp"
#include "display/run_view.hpp"
#include "display/terminal.hpp"

namespace cli {

/// A live view of the workflows, with keys to pause, resume and run them, and to open their runs.
/// It has the terminal while it lives.
class dashboard {
public:
    dashboard(const deployment& deployed, nf::basic_scheduler& jobs, event_log& log);
    dashboard(const dashboard&) = delete;
    dashboard& operator=(const dashboard&) = delete;
    ~dashboard();

    /// Draws the view, waits a moment for a key, and acts on it. Returns what is left for the caller to do.
    operator_request take_turn();

private:
    /// A job's records, newest first, and how many ticks had ended when they were fetched.
    struct known_history {
        nf::job_id job{};
        std::uint64_t ended = 0;
        std::vector<nf::run_record> records{};
    };

    void draw();
    void draw_title();
    void draw_foot(bool is_list_cut);
    void draw_workflows(int top, int rows);
    void draw_runs(int top, int rows);
    operator_request press(int key);
    void navigate(int key);
    void control(int key);
    [[nodiscard]] const deployed_workflow& selected() const;
    const std::vector<nf::run_record>& selected_runs();
    const std::vector<nf::run_record>& history_of(const nf::job_status& status);

    const deployment& deployed_;
    nf::basic_scheduler& jobs_;
    event_log& log_;
    terminal screen_;
    int selected_ = 0;
    /// The selected run, while the keys move among runs. Not its row, which new runs shift.
    std::optional<nf::run_record> picked_;
    std::optional<run_view> opened_;                    ///< The run that has the whole screen.
    int page_ = 1;                                      ///< How many rows are shown of the list that the keys move in.
    std::map<std::uint32_t, known_history> histories_;  ///< By the job's slot. A stored job's costs a query.
};

}  // namespace cli
