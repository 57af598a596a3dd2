#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// As much of a line for a POSIX shell as can be told without running it.
class shell_line {
public:
    explicit shell_line(std::string_view text);

    /// Whether it ends inside quotes or brackets.
    [[nodiscard]] bool is_open() const { return !open_.empty(); }

    /// The line with `_` for each character that is quoted or escaped, and without its comments.
    [[nodiscard]] const std::string& unquoted() const { return unquoted_; }

    /// The line with one space for each run of blanks outside quotes.
    [[nodiscard]] const std::string& evenly_spaced() const { return evenly_spaced_; }

    /// The words of each simple command, as they are written.
    [[nodiscard]] const std::vector<std::vector<std::string>>& commands() const { return commands_; }

private:
    /// Takes the character at `at`, which is outside all quotes and brackets. Returns false if it is part of a word.
    bool take_separator(std::string_view text, std::size_t at);
    /// Adds `text` to the two forms of the line.
    void copy(std::string_view text, bool is_quoted);
    void follow_nesting(char c, char before);
    void end_word();
    void end_command();

    std::vector<std::vector<std::string>> commands_;
    std::vector<std::string> words_;
    std::string word_;
    std::string open_;  ///< What closes each quote and bracket that is open, the innermost last.
    std::string unquoted_;
    std::string evenly_spaced_;
};

/// Whether `word` is one of `words`, which each stand between spaces.
bool is_among(std::string_view word, std::string_view words);

/// Whether `word` is NAME=VALUE.
bool is_assignment(std::string_view word);

/// Whether a shell carries out `word` by itself, as it does `cd` and `if`.
bool is_built_into_shell(std::string_view word);

}  // namespace cli
