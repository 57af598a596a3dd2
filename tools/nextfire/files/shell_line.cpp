#include "files/shell_line.hpp"

#include <utility>

#include "common.hpp"

namespace cli {

shell_line::shell_line(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\\' && !open_.ends_with('\'')) {
            copy(text.substr(at, 2), true);
            word_ += text.substr(at++, 2);
        } else if (c == '#' && word_.empty()) {
            const std::string_view comment = text.substr(at, text.find('\n', at) - at);
            const std::size_t length = unquoted_.size();
            copy(comment, false);
            unquoted_.resize(length);
            at += comment.size() - 1;
        } else {
            copy(text.substr(at, 1), open_.ends_with('"') || open_.ends_with('\''));
            if (is_open() || !take_separator(text, at)) {
                follow_nesting(c, word_.empty() ? ' ' : word_.back());
                word_ += c;
            }
        }
    }
    end_command();
}

void shell_line::copy(std::string_view text, bool is_quoted) {
    for (const char c : text) {
        const bool is_blank = !is_quoted && (c == ' ' || c == '\t');
        if (!is_blank || !unquoted_.ends_with(' ')) {
            evenly_spaced_ += is_blank ? ' ' : c;
            unquoted_ += is_quoted ? '_' : evenly_spaced_.back();
        }
    }
}

bool shell_line::take_separator(std::string_view text, std::size_t at) {
    const char c = text[at];
    if (c == ' ' || c == '\t') {
        end_word();
        return true;
    }
    const std::string_view after = text.substr(at + 1);
    const bool redirects = c == '&' && (word_.ends_with('>') || word_.ends_with('<') || after.starts_with('>'));
    if (redirects || std::string_view{"&|;\n"}.find(c) == std::string_view::npos) {
        return false;
    }
    end_command();
    return true;
}

void shell_line::follow_nesting(char c, char before) {
    const bool in_double_quotes = open_.ends_with('"');
    if (open_.ends_with(c)) {
        open_.pop_back();
    } else if (open_.ends_with('\'')) {
        return;
    } else if (c == '"' || c == '`' || (c == '\'' && !in_double_quotes)) {
        open_ += c;
    } else if (c == '(' && (before == '$' || !in_double_quotes)) {
        open_ += ')';
    } else if (c == '{' && before == '$') {
        open_ += '}';
    }
}

void shell_line::end_word() {
    if (!word_.empty()) {
        words_.push_back(std::exchange(word_, {}));
    }
}

void shell_line::end_command() {
    end_word();
    if (!words_.empty()) {
        commands_.push_back(std::exchange(words_, {}));
    }
}

bool is_among(std::string_view word, std::string_view words) {
    return words.find(compose(" {} ", {word})) != std::string_view::npos;
}

bool is_assignment(std::string_view word) {
    const std::size_t end = word.find_first_not_of(name_characters);
    return end != 0 && end != std::string_view::npos && word[end] == '=';
}

bool is_built_into_shell(std::string_view word) {
    constexpr std::string_view words =
        " ! . : [ [[ { } alias break builtin case cd command continue declare do done echo elif else esac eval exec"
        " exit export false fi for function getopts hash if kill let local popd printf pushd pwd read readonly return"
        " set shift shopt source test then time times trap true type typeset ulimit umask unalias unset until wait"
        " while ";
    return is_among(word, words);
}

}  // namespace cli
