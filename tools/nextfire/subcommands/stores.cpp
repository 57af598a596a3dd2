#include "subcommands/stores.hpp"

#include <algorithm>
#include <vector>

#include <nextfire/ext/postgres.hpp>
#include <nextfire/ext/sqlite.hpp>

#include "common.hpp"

namespace cli {
namespace {

template <class Store>
nf::store open_store_of(const std::string& place, store_use use) {
    if (use == store_use::schedule) {
        return about("--store", Store::open(place));
    }
    // For control too, since `connect` would make a new store at a mistyped place.
    const nf::result<Store> existing = Store::inspect(place);
    if (!existing) {
        fail("--store: {}", {nf::with_advice(existing.error().to_string(),
                                             {{"does not exist yet", "name the --store that 'nextfire run' has"}})});
    }
    return use == store_use::inspect ? *existing : about("--store", Store::connect(place));
}

/// Those of `names` that `word` may stand for: the likeliest that it misspells, then those that it is a part of.
word_list near_names(const std::string& word, const std::vector<std::string>& names) {
    const std::string_view nearest = nf::nearest_name(word, names);
    word_list near = nearest.empty() ? word_list{} : word_list{nearest};
    for (const std::string& name : names) {
        if (name != nearest && name.find(word) != std::string::npos) {
            near.emplace_back(name);
        }
    }
    return near;
}

/// What to write in place of `word`, which is none of `names`.
std::string advice_on_name(const std::string& word, std::vector<std::string> names) {
    constexpr std::size_t most = 5;
    std::ranges::sort(names);
    const word_list near = near_names(word, names);
    const word_list offered = near.empty() && names.size() <= most ? word_list(names.begin(), names.end()) : near;
    std::vector<std::string> quoted;
    for (std::size_t i = 0; i < std::min(offered.size(), most); ++i) {
        quoted.push_back(compose("'{}'", {printable(offered[i])}));
    }
    if (quoted.empty()) {
        return names.empty() ? "it has no workflows at all" : "'nextfire status' lists its workflows";
    }
    return compose(near.empty() ? "write {}" : "did you mean {}?", {list_words({quoted.begin(), quoted.end()})});
}

}  // namespace

nf::store open_store(const std::string& place, store_use use) {
    if (place.starts_with("postgresql://") || place.starts_with("postgres://")) {
        return open_store_of<nf::postgres_store>(place, use);
    }
    // A mistyped URL must not be quoted in an error, let alone become the name of a new file.
    const bool has_login = place.find(':') < place.rfind('@') && place.rfind('@') != std::string::npos;
    if (has_login || place.find(":/") != std::string::npos || place.find('=') != std::string::npos) {
        fail("--store: write the path of a SQLite file, or a URL that starts with postgresql://");
    }
    return open_store_of<nf::sqlite_store>(place, use);
}

nf::job_info stored_workflow(const nf::store& store, const std::string& name) {
    nf::result<nf::job_info> job = nf::client{store}.job(name);
    if (!job) {
        std::vector<std::string> names = store.job_names().value();
        if (std::ranges::find(names, name) == names.end()) {
            fail("{}; {}", {job.error().message(), advice_on_name(name, std::move(names))});
        }
    }
    return std::move(job).value();
}

}  // namespace cli
