#include "display/table.hpp"

#include <algorithm>
#include <iostream>
#include <numeric>

#include "common.hpp"

namespace cli {
namespace {

constexpr int column_gap = 2;

/// How many cells each column would need to show all that it holds.
std::vector<int> natural_widths(const std::vector<table_column>& columns, const std::vector<table_row>& rows) {
    std::vector<int> widths(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        for (const table_row& row : rows) {
            widths[i] = std::max(widths[i], terminal::cells(row[i].text));
        }
        widths[i] = widths[i] == 0 ? 0 : std::max(widths[i], terminal::cells(columns[i].heading));
    }
    return widths;
}

/// Shares out `room`: first the least that each column can use, in order of rank, then what is left. 0 leaves one out.
std::vector<int> fit_columns(const std::vector<table_column>& columns, const std::vector<int>& natural, int room) {
    std::vector<std::size_t> order(columns.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return columns[i].rank; });

    std::vector<int> widths(columns.size());
    room += column_gap;  // None follows the last column.
    for (const std::size_t i : order) {
        const int least = columns[i].least == 0 ? natural[i] : std::min(natural[i], columns[i].least);
        if (least > 0 && least + column_gap <= room) {
            widths[i] = least;
            room -= least + column_gap;
        }
    }
    for (const std::size_t i : order) {
        const int more = widths[i] == 0 ? 0 : std::min(natural[i] - widths[i], room);
        widths[i] += more;
        room -= more;
    }
    return widths;
}

void print_row(const table_row& row, const std::vector<int>& widths) {
    constexpr int widest = 40;  // One long name must not push every other row off the screen.
    std::string line;
    int owed = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (widths[i] > 0) {
            line.append(static_cast<std::size_t>(owed), ' ').append(printable(row[i].text));
            owed = std::max(std::min(widths[i], widest) - terminal::cells(row[i].text), 0) + column_gap;
        }
    }
    std::cout << line << '\n';
}

}  // namespace

void draw_table(terminal& screen, int top, int left, const std::vector<table_column>& columns,
                const std::vector<table_row>& rows) {
    const std::vector<int> widths = fit_columns(columns, natural_widths(columns, rows), screen.width() - left);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        screen.write(top, left, widths[i], columns[i].heading, ink::faint);
        int line = top;
        for (const table_row& row : rows) {
            screen.write(++line, left, widths[i], row[i].text, row[i].look);
        }
        left += widths[i] == 0 ? 0 : widths[i] + column_gap;
    }
}

void print_table(const std::vector<table_column>& columns, const std::vector<table_row>& rows) {
    terminal::use_locale();
    const std::vector<int> widths = natural_widths(columns, rows);
    table_row headings;
    for (const table_column& column : columns) {
        headings.push_back({column.heading});
    }
    print_row(headings, widths);
    for (const table_row& row : rows) {
        print_row(row, widths);
    }
}

}  // namespace cli
