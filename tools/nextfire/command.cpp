#include "command.hpp"

namespace cli {
namespace {

json output_of(const std::string& printed, const process_observer& observer) {
    nf::result<json> parsed = nf::parse_json(printed, nf::json_comments::refuse);
    if (!parsed && nf::detail::trim(printed).starts_with('{')) {
        observer.log("its output is handed on as text: " + parsed.error().message());
    }
    if (!parsed || !parsed->is_structured()) {
        return {{"stdout", nf::detail::json_string(printed)}};
    }
    return parsed->is_object() ? *std::move(parsed) : json{{"items", *std::move(parsed)}};
}

}  // namespace

nf::result<json> run_command(const command_step& step, const json& input, const process_observer& observer) {
    const process_request request{.arguments = step.arguments,
                                  .input = dump(input) + "\n",
                                  .directory = step.directory,
                                  .timeout = step.timeout,
                                  .max_output_mib = nf::max_json_size >> 20U};
    const nf::result<std::string> printed = run_process(request, observer);
    return printed ? nf::result<json>{output_of(*printed, observer)} : printed.error();
}

}  // namespace cli
