#pragma once

// Without this, ncurses defines erase, clear, move and timeout as macros.
#define NCURSES_NOMACROS
#include <curses.h>

#include <chrono>
#include <string_view>

namespace cli {

/// How a piece of text looks.
enum class ink { plain, faint, heading, cyan, purple, green, yellow, red };

/// The whole terminal, through ncurses, for as long as this object lives. For one thread.
class terminal {
public:
    /// Keys that are no character.
    enum key : int { none = -1, up = -2, down = -3, hung_up = -4 };

    /// Throws unless standard input and output are a terminal.
    static void require();

    /// Throws if ncurses does not know the terminal.
    terminal();
    terminal(const terminal&) = delete;
    terminal& operator=(const terminal&) = delete;
    ~terminal();

    [[nodiscard]] int width() const;
    [[nodiscard]] int height() const;

    /// How many cells `text` takes.
    static int cells(std::string_view text);

    /// Starts a new picture.
    void wipe();

    /// Writes `text` in at most `room` cells, ending it with "~" if it is cut. Control characters are spelt out.
    void write(int row, int column, int room, std::string_view text, ink look = ink::plain);

    /// Shows the picture, and waits up to `patience` for a character or a `key`.
    int show_and_read(std::chrono::milliseconds patience);

private:
    WINDOW* window_ = nullptr;
};

}  // namespace cli
