#include "plugins/probe/probe.hpp"

#include <optional>
#include <set>

#include <fmt/core.h>

#include "plugins/probe/driver.hpp"
#include "plugins/probe/products.hpp"

namespace tfprov::probe {
namespace {

class Probe {
 public:
  Probe(const Strings& arguments, const std::function<void(const std::string&)>& say)
      : files_(arguments.begin() + 1, arguments.end()), say_(say) {}

  void run(const std::string& mode) {
    try {
      if (mode == "load") return load();
      check_ = mode == "check" ? "cuda device" : "cuda speed cublas";
      starting("starting the driver");
      const Driver driver;
      const GpuReport machine = ask(driver);
      if (mode == "list") {
        for (const Gpu& gpu : machine.gpus)
          say_(fmt::format("{}\t{}\t{}", gpu.id, gpu.capability, gpu.name));
        return;
      }
      const size_t ordinal = files_.size() > 3 ? parse_number(files_[3]).value_or(0) : 0;
      if (ordinal >= machine.gpus.size())
        fail(machine.problem.empty() ? machine.absence() : machine.problem);
      starting("opening " + machine.gpus[ordinal].label());
      const Device device(driver, static_cast<int>(ordinal), machine.gpus[ordinal]);
      device.make_current();
      if (device.is_crowded()) say_(fmt::format("crowded\t{}\t", check_));
      if (mode == "check") return check(device);
      time(device, static_cast<int>(parse_number(mode).value_or(1)));
    } catch (const Error& error) {
      say_(fmt::format("failed\t{}\t{}", check_, error.what()));
    }
  }

 private:
  void starting(const std::string& action) const {
    say_(fmt::format("starting\t{}\t{}", check_, action));
  }

  /// Runs `work` with the device current, and reports what it says.
  void on(const Device& device, const std::function<std::string(const Starting&)>& work) {
    const Starting on_it = [&](const std::string& action) {
      starting(action + " on " + device.gpu.label());
    };
    on_it("starting");
    if (runtime_) {
      runtime_->cudaSetDevice(device.ordinal);
      runtime_->cudaFree(nullptr);  // The first call that makes the runtime start.
    }
    results_.push_back(work(on_it));
  }

  /// With the libraries of NVIDIA's that have come into the process since the last report.
  void report() {
    for (const Path& file : loaded_libraries()) {
      const std::string name = file.filename().string();
      if (glob_match_any({"libcu*", "libnv*", "cu*.dll", "nv*.dll"}, name) &&
          !name.starts_with("libcurl") && reported_.insert(file).second)
        results_.push_back("loaded " + file.string());
    }
    for (const std::string& line : std::exchange(results_, {}))
      say_(fmt::format("passed\t{}\t{}", check_, line));
  }

  const Cublas& load_cublas() {
    starting("loading " + files_[0]);
    runtime_.emplace(files_[0]);
    starting("loading " + files_[1]);
    return cublas_.emplace(files_[1]);
  }

  std::string cudnn_version(const Cudnn& cudnn) const {
    const size_t number = cudnn.cudnnGetVersion.unchecked();
    const size_t scale = number >= 90000 ? 10000 : 1000;
    return fmt::format("cuDNN {}.{}.{}", number / scale, number % scale / 100, number % 100);
  }

  void load() {
    check_ = "libraries";
    load_cublas();
    if (!files_[2].empty()) results_.push_back(cudnn_version(Cudnn(files_[2])));
    report();
  }

  void check(const Device& device) {
    on(device, [&](const Starting&) { return check_device(device); });
    report();
    check_ = "cuda kernel";
    on(device, [&](const Starting& on_it) {
      check_kernel(device, on_it);
      return "the probe's own kernel matches the CPU on " + device.gpu.label();
    });
    report();
    if (files_[1].empty()) return;

    check_ = "cuda cublas";
    const Cublas& cublas = load_cublas();
    on(device, [&](const Starting& on_it) {
      return check_cublas(device, cublas, on_it) + " on " + device.gpu.label();
    });
    report();
    if (files_[2].empty()) return;

    check_ = "cuda cudnn";
    starting("loading " + files_[2]);
    const Cudnn cudnn(files_[2]);
    on(device, [&](const Starting& on_it) {
      on_it("convolving");
      check_convolution(device, cudnn);
      return fmt::format("{} matches the CPU in a convolution on {}", cudnn_version(cudnn),
                         device.gpu.label());
    });
    report();
  }

  void time(const Device& device, int size) {
    const Cublas& cublas = load_cublas();
    on(device, [&](const Starting&) {
      return fmt::format("{:.3g} TFLOP/s on {}", time_cublas(device, cublas, size),
                         device.gpu.label());
    });
    for (const std::string& line : results_) say_(fmt::format("passed\t{}\t{}", check_, line));
  }

  Strings files_;
  const std::function<void(const std::string&)>& say_;
  std::string check_;

  std::optional<Runtime> runtime_;
  std::optional<Cublas> cublas_;
  Strings results_;
  std::set<Path> reported_;
};

}  // namespace

void run_probe(const Strings& arguments, const std::function<void(const std::string&)>& say) {
  Probe(arguments, say).run(arguments[0]);
}

}  // namespace tfprov::probe
