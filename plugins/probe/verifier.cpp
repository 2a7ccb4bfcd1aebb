#include "plugins/probe/verifier.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/threads.hpp"
#include "engine/interfaces/shared_gpus.hpp"
#include "plugins/loader/verifier.hpp"
#include "plugins/probe/probe.hpp"

namespace tfprov::probe {
namespace {

constexpr std::chrono::seconds kTimeLimit(120);  // For each GPU.

/// The stack's own `env` may choose other GPUs than tfprov sees.
std::vector<Gpu> visible_gpus(const CheckContext& context) {
  Environment inside = context.subject.environment();
  Environment outside = current_environment();
  const auto is_unchanged = [&](const char* name) {
    const bool are_both_set = inside.contains(name) == outside.contains(name);
    return are_both_set && inside[name] == outside[name];
  };
  if (is_unchanged("CUDA_VISIBLE_DEVICES") && is_unchanged("CUDA_DEVICE_ORDER"))
    return context.machine().gpus;
  const Outcome listed = run_check(
      context, {{own_executable().string(), kProbeCommand, "list", "", "", ""}}, kTimeLimit);
  std::vector<Gpu> gpus;
  for (const std::string_view line : words(listed.out, "\r\n")) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields.size() == 3 && !release_numbers(fields[1]).empty())
      gpus.push_back({std::string(fields[2]), std::string(fields[1]), std::string(fields[0])});
  }
  return gpus;
}

/// The runs of the probe, one for each GPU, begun when the first of their checks asks.
class Run {
 public:
  explicit Run(std::string mode) : mode_(std::move(mode)) {}

  Verdict verdict(const std::string& check, const CheckContext& context) {
    if (outcomes_.empty()) start(context);
    std::vector<Verdict> verdicts;
    for (size_t i = 0; i < outcomes_.size(); ++i) {
      GpuUse& use = context.gpus.at(i);
      verdicts.push_back(use.busy.empty() ? verdict_of(outcomes_[i], check, context)
                                          : Verdict::passed(""));
      if (use.busy.empty())
        use.busy = sign_of_others(context.compatibility.catalog, use, verdicts.back());
    }
    return combined(context.gpus, verdicts);
  }

 private:
  Verdict verdict_of(const Outcome& outcome, const std::string& check,
                     const CheckContext& context) const {
    Strings passed;
    std::string action = "starting";
    for (const std::string_view line : words(outcome.out, "\n")) {
      const std::vector<std::string_view> fields = split(line, '\t');
      if (fields.size() != 3 || fields[1] != check) continue;
      if (fields[0] == "failed")
        return Verdict::failed(fmt::format("while {}: {}", action, fields[2]));
      if (fields[0] == "starting") action = fields[2];
      if (fields[0] == "passed")
        passed.push_back(replace_all(fields[2], (context.subject.prefix / "").string(), ""));
    }
    if (!passed.empty()) return Verdict::passed(join(passed, "\n"));
    if (outcome.succeeded() && !missing_.empty()) {
      return {
          context.subject.is_foreign ? CheckResult::Status::Skipped : CheckResult::Status::Failed,
          "there is no " + missing_[0]};
    }
    Outcome ending = outcome;
    ending.out.clear();
    return Verdict::failed(fmt::format("while {}: {}", action, ending.describe()));
  }

  Command command(const CheckContext& context) {
    Command command{{own_executable().string(), kProbeCommand, mode_}};
    for (const std::string name : {"cudart", "cublas", "cudnn"}) {
      const std::optional<Path> file =
          missing_.empty() ? loader::find_cuda_library(context, name) : std::nullopt;
      if (!file) missing_.push_back(name + " library");
      command.arguments.push_back(file.value_or("").string());
      // cuDNN 8 finds its own parts only there.
      if (file && context.subject.is_foreign)
        apply_edits({{Platform::host().library_variable(), EnvEdit::Action::Append,
                      file->parent_path().string()}},
                    command.environment);
    }
    return command;
  }

  void start(const CheckContext& context) {
    const std::vector<Gpu> visible = visible_gpus(context);
    const auto is_targeted = [&](const Gpu& gpu) {
      return std::ranges::contains(context.compatibility.target.gpus, gpu.capability,
                                   &Gpu::capability);
    };
    const Command model = command(context);
    std::vector<Command> commands;
    context.gpus.clear();
    // With none visible, one run says why.
    for (size_t i = 0; i < std::max<size_t>(visible.size(), 1); ++i) {
      if (std::ranges::any_of(visible, is_targeted) && !is_targeted(visible[i])) continue;
      context.gpus.push_back(
          {.gpu = visible.empty() ? Gpu{} : visible[i], .is_the_only_one = visible.size() < 2});
      commands.emplace_back(model).arguments.push_back(std::to_string(i));
    }
    outcomes_.resize(commands.size());
    const bool is_timing = mode_ != "check";
    parallel_for(commands.size(), is_timing ? 1 : core_count(), [&](size_t i) {
      outcomes_[i] = run_check(context, commands[i], is_timing ? 10 * kTimeLimit : kTimeLimit);
      context.gpus[i].is_crowded = outcomes_[i].out.contains("\ncrowded\t");
    });
  }

  std::string mode_;
  std::vector<Outcome> outcomes_;
  Strings missing_;
};

Check check_from(const std::shared_ptr<Run>& run, const std::string& name) {
  return {name, CheckKind::Gpu, "probe 2",
          [run, name](const CheckContext& context) { return run->verdict(name, context); }};
}

class ProbeVerifier final : public Verifier {
 public:
  std::vector<Check> checks(const Compatibility& compatibility,
                            const std::vector<LockedPackage>& packages,
                            const ImportSpec& /*imports*/, bool is_foreign) const override {
    const auto is_there = [&](const std::string& name) {
      return is_foreign || compatibility.catalog.find(name, packages) != nullptr;
    };
    const auto uses_gpu = [&](const Product& product) {
      return is_there(product.name) && !compatibility.builds(product.name).empty();
    };
    if (!(compatibility.target.gpu_builds &&
          std::ranges::any_of(compatibility.catalog.products, uses_gpu)) &&
        !is_there("cuda"))
      return {};
    const auto run = std::make_shared<Run>("check");
    std::vector<Check> checks{check_from(run, "cuda device"), check_from(run, "cuda kernel")};
    if (is_there("cuda")) checks.push_back(check_from(run, "cuda cublas"));
    if (is_there("cuda") && is_there("cudnn")) checks.push_back(check_from(run, "cuda cudnn"));
    return checks;
  }

  std::vector<Check> benchmarks(const Compatibility& compatibility,
                                const std::vector<LockedPackage>& packages,
                                uint64_t size) const override {
    if (compatibility.catalog.find("cuda", packages) == nullptr) return {};
    return {check_from(std::make_shared<Run>(std::to_string(size)), "cuda speed cublas")};
  }
};

}  // namespace

void register_plugin(Registry& registry) {
  registry.verifiers.push_back(std::make_unique<ProbeVerifier>());
}

}  // namespace tfprov::probe
