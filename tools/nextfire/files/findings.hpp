#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "files/workflow.hpp"

namespace cli {

/// A step, and where in its file it stands: "workflows[0].steps[1]" or "line 7".
struct placed_step {
    std::string place;
    any_step step;
};

/// What is wrong with a file. Its readers go on after a mistake, so that `check` can tell of all at once.
class findings {
public:
    /// Reading ends here, since a file with so many is of some other kind.
    static constexpr std::size_t most_mistakes = 1000;

    /// Notes a mistake, which starts with its place.
    void add(std::string mistake);

    /// Calls `read`, and notes the `nextfire::exception` that it throws, after `place` if that is not empty.
    /// Returns whether it threw none. Once the list is full it calls nothing.
    bool attempt(const std::function<void()>& read, std::string_view place = {});

    /// Notes each key of `object` that is not one of `known`, with the fix of the one of `hints` whose clue it is.
    /// Returns false if it is no object.
    bool allow_keys(const field& object, const word_list& known, std::span<const nf::advice> hints = {});

    /// Keeps a step for `check` to look at, even if the rest of its workflow is wrong.
    void keep(placed_step step) { steps_.push_back(std::move(step)); }

    [[nodiscard]] bool is_full() const { return mistakes_.size() >= most_mistakes; }
    [[nodiscard]] const std::vector<std::string>& mistakes() const { return mistakes_; }
    [[nodiscard]] const std::vector<placed_step>& steps() const { return steps_; }

private:
    std::vector<std::string> mistakes_;
    std::vector<placed_step> steps_;
};

}  // namespace cli
