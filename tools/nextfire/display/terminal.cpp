#include "display/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <map>
#include <string>
#include <utility>

#include "common.hpp"

namespace cli {
namespace {

/// Takes the first character off `text`, which is UTF-8 and not empty, and gives its bytes.
std::string_view take_character(std::string_view& text) {
    std::size_t length = 1;
    while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80U) {
        ++length;
    }
    return std::exchange(text, text.substr(length)).substr(0, length);
}

/// The character in the terminal's character set, or "?" if that cannot show it.
wchar_t widen_character(std::string_view bytes) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const bool is_known = std::mbrtowc(&character, bytes.data(), bytes.size(), &state) == bytes.size();
    return is_known && wcwidth(character) >= 0 ? character : L'?';
}

std::wstring widen(std::string_view text) {
    const std::string safe = printable(text);
    std::wstring wide;
    for (std::string_view rest = safe; !rest.empty();) {
        wide += widen_character(take_character(rest));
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

/// The `terminal::key` for what ncurses has read, or that character itself.
int key_of(int pressed) {
    constexpr int escape = 0x1b;
    static const std::map<int, terminal::key> keys{{KEY_UP, terminal::up},           {'k', terminal::up},
                                                   {KEY_DOWN, terminal::down},       {'j', terminal::down},
                                                   {KEY_PPAGE, terminal::page_up},   {'b', terminal::page_up},
                                                   {KEY_NPAGE, terminal::page_down}, {' ', terminal::page_down},
                                                   {KEY_HOME, terminal::top},        {'g', terminal::top},
                                                   {KEY_END, terminal::end},         {'G', terminal::end},
                                                   {KEY_ENTER, terminal::enter},     {'\n', terminal::enter},
                                                   {KEY_RIGHT, terminal::enter},     {escape, terminal::back},
                                                   {KEY_LEFT, terminal::back}};
    const auto found = keys.find(pressed);
    return found == keys.end() ? pressed : found->second;
}

}  // namespace

void terminal::use_locale() {
    std::setlocale(LC_CTYPE, "");
}

void terminal::require() {
    if (!is_terminal()) {
        fail("--dashboard needs a terminal; leave it out to get the log");
    }
}

terminal::terminal() {
    use_locale();
    if (newterm(nullptr, stdout, stdin) == nullptr) {
        fail("--dashboard does not know this terminal; set TERM, for example to xterm-256color");
    }
    window_ = stdscr;
    cbreak();
    noecho();
    curs_set(0);
    keypad(window_, true);
    set_escdelay(50);  // By default Escape is held for a second, in case it begins another key's sequence.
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

std::vector<std::string> terminal::wrap(std::string_view text, int room) {
    const std::string safe = printable(text);
    std::vector<std::string> parts(1);
    int used = 0;
    for (std::string_view rest = safe; !rest.empty();) {
        const std::string_view bytes = take_character(rest);
        const int needed = wcwidth(widen_character(bytes));
        if (used > 0 && used + needed > room) {
            const std::size_t space = parts.back().rfind(' ');
            std::string word = space == std::string::npos || bytes == " " ? "" : parts.back().substr(space + 1);
            parts.back().resize(parts.back().size() - word.size());
            used = cells(word);
            parts.push_back(std::move(word));
        }
        parts.back() += bytes;
        used += needed;
    }
    return parts;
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
    if (pressed == ERR) {
        return is_terminal() ? none : hung_up;
    }
    return key_of(pressed);
}

int moved(int place, int key, int page, int count) {
    const std::map<int, int> steps{{terminal::up, -1},          {terminal::down, 1},     {terminal::page_up, -page},
                                   {terminal::page_down, page}, {terminal::top, -count}, {terminal::end, count}};
    const auto step = steps.find(key);
    return std::clamp(place + (step == steps.end() ? 0 : step->second), 0, std::max(count - 1, 0));
}

}  // namespace cli
