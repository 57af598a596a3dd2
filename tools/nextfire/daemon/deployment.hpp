#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/execution.hpp"
#include "files/workflow.hpp"

namespace cli {

/// The version of a workflow that new runs start with. A run keeps the version that it started with.
class current_version {
public:
    explicit current_version(std::shared_ptr<const workflow> flow) : flow_{std::move(flow)} {}

    [[nodiscard]] std::shared_ptr<const workflow> get() const {
        const std::scoped_lock lock{mutex_};
        return flow_;
    }

    void set(std::shared_ptr<const workflow> flow) {
        const std::scoped_lock lock{mutex_};
        flow_ = std::move(flow);
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const workflow> flow_;
};

/// A workflow, and the job that runs it.
struct deployed_workflow {
    nf::job_id job{};
    std::shared_ptr<current_version> version{};
    bool is_settled = false;  ///< False while the store may have only a part of `version`.
};

/// The jobs of a scheduler at one moment.
using job_statuses = std::map<nf::job_id, nf::job_status>;

/// Keeps a scheduler's jobs in line with a workflow file. For one thread.
class deployment {
public:
    deployment(workflow_context file, run_context runs, nf::store store);

    /// Reads the file, for `publish`. If it has a mistake, throws and changes nothing.
    void load();

    /// Applies what has changed in the file, as it was loaded. Returns why the store has refused some of that, if it
    /// has; throws if it fails before anything has changed. Either way, another call applies what is left.
    ///
    /// It gives up between two workflows if a signal to quit has come.
    std::optional<std::string> publish();

    /// Whether all that was loaded has been applied.
    [[nodiscard]] bool is_published() const { return !unpublished_; }

    /// Runs a crontab's `@reboot` jobs, but for those that are paused.
    void run_at_start();

    /// The workflows, in the order of the file.
    [[nodiscard]] const std::vector<deployed_workflow>& workflows() const { return workflows_; }

private:
    /// What a publish has done to a workflow.
    struct change {
        deployed_workflow deployed;
        const char* verb;
    };

    /// Thrown to give a publish up.
    struct interruption : std::exception {};

    static void heed_signals();
    std::vector<workflow> read();
    void apply(const std::vector<workflow>& flows, const job_statuses& known);
    /// What has stood under the name of `flow`, taken out of `earlier` if it is there; or a workflow with no job yet.
    deployed_workflow take_earlier(const workflow& flow, std::map<std::string, deployed_workflow>& earlier);
    /// Makes `deployed` run `flow`. Returns "deployed" or "updated", or null if there was nothing to do.
    const char* deploy(deployed_workflow& deployed, const workflow& flow, const job_statuses& known);
    void add(deployed_workflow& deployed, const workflow& flow, const std::vector<nf::trigger>& triggers);
    void update(deployed_workflow& deployed, const workflow& flow, const std::vector<nf::trigger>& triggers);
    /// Ends the ticks of a workflow that has left the file. Its job stays, with its past and any run in progress.
    void retire(const deployed_workflow& deployed);
    /// Makes a change that the store may refuse. If it does, that is noted, and the other workflows go on.
    bool attempt(const std::string& name, const std::function<void()>& edit);
    /// Logs each change, with the workflow's warnings and its next run.
    void announce(const std::vector<change>& changes);

    workflow_context file_;
    run_context runs_;
    nf::store store_;
    std::optional<std::string> unpublished_;  ///< The file's text.
    std::optional<std::string> refusal_;      ///< The first of the latest publish.
    std::vector<deployed_workflow> workflows_;
    std::map<std::string, deployed_workflow> absent_;
    std::map<std::string, nf::instant> activations_;
};

}  // namespace cli
