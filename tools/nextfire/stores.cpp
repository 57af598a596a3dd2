#include "stores.hpp"

#include <nextfire/ext/postgres.hpp>
#include <nextfire/ext/sqlite.hpp>

#include "common.hpp"

namespace cli {

nf::store open_store(const std::string& place, store_use use) {
    const bool inspect = use == store_use::inspect;
    if (place.starts_with("postgresql://") || place.starts_with("postgres://")) {
        return about("--store", inspect ? nf::postgres_store::inspect(place) : nf::postgres_store::open(place));
    }
    // A mistyped URL must not be quoted in an error, let alone become the name of a new file.
    const bool has_login = place.find(':') < place.rfind('@') && place.rfind('@') != std::string::npos;
    if (has_login || place.find(":/") != std::string::npos || place.find('=') != std::string::npos) {
        nf::detail::raise("--store: write the path of a SQLite file, or a URL that starts with postgresql://");
    }
    return about("--store", inspect ? nf::sqlite_store::inspect(place) : nf::sqlite_store::open(place));
}

}  // namespace cli
