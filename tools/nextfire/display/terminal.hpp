#pragma once

// Without this, ncurses defines erase, clear, move and timeout as macros.
#define NCURSES_NOMACROS
#include <curses.h>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// How a piece of text looks.
enum class ink { plain, faint, heading, cyan, purple, green, yellow, red };

/// The whole terminal, through ncurses, for as long as this object lives. For one thread.
class terminal {
public:
    /// Keys that are no character. Most have one that stands for them too, as in less: `j` gives `down`.
    enum key : int {
        none = -1,
        hung_up = -2,
        up = -3,
        down = -4,
        page_up = -5,
        page_down = -6,
        top = -7,
        end = -8,
        enter = -9,
        back = -10
    };

    /// Takes the character set from the environment, which `cells` and `wrap` go by. The constructor does so too.
    static void use_locale();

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

    /// `text` in one or more parts of at most `room` cells, broken between words where it can be.
    static std::vector<std::string> wrap(std::string_view text, int room);

    /// Starts a new picture.
    void wipe();

    /// Writes `text` in at most `room` cells, ending it with "~" if it is cut. Control characters are spelt out.
    void write(int row, int column, int room, std::string_view text, ink look = ink::plain);

    /// Shows the picture, and waits up to `patience` for a character or a `key`.
    int show_and_read(std::chrono::milliseconds patience);

private:
    WINDOW* window_ = nullptr;
};

/// Where `key` takes someone who is at `place` among `count` rows, of which `page` fit on the screen.
int moved(int place, int key, int page, int count);

}  // namespace cli
