#pragma once

#include <string>
#include <vector>

#include "display/terminal.hpp"

namespace cli {

/// One column of a table on the terminal.
struct table_column {
    std::string heading{};
    int least = 0;  ///< It is left out rather than cut to fewer cells than this. 0: it is never cut.
    int rank = 0;   ///< Where not all columns fit, those of lower rank get their room first.
};

struct table_cell {
    std::string text{};
    ink look = ink::plain;
};

using table_row = std::vector<table_cell>;

/// Draws the headings at row `top` and `rows` under them, from cell `left` to the edge of the terminal.
void draw_table(terminal& screen, int top, int left, const std::vector<table_column>& columns,
                const std::vector<table_row>& rows);

/// Prints the headings and `rows` to standard output, in line. Nothing is cut, but an empty column is left out.
void print_table(const std::vector<table_column>& columns, const std::vector<table_row>& rows);

}  // namespace cli
