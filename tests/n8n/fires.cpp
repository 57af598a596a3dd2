// For each line {"workflow": ..., "activation": ms, "count": n}, prints the first fires in ms, or why there are none.

#include <cstddef>
#include <iostream>
#include <string>

#include <nextfire/ext/json.hpp>

namespace {

namespace nf = nextfire;
using nlohmann::json;

json answer(const json& question) {
    const nf::instant activation{std::chrono::milliseconds{question["activation"].get<long long>()}};
    const nf::result<nf::saved_trigger> saved = nf::read_trigger(question["workflow"], {.activation = activation});
    if (!saved) {
        return {{"error", saved.error().message()}};
    }
    json fires = json::array();
    for (const nf::instant fire : saved->triggers.at(0).when.fires(activation)) {
        if (fires.size() == question["count"].get<std::size_t>()) {
            break;
        }
        fires.push_back(fire.time_since_epoch().count());
    }
    return {{"fires", fires}};
}

}  // namespace

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::cout << answer(json::parse(line)) << '\n';
    }
}
