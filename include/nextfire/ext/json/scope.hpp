#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/ext/json/dates.hpp>
#include <nextfire/ext/json/field.hpp>
#include <nextfire/ext/json/saved_trigger.hpp>
#include <nextfire/ext/json/shared_keys.hpp>
#include <nextfire/ext/json/values.hpp>

namespace nextfire::detail {

/// What surrounds a trigger that is being read: the host's options, and the shared keys of the objects that it lies
/// in, such as a flow, a node and that node's config. This is the one place that reads those keys.
class trigger_scope {
public:
    /// Both arguments must outlive this, and every scope made from it.
    trigger_scope(const read_options& options, std::vector<std::string>& warnings)
        : options_{&options}, warnings_{&warnings} {}

    /// The scope within `object`. Any switch turns a trigger off, all dates narrow it, and the innermost zone holds.
    /// `own_keys` have a meaning in this object, so are not taken for a shared key under another name.
    [[nodiscard]] trigger_scope inside(const json_field& object, const word_list& own_keys = {}) const {
        refuse_lookalikes_of_shared_keys(object, own_keys);
        trigger_scope inner = in(read_zone(object["timezone"])).enabled_if(object["enabled"].boolean(true));
        inner.objects_.push_back(object);
        return inner;
    }

    /// This scope with the zone `where`, if that is one.
    [[nodiscard]] trigger_scope in(const std::optional<zone>& where) const {
        trigger_scope inner = *this;
        inner.zone_ = where ? where : zone_;
        return inner;
    }

    /// This scope, switched off unless `enabled`.
    [[nodiscard]] trigger_scope enabled_if(bool enabled) const {
        trigger_scope inner = *this;
        inner.enabled_ = enabled_ && enabled;
        return inner;
    }

    /// This scope for a format whose default zone is UTC, and not the scheduler's.
    [[nodiscard]] trigger_scope utc_by_default() const { return in(zone_.value_or(zone::utc())); }

    [[nodiscard]] const read_options& options() const { return *options_; }
    [[nodiscard]] bool is_enabled() const { return enabled_; }

    /// Whether the shared keys of `object` have been read.
    [[nodiscard]] bool is_inside(const json_field& object) const {
        return std::ranges::any_of(objects_, [&](const json_field& each) { return &each.value() == &object.value(); });
    }

    /// The zone that the document names, or else the scheduler's as far as the options tell.
    [[nodiscard]] zone likely_zone() const { return zone_.value_or(options_->zone); }

    /// Whether it matters that a format defaults to UTC: no zone is named, and the scheduler's is another.
    [[nodiscard]] bool default_zone_matters() const {
        const zone_span span = options_->zone.span_at(options_->activation);
        const bool is_utc =
            span.offset.count() == 0 && span.end > std::chrono::sys_days{std::chrono::year::max() / 1 / 1};
        return !zone_ && !is_utc;
    }

    /// Notes that the value at `place` does not do what it seems to.
    void warn(const json_field& place, const char* pattern, pieces values = {}) const {
        warnings_->push_back(place.remark(pattern, values));
    }

    /// Warns that the trigger `config`, of a format that defaults to UTC, is not in the scheduler's zone.
    void warn_of_utc(const json_field& config) const {
        if (default_zone_matters()) {
            warn(config, R"(with no 'timezone' this format fires in UTC, not in {}; add "timezone": "{}" or "UTC")",
                 {options_->zone.name(), options_->zone.name()});
        }
    }

    /// A job whose only trigger is `when`, with this scope's switch, zone and dates.
    [[nodiscard]] saved_trigger trigger(const schedule& when, trigger_source source, std::string name = {}) const {
        source.zone = zone_;
        saved_trigger saved =
            single_trigger(within_dates(when, objects_, likely_zone()), std::move(source), std::move(name));
        saved.triggers.front().enabled = enabled_;
        return saved;
    }

private:
    const read_options* options_;
    std::vector<std::string>* warnings_;
    std::vector<json_field> objects_;  ///< The outermost first.
    std::optional<zone> zone_;
    bool enabled_ = true;
};

/// What `read` makes of `object` in a scope of its own, with the warnings that it gives.
inline saved_trigger read_with_warnings(const json_field& object, const read_options& options,
                                        saved_trigger (*read)(const json_field&, const trigger_scope&)) {
    std::vector<std::string> warnings;
    saved_trigger saved = read(object, trigger_scope{options, warnings});
    saved.warnings = std::move(warnings);
    return saved;
}

}  // namespace nextfire::detail
