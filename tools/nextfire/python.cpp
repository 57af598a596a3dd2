#include "python.hpp"

#include <mutex>
#include <sstream>
#include <vector>

#include "python_scripts.hpp"
#include "sandbox.hpp"

namespace cli {
namespace {

/// The system's own interpreter: one found on PATH may be a shim, or live among its owner's files.
constexpr const char* system_python = "/usr/bin/python3";

constexpr int longest_python_timeout = 3600;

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
    const int timeout =
        config["timeout"].integer(1, longest_python_timeout, static_cast<int>(defaults.timeout.count()));
    return {.code = config["code"].text(),
            .timeout = std::chrono::seconds{timeout},
            .memory_mib = config["memory_mib"].integer(64, 65'536, defaults.memory_mib)};
}

nf::result<json> run_python(const python_step& step, const json& input, const process_observer& observer) {
    try {
        process_request request = executor_request();
        request.input = dump({{"code", step.code}, {"input_data", input}, {"memory_mib", step.memory_mib}});
        request.timeout = step.timeout;
        request.max_output_mib = nf::max_json_size >> 20U;
        json output = about("output", nf::parse_json(run_process(request, observer).value()));
        if (!output.is_object()) {
            return nf::error{"output must be a dict"};
        }
        return output;
    } catch (const nf::exception& failure) {
        return failure.error();
    }
}

json python_tool_definition() {
    const auto timeout = static_cast<int>(python_step{}.timeout.count());
    json tool = nf::detail::define_tool(
        "python_executor", "Runs Python code with no access to files or the network, and returns the dict it sets.",
        {{"code",
          {{"type", "string"},
           {"description",
            "Reads the dict input_data and sets the dict output. import is refused; math, json, datetime, timedelta, "
            "re, random, Counter and defaultdict are there already."}}},
         {"input_data", {{"type", "object"}, {"description", "What the code gets as input_data."}}},
         {"timeout", nf::detail::integer_schema(1, longest_python_timeout, timeout, "The most seconds it may take.")}});
    tool["inputSchema"]["required"] = json::array({"code"});
    return tool;
}

json call_python_tool(const json& arguments) {
    json log = json::array();
    const nf::result<json> output = nf::detail::read_document(arguments, [&](const field& root) {
        root.refuse_other_keys({"code", "input_data", "timeout"});
        const field input = root["input_data"];
        input.require_object();
        const process_observer observer{.log = [&](std::string_view line) { log.emplace_back(line); }};
        return run_python(read_python_step(root), input.missing() ? json::object() : input.value(), observer).value();
    });
    json reply = output ? json{{"ok", true}, {"output", *output}} : nf::detail::tool_failure(output.error()).content;
    reply["log"] = std::move(log);
    return reply;
}

}  // namespace cli
