#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace cli {

/// Cuts what a program prints into lines. The first are logged as they come, and the last are kept.
class printed_lines {
public:
    using logger = std::function<void(std::string_view)>;

    /// Two streams' worth fits in the output of a run's record.
    static constexpr std::size_t most_bytes_kept = 32'000;

    /// The first `most_logged` lines go to `log`.
    printed_lines(logger log, std::size_t most_logged) : log_{std::move(log)}, most_logged_{most_logged} {}

    /// Takes the next bytes, which may end in the middle of a line.
    void add(std::string_view bytes);

    /// Takes a last line that has no line end.
    void finish();

    /// Logs those of the last few lines that have not been, each after `label`.
    void log_the_end(std::string_view label) const;

    /// The last line that is not empty, if there is one, cut as for the log.
    [[nodiscard]] std::string last_line() const { return last_.empty() ? "" : last_.back().substr(0, longest_logged); }

    /// As many of the last lines as fit in `most_bytes_kept`, each with a line end.
    [[nodiscard]] std::string end() const;

private:
    static constexpr std::size_t longest_logged = 2000;
    static constexpr std::size_t last_lines_logged = 16;

    void keep(std::string line);

    logger log_;
    std::size_t most_logged_;
    std::string line_;
    std::deque<std::string> last_;
    std::size_t bytes_kept_ = 0;
    std::size_t count_ = 0;
};

}  // namespace cli
