#include "files/workflow.hpp"

#include "files/crontab.hpp"
#include "files/findings.hpp"
#include "files/workflow_reader.hpp"

namespace cli {

std::vector<workflow> read_workflows(std::string_view text, const workflow_context& context, findings& found) {
    std::vector<workflow> workflows;
    found.attempt([&] {
        workflows = is_crontab(text, context.path) ? read_crontab(text, context, found)
                                                   : read_json_workflows(nf::parse_json(text).value(), context, found);
    });
    return workflows;
}

std::vector<workflow> read_workflows(std::string_view text, const workflow_context& context) {
    findings found;
    std::vector<workflow> workflows = read_workflows(text, context, found);
    if (!found.mistakes().empty()) {
        fail(found.mistakes().size() == 1 ? "{}: {}" : "{}: {} (nextfire check lists the other mistakes)",
             {file_name(context.path), in_command_terms(found.mistakes().front())});
    }
    return workflows;
}

}  // namespace cli
