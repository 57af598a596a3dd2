#include <iostream>

#include "common.hpp"
#include "steps/python_step.hpp"
#include "subcommands/subcommands.hpp"

namespace cli {
namespace {

/// `{"ok": false, "error": ...}`: the reply to a call of a tool that failed.
json tool_failure(const nf::error& cause) {
    return {{"ok", false}, {"error", json_string(cause.message())}};
}

/// The definition of `python_executor`, in the form of `nextfire::tool_definitions`.
json python_tool_definition() {
    const json code{{"type", "string"},
                    {"description",
                     "Reads the dict input_data and sets the dict output. import is refused; math, json, datetime, "
                     "timedelta, re, random, Counter and defaultdict are there already."}};
    const json input{{"type", "object"}, {"description", "What the code gets as input_data."}};
    const json timeout{{"type", "integer"},
                       {"minimum", 1},
                       {"maximum", longest_python_timeout},
                       {"default", python_step{}.timeout.count()},
                       {"description", "The most seconds it may take."}};
    return {{"name", "python_executor"},
            {"description", "Runs Python code with no access to files or the network, and returns the dict it sets."},
            {"inputSchema",
             {{"type", "object"},
              {"properties", {{"code", code}, {"input_data", input}, {"timeout", timeout}}},
              {"required", json::array({"code"})},
              {"additionalProperties", false}}}};
}

/// The reply has `ok`, `output` or `error`, and the `log` of what was printed.
json call_python_tool(const json& arguments) {
    json log = json::array();
    const nf::result<json> output = nf::read_document(arguments, [&](const field& root) {
        root.refuse_other_keys({"code", "input_data", "timeout"});
        const field input = root["input_data"];
        input.require_object();
        const process_observer observer{.log = [&](std::string_view line) { log.emplace_back(line); }};
        return run_python(read_python_step(root), input.value(), observer).value();
    });
    json reply = output ? json{{"ok", true}, {"output", *output}} : tool_failure(output.error());
    reply["log"] = std::move(log);
    return reply;
}

/// Prints one line of JSON at once, since an agent is waiting for it.
void answer(const json& content) {
    std::cout << dump(content) << '\n' << std::flush;
}

/// Prints the reply, then the output of each run for as long as there are any.
bool call_scheduling_tool(const std::string& name, const json& arguments) {
    nf::scheduler<std::chrono::system_clock, nf::inline_executor> jobs;
    const nf::tool_reply reply = nf::call_tool(jobs, name, arguments, answer);
    answer(reply.content);
    while (const std::optional<nf::instant> next = jobs.status(reply.job).value_or(nf::job_status{}).next_fire) {
        jobs.run_until(*next);
    }
    return reply.ok;
}

bool call(const std::string& name) {
    const nf::result<json> arguments = nf::parse_json(read_text_file("-"));
    if (!arguments) {
        answer(tool_failure(arguments.error()));
        return false;
    }
    if (name != "python_executor") {
        return call_scheduling_tool(name, *arguments);
    }
    const json reply = call_python_tool(*arguments);
    answer(reply);
    return reply["ok"].get<bool>();
}

}  // namespace

int tool_command(const std::optional<std::string>& name) {
    json tools = nf::tool_definitions();
    tools.push_back(python_tool_definition());
    if (!name) {
        std::cout << tools.dump(2) << '\n';
        return 0;
    }
    word_list names;
    for (const json& tool : tools) {
        names.emplace_back(tool["name"].get_ref<const std::string&>());
    }
    return call(std::string{names[choose<std::size_t>("the tool's name", *name, names)]}) ? 0 : exit_failed;
}

}  // namespace cli
