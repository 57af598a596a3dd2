#include "steps/python_step.hpp"

#include <mutex>
#include <sstream>
#include <utility>
#include <vector>

#include "python_scripts.hpp"
#include "steps/sandbox.hpp"

namespace cli {
namespace {

/// The system's own interpreter: one found on PATH may be a shim, or live among its owner's files.
constexpr const char* system_python = "/usr/bin/python3";

/// The interpreter, then the other files that it needs.
std::vector<std::string> interpreter_files() {
    const process_request listing{.arguments = {system_python, "-I", "-S", "-c", list_files_script}};
    std::istringstream lines{about("the Python step needs Debian's package python3", run_process(listing))};
    std::vector<std::string> files;
    for (std::string line; std::getline(lines, line);) {
        files.push_back(line);
    }
    return files;
}

/// The request that starts the executor. The sandbox is tried first with no code, so that its faults are not taken
/// for a step's. Only success is remembered: installing bubblewrap needs no restart.
process_request executor_request() {
    static std::mutex mutex;
    static std::optional<process_request> known;
    const std::scoped_lock lock{mutex};
    if (!known) {
        const std::vector<std::string> files = interpreter_files();
        const auto running = [&](const char* script) {
            return sandboxed({files.at(0), "-I", "-S", "-B", "-X", "utf8", "-c", script}, files).value();
        };
        about(
            "Python runs only in a sandbox, which needs bubblewrap (apt install bubblewrap) and the right to create "
            "user namespaces",
            run_process(running("pass")));
        known = running(executor_script);
    }
    return *known;
}

}  // namespace

python_step read_python_step(const field& config) {
    const python_step defaults;
    if (config["code"].word().empty()) {
        config["code"].refuse("Python code that sets the dict output");
    }
    const field limit = config["timeout"];
    const auto timeout = std::chrono::ceil<std::chrono::seconds>(
        limit.missing() ? defaults.timeout : limit.duration(std::chrono::days{1}));
    if (timeout.count() < 1 || timeout.count() > longest_python_timeout) {
        limit.refuse(compose("seconds in the range 1-{}", {longest_python_timeout}));
    }
    return {.code = config["code"].text(),
            .timeout = timeout,
            .memory_mib = config["memory_mib"].integer(64, 65'536, defaults.memory_mib)};
}

step_result run_python_step(const python_step& step, const step_data& input, const process_observer& observer) try {
    if (!input.is_whole() && step.code.find("input_data") != std::string::npos) {
        return lacking_input();
    }
    process_request request = executor_request();
    request.input = dump({{"code", step.code}, {"memory_mib", step.memory_mib}}) + '\n' + input.text();
    request.timeout = step.timeout;
    request.max_output_mib = nf::max_json_size >> 20U;
    process_result done = supervise(request, observer);
    if (done.ending.outcome != nf::outcome::succeeded) {
        return {std::move(done.ending)};
    }
    if (!about("output", nf::parse_json(done.output)).is_object()) {
        fail("output must be a dict");
    }
    return {.output = step_data::from_text(done.output)};
} catch (const nf::exception& failure) {
    return {{nf::outcome::failed, failure.error().message()}};
}

nf::result<json> run_python(const python_step& step, const json& input, const process_observer& observer) {
    const step_result done = run_python_step(step, step_data{input}, observer);
    if (done.ending.outcome != nf::outcome::succeeded) {
        return nf::error{done.ending.error};
    }
    return json::parse(done.output.text());
}

}  // namespace cli
