#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <string>

#include "common.hpp"

namespace cli {
namespace {

/// `text` in the terminal's character set, with "?" for what that cannot show.
std::wstring widen(std::string_view text) {
    const std::string safe = printable(text);
    std::wstring wide;
    for (std::string_view rest = safe; !rest.empty();) {
        const std::string_view bytes = rest.substr(0, nf::detail::printable_length(rest));
        std::mbstate_t state{};
        wchar_t character = 0;
        const bool is_known = std::mbrtowc(&character, bytes.data(), bytes.size(), &state) == bytes.size();
        wide += is_known && wcwidth(character) >= 0 ? character : L'?';
        rest.remove_prefix(bytes.size());
    }
    return wide;
}

int width_of(const std::wstring& text) {
    return wcswidth(text.data(), text.size());
}

std::wstring cut_to(const std::wstring& text, int room) {
    if (width_of(text) <= room) {
        return text;
    }
    std::size_t kept = 0;
    for (int used = wcwidth(text[0]); used < room; used += wcwidth(text[kept])) {
        ++kept;
    }
    return text.substr(0, kept) + L'~';
}

void define_colours() {
    start_color();
    use_default_colors();
    init_pair(static_cast<short>(ink::cyan), COLOR_CYAN, -1);
    init_pair(static_cast<short>(ink::purple), COLOR_MAGENTA, -1);
    init_pair(static_cast<short>(ink::green), COLOR_GREEN, -1);
    init_pair(static_cast<short>(ink::yellow), COLOR_YELLOW, -1);
    init_pair(static_cast<short>(ink::red), COLOR_RED, -1);
}

bool is_terminal() {
    return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
}

}  // namespace

void terminal::require() {
    if (!is_terminal()) {
        nf::detail::raise("--dashboard needs a terminal; leave it out to get the log");
    }
}

terminal::terminal() {
    std::setlocale(LC_CTYPE, "");
    if (newterm(nullptr, stdout, stdin) == nullptr) {
        nf::detail::raise("--dashboard does not know this terminal; set TERM, for example to xterm-256color");
    }
    window_ = stdscr;
    cbreak();
    noecho();
    curs_set(0);
    keypad(window_, true);
    define_colours();
}

terminal::~terminal() {
    endwin();
}

int terminal::width() const {
    return getmaxx(window_);
}

int terminal::height() const {
    return getmaxy(window_);
}

int terminal::cells(std::string_view text) {
    return width_of(widen(text));
}

void terminal::wipe() {
    werase(window_);
}

void terminal::write(int row, int column, int room, std::string_view text, ink look) {
    room = std::min(room, width() - column);
    if (room <= 0) {
        return;
    }
    const attr_t weight = look == ink::heading ? A_BOLD : A_NORMAL;
    const auto pair = static_cast<short>(look < ink::cyan ? ink::plain : look);
    wattr_set(window_, look == ink::faint ? A_DIM : weight, pair, nullptr);
    mvwaddwstr(window_, row, column, cut_to(widen(text), room).c_str());
}

int terminal::show_and_read(std::chrono::milliseconds patience) {
    wtimeout(window_, static_cast<int>(patience.count()));
    const int pressed = wgetch(window_);
    if (pressed == KEY_UP || pressed == KEY_DOWN) {
        return pressed == KEY_UP ? up : down;
    }
    if (pressed == ERR) {
        return is_terminal() ? none : hung_up;
    }
    return pressed;
}

}  // namespace cli
