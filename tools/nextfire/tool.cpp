#include <iostream>

#include "commands.hpp"
#include "common.hpp"
#include "python.hpp"

namespace cli {
namespace {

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
