#include "steps/step_data.hpp"

#include <utility>

namespace cli {
namespace {

/// Writes each member of an object anew from the parser's events, which give a number as it was spelt.
class member_writer final : public json::json_sax_t {
public:
    std::map<std::string, std::string> take() { return std::move(members_); }

    bool null() override { return add("null"); }
    bool boolean(bool value) override { return add(value ? "true" : "false"); }
    bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
    bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
    bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
    bool string(string_t& value) override { return add(dump(std::move(value))); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open("{"); }
    bool start_array(std::size_t /*size*/) override { return open("["); }
    bool end_object() override { return close('}'); }
    bool end_array() override { return close(']'); }

    bool key(string_t& name) override {
        if (depth_ > 1) {
            return add(dump(std::move(name)) + ':');
        }
        value_ = &members_[name];
        return true;
    }

    bool parse_error(std::size_t /*place*/, const std::string& /*token*/, const json::exception& /*cause*/) override {
        return false;
    }

private:
    bool add(std::string_view token) {
        if (value_ == nullptr) {
            return false;
        }
        const bool follows_value =
            !value_->empty() && std::string_view{"{[:"}.find(value_->back()) == std::string::npos;
        value_->append(follows_value ? "," : "").append(token);
        return true;
    }

    bool open(std::string_view bracket) { return ++depth_ == 1 || add(bracket); }

    bool close(char bracket) {
        if (--depth_ > 0) {
            *value_ += bracket;
        }
        return true;
    }

    std::map<std::string, std::string> members_;
    std::string* value_ = nullptr;
    int depth_ = 0;
};

}  // namespace

step_data step_data::from_text(std::string_view text, bool is_whole) {
    member_writer writer;
    if (!json::sax_parse(text, &writer)) {
        fail("the data between two steps is not a JSON object");
    }
    step_data data;
    data.members_ = writer.take();
    data.is_whole_ = is_whole;
    return data;
}

step_data step_data::in_place_of(std::string_view end_of_output) {
    step_data data{json{{"end_of_stdout", json_string(end_of_output)}}};
    data.is_whole_ = false;
    return data;
}

void step_data::update(const json& object) {
    for (const auto& member : object.items()) {
        members_[member.key()] = dump(member.value());
    }
}

std::string step_data::text() const {
    std::string text = "{";
    for (const auto& [key, value] : members_) {
        text.append(text.size() > 1 ? "," : "").append(dump(key)).append(":").append(value);
    }
    return text + '}';
}

step_result lacking_input() {
    return {{nf::outcome::failed,
             compose("it reads its input, but the step before printed more than {} MiB; pass that much in a file",
                     {nf::max_json_size >> 20U})}};
}

}  // namespace cli
