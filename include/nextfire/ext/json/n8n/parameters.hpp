#pragma once

#include <string_view>
#include <utility>

#include <nextfire/ext/json/n8n/expression.hpp>
#include <nextfire/ext/json/scope.hpp>

namespace nextfire::detail::n8n {

/// A node's parameters, or one of the rules in them. It keeps track of the keys that are asked for, since n8n passes
/// over the others without a word.
class parameters {
public:
    /// Refuses a misspelling of one of `known`.
    parameters(json_field object, const word_list& known, const trigger_scope& scope)
        : object_{std::move(object)}, scope_{scope} {
        object_.refuse_misspelt_keys(known);
    }

    /// The value of `key`, a literal, with any expression in it worked out.
    json_field read(std::string_view key) {
        read_keys_.push_back(key);
        return resolved(object_[key], key, scope_.options());
    }

    /// Warns of each key that has a value and has not been read. `where` is for the message: "with field 'hours'".
    void warn_of_unread_keys(std::string_view where) const {
        const word_list read_by_scope = scope_.is_inside(object_) ? shared_keys() : word_list{};
        for (const auto& member : object_.value().items()) {
            const std::string_view key = member.key();
            const bool is_read = contains(read_keys_, key) || contains(read_by_scope, key);
            if (!is_read && !object_[key].blank() && !member.value().empty()) {
                scope_.warn(object_[key], "n8n does not read this key {}", {where});
            }
        }
    }

private:
    json_field object_;
    const trigger_scope& scope_;
    word_list read_keys_;
};

}  // namespace nextfire::detail::n8n
