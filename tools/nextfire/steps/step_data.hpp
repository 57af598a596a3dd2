#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common.hpp"
#include "process/supervisor.hpp"

namespace cli {

/// The JSON object that one step hands to the next. Its values stay text, so that no number loses a digit on the way.
class step_data {
public:
    step_data() = default;

    /// From an object.
    explicit step_data(const json& object) { update(object); }

    /// From the text of an object, which must be valid. `is_whole` is false if it only stands in for a larger one.
    static step_data from_text(std::string_view text, bool is_whole = true);

    /// What stands in for an output that was too large to keep, given the end of that.
    static step_data in_place_of(std::string_view end_of_output);

    /// Lays the members of `object` over these.
    void update(const json& object);

    /// On one line, which is safe to print.
    [[nodiscard]] std::string text() const;

    /// False for a stand-in, which no step may read.
    [[nodiscard]] bool is_whole() const { return is_whole_; }

private:
    std::map<std::string, std::string> members_;
    bool is_whole_ = true;
};

/// What became of a step.
struct step_result {
    process_ending ending{};
    step_data output{};  ///< If it succeeded.
};

/// The result of a step that needs an input which is not whole.
step_result lacking_input();

}  // namespace cli
