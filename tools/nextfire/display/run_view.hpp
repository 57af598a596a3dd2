#pragma once

#include <string>
#include <vector>

#include "common.hpp"
#include "display/table.hpp"
#include "display/terminal.hpp"

namespace cli {

/// One run's whole error and output, on a page of the dashboard that scrolls.
class run_view {
public:
    /// It keeps what it shows, so the page stays as it is when the record leaves the history.
    run_view(std::string_view workflow_name, const nf::run_record& record, const nf::zone& where);

    /// Fills the screen.
    void draw(terminal& screen);

    /// Scrolls, if `key` is one that does.
    void press(int key);

private:
    void wrap_to(int width);

    std::string title_;
    std::vector<table_cell> lines_;
    std::vector<table_cell> rows_;  ///< The lines, wrapped to `width_`.
    int width_ = 0;
    int page_ = 1;  ///< How many rows fit on the screen.
    int first_ = 0;
};

}  // namespace cli
