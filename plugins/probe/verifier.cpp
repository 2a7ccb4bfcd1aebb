#include "plugins/probe/verifier.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "plugins/loader/verifier.hpp"
#include "plugins/probe/probe.hpp"

namespace tfprov::probe {
namespace {

constexpr std::chrono::seconds kTimeLimit(120);

/// One run of the probe, begun when the first of its checks asks.
class Run {
 public:
  explicit Run(std::string mode) : mode_(std::move(mode)) {}

  Verdict verdict(const std::string& check, const CheckContext& context) {
    if (!outcome_) outcome_ = start(context);
    Strings passed;
    std::string action = "starting";
    for (const std::string_view line : words(outcome_->out, "\n")) {
      const std::vector<std::string_view> fields = split(line, '\t');
      if (fields.size() != 3 || fields[1] != check) continue;
      if (fields[0] == "failed")
        return Verdict::failed(fmt::format("while {}: {}", action, fields[2]));
      if (fields[0] == "starting") action = fields[2];
      if (fields[0] == "passed")
        passed.push_back(replace_all(fields[2], (context.subject.prefix / "").string(), ""));
    }
    if (!passed.empty()) return Verdict::passed(join(passed, "\n"));
    if (outcome_->succeeded() && !missing_.empty()) {
      return {
          context.subject.is_foreign ? CheckResult::Status::Skipped : CheckResult::Status::Failed,
          "there is no " + missing_[0]};
    }
    Outcome ending = *outcome_;
    ending.out.clear();
    return Verdict::failed(fmt::format("while {}: {}", action, ending.describe()));
  }

 private:
  Outcome start(const CheckContext& context) {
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
    return run_check(context, std::move(command), mode_ == "check" ? kTimeLimit : 10 * kTimeLimit);
  }

  std::string mode_;
  std::optional<Outcome> outcome_;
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
